/* A member is unpacked into a file without a name, so no path that an archive names is ever used.
 */
#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "inspect/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <minizip/unzip.h>
#include <unistd.h>

enum {
    MEMBER_LIMIT = 200000,
    MEMBER_LIMIT_GIB = 2,
    TOTAL_LIMIT_GIB = 16,
    DEPTH_LIMIT = 2,
    NAME_BYTES = 1024,
    CHUNK_BYTES = 1 << 16
};

typedef struct {
    char *name;
    unz64_file_pos place;
    unz_file_info64 info;
} Member;

struct Wheel {
    Reader *reader;
    unzFile zip;
    int scratch;
    int depth;       /* of archives that hold it */
    Member *members; /* by name */
    size_t member_count;
};

static bool fail_damaged(const Wheel *wheel)
{
    return FAIL_INPUT(wheel->reader->error,
                      "it is damaged or cut short, or is not a plain zip archive of under 2 GiB; "
                      "if unzip can open it, give the folder");
}

static bool check_size(Wheel *wheel, uint64_t bytes, Error *error)
{
    if (bytes > MEMBER_LIMIT_GIB * GIB)
        return FAIL_INPUT(error, "it is larger than the limit of %d GiB", MEMBER_LIMIT_GIB);
    wheel->reader->unpacked_bytes += (int64_t)bytes;
    return wheel->reader->unpacked_bytes <= TOTAL_LIMIT_GIB * GIB ||
           FAIL_INPUT(error, "the archive's binaries take over %d GiB, the limit", TOTAL_LIMIT_GIB);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const Member *)a)->name, ((const Member *)b)->name);
}

static const Member *find_member(const Wheel *wheel, const char *name)
{
    return bsearch(&(Member){(char *)name}, wheel->members, wheel->member_count, sizeof(Member),
                   by_name);
}

/* Opens it, and reads its first bytes. Negative if it cannot, as when it is encrypted. */
static int read_start(Wheel *wheel, const Member *member, char *buffer, size_t size)
{
    return member->info.flag & 1 || unzGoToFilePos64(wheel->zip, &member->place) != UNZ_OK ||
                   unzOpenCurrentFile(wheel->zip) != UNZ_OK
               ? -1
               : unzReadCurrentFile(wheel->zip, buffer, (unsigned)size);
}

bool wheel_has(const Wheel *wheel, const char *name)
{
    return find_member(wheel, name) != NULL;
}

bool wheel_read_text(Wheel *wheel, const char *name, size_t limit_bytes, Bytes *text, Error *error)
{
    const Member *member = find_member(wheel, name);
    size_t size = member->info.uncompressed_size;
    if (size > limit_bytes)
        return FAIL_INPUT(error, "%s is larger than the limit of %zu bytes", name, limit_bytes);
    if (!check_size(wheel, size, error))
        return false;
    *text = (Bytes){memory_zeroed(size + 1, 1), size};
    if (read_start(wheel, member, text->data, size) == (int)size &&
        unzCloseCurrentFile(wheel->zip) == UNZ_OK)
        return true;
    free(text->data);
    return FAIL_INPUT(error, "%s is damaged", name);
}

bool wheel_is_wanted(const char *name, View head)
{
    return text_ends_with(name, ".whl") ||
           (view_starts_with(head, ZIP_MAGIC) &&
            (text_ends_with(name, ".zip") || text_ends_with(name, ".pt2")));
}

/* Leaves the scratch file empty for a member that can hold no device code. minizip stops at the
 * size that is checked here. */
