/* A member is unpacked into a file without a name, so no path that an archive names is ever used.
 */
#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "inspect/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <minizip/unzip.h>
#include <unistd.h>

enum {
    MEMBER_LIMIT = 200000,
    MEMBER_LIMIT_GIB = 2,
    TOTAL_LIMIT_GIB = 16,
    HEAD_BYTES = 4096,
    CHUNK_BYTES = 1 << 16
};

typedef struct {
    Reader *reader;
    unzFile zip;
    int scratch;
    int64_t total_bytes;
} Wheel;

static bool fail_damaged(const Wheel *wheel)
{
    return FAIL_INPUT(wheel->reader->error,
                      "it is damaged or cut short, or is not a plain zip archive of under 2 GiB; "
                      "if unzip can open it, give the folder");
}

static bool check_size(Wheel *wheel, uint64_t bytes)
{
    if (bytes > MEMBER_LIMIT_GIB * GIB)
        return FAIL_INPUT(wheel->reader->error, "it is larger than the limit of %d GiB",
                          MEMBER_LIMIT_GIB);
    wheel->total_bytes += (int64_t)bytes;
    return wheel->total_bytes <= TOTAL_LIMIT_GIB * GIB ||
           FAIL_INPUT(wheel->reader->error, "the archive's binaries take over %d GiB, the limit",
                      TOTAL_LIMIT_GIB);
}

/* Leaves the scratch file empty for a member that can hold no device code. minizip stops at the
 * size that is checked here. */
static bool unpack(Wheel *wheel, const unz_file_info64 *member, const char *name)
{
    char chunk[CHUNK_BYTES];
    const InspectRequest *request = wheel->reader->request;
    bool written = ftruncate(wheel->scratch, 0) == 0;
    int size = member->flag & 1 || unzOpenCurrentFile(wheel->zip) != UNZ_OK
                   ? -1
                   : unzReadCurrentFile(wheel->zip, chunk, HEAD_BYTES);
    if (size >= 0 && !binary_is_known((View){chunk, (size_t)size}))
        return true;
    if (!check_size(wheel, member->uncompressed_size))
        return false;
    for (; written && size > 0; size = unzReadCurrentFile(wheel->zip, chunk, sizeof chunk)) {
        written = file_write_descriptor(wheel->scratch, (Bytes){chunk, (size_t)size});
        if (request->progress)
            request->progress(basename(name), unztell64(wheel->zip), member->uncompressed_size);
    }
    if (!written)
        return FAIL_UNAVAILABLE(wheel->reader->error,
                                "cannot unpack it in the temporary folder: %s", strerror(errno));
    return (size == 0 && unzCloseCurrentFile(wheel->zip) == UNZ_OK) || fail_damaged(wheel);
}

static bool read_current(Wheel *wheel, FoundKernel like)
{
    Reader *reader = wheel->reader;
    char name[PATH_MAX] = "";
    unz_file_info64 member;
    if (unzGetCurrentFileInfo64(wheel->zip, &member, name, sizeof name - 1, NULL, 0, NULL, 0) !=
        UNZ_OK)
        return fail_damaged(wheel);
    if (!unpack(wheel, &member, name))
        return FAIL_WITHIN(reader->error, "%s", name);
    like.file = found_keep(reader->kernels, "%s:%s", like.file, name);
    return binary_read(reader, wheel->scratch, like) || binary_excuse(reader, like);
}

static bool read_members(Wheel *wheel, FoundKernel like)
{
    int status = unzGoToFirstFile(wheel->zip);
    for (size_t count = 0; status == UNZ_OK; status = unzGoToNextFile(wheel->zip)) {
        if (++count > MEMBER_LIMIT)
            return FAIL_INPUT(wheel->reader->error, "it has over %d members, the limit",
                              MEMBER_LIMIT);
        if (!read_current(wheel, like))
            return false;
        unzCloseCurrentFile(wheel->zip);
    }
    return status == UNZ_END_OF_LIST_OF_FILE || fail_damaged(wheel);
}

static int open_scratch(Error *error)
{
    char *folder = output_make_scratch_folder(error);
    if (!folder)
        return -1;
    AUTO_FREE char *path = text_format("%s/member", folder);
    int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (descriptor < 0)
        error_set(error, ERROR_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
    output_drop_scratch_folder(folder);
    return descriptor;
}

bool wheel_read(Reader *reader, const char *path, FoundKernel like)
{
    Wheel wheel = {reader, unzOpen64(path)};
    if (!wheel.zip)
        return fail_damaged(&wheel);
    reader->is_one_of_many = true;
    wheel.scratch = open_scratch(reader->error);
    bool read = wheel.scratch >= 0 && read_members(&wheel, like);
    close(wheel.scratch);
    unzClose(wheel.zip);
    return read;
}