static bool unpack(Wheel *wheel, const Member *member, bool *is_archive)
{
    char chunk[CHUNK_BYTES];
    const InspectRequest *request = wheel->reader->request;
    bool written = ftruncate(wheel->scratch, 0) == 0;
    int size = read_start(wheel, member, chunk, HEAD_BYTES);
    if (size < 0)
        return fail_damaged(wheel);
    *is_archive = wheel_is_wanted(member->name, (View){chunk, (size_t)size});
    if (!*is_archive && !binary_is_known((View){chunk, (size_t)size}))
        return true;
    if (!check_size(wheel, member->info.uncompressed_size, wheel->reader->error))
        return false;
    for (; written && size > 0; size = unzReadCurrentFile(wheel->zip, chunk, sizeof chunk)) {
        written = file_write_descriptor(wheel->scratch, (Bytes){chunk, (size_t)size});
        if (request->progress)
            request->progress(basename(member->name), unztell64(wheel->zip),
                              member->info.uncompressed_size);
    }
    if (!written)
        return FAIL_UNAVAILABLE(wheel->reader->error,
                                "cannot unpack it in the temporary folder: %s", strerror(errno));
    return (size == 0 && unzCloseCurrentFile(wheel->zip) == UNZ_OK) || fail_damaged(wheel);
}

/* NOLINTNEXTLINE(misc-no-recursion): a CI's zip holds wheels. */
static bool read_member(Wheel *wheel, const Member *member, FoundKernel like)
{
    Reader *reader = wheel->reader;
    bool is_archive = false;
    if (triton_has_compiled(reader, member->name))
        return true;
    if (!unpack(wheel, member, &is_archive))
        return FAIL_WITHIN(reader->error, "%s", member->name);
    like.file = found_keep(reader->kernels, "%s:%s", like.file, member->name);
    bool read =
        is_archive
            ? wheel_read(reader, phrase("/proc/self/fd/%d", wheel->scratch).text, like)
            : triton_read(reader, member->name, &like) && binary_read(reader, wheel->scratch, like);
    return read || binary_excuse(reader, like);
}

static bool list_members(Wheel *wheel)
{
    int status = unzGoToFirstFile(wheel->zip);
    for (; status == UNZ_OK; status = unzGoToNextFile(wheel->zip)) {
        if (++wheel->reader->member_count > MEMBER_LIMIT)
            return FAIL_INPUT(wheel->reader->error, "it has over %d members, the limit",
                              MEMBER_LIMIT);
        char name[NAME_BYTES] = "";
        Member member;
        if (unzGetCurrentFileInfo64(wheel->zip, &member.info, name, sizeof name - 1, NULL, 0, NULL,
                                    0) != UNZ_OK ||
            unzGetFilePos64(wheel->zip, &member.place) != UNZ_OK)
            return fail_damaged(wheel);
        member.name = text_copy(name);
        *ARRAY_PUSH(wheel->members, wheel->member_count) = member;
    }
    if (wheel->member_count > 1)
        qsort(wheel->members, wheel->member_count, sizeof(Member), by_name);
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

/* NOLINTNEXTLINE(misc-no-recursion) */
bool wheel_read(Reader *reader, const char *path, FoundKernel like)
{
    Wheel *outer = reader->wheel;
    Wheel wheel = {reader, .depth = outer ? outer->depth + 1 : 0};
    if (wheel.depth > DEPTH_LIMIT)
        return FAIL_INPUT(reader->error, "it lies within over %d archives, the limit", DEPTH_LIMIT);
    wheel.zip = unzOpen64(path);
    if (!wheel.zip)
        return fail_damaged(&wheel);
    /* Each wheel of a folder has the limits to itself. */
    if (!outer)
        reader->member_count = reader->unpacked_bytes = 0;
    reader->is_one_of_many = true;
    reader->wheel = &wheel;
    wheel.scratch = open_scratch(reader->error);
    bool read = wheel.scratch >= 0 && list_members(&wheel);
    FOR_EACH (member, wheel.members, wheel.member_count)
        read = read && read_member(&wheel, member, like);
    FOR_EACH (member, wheel.members, wheel.member_count)
        free(member->name);
    free(wheel.members);
    reader->wheel = outer;
    close(wheel.scratch);
    unzClose(wheel.zip);
    return read;
}
