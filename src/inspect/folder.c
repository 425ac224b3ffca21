/* Every binary, wheel and PTX file below a folder. */
#include "base/memory.h"
#include "inspect/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    dev_t device;
    ino_t inode;
} Identity;

static int by_identity(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Identity));
}

/* Links give one library several names, and can lead in a circle. */
static bool is_new(void **seen, const struct stat *status)
{
    Identity identity = {status->st_dev, status->st_ino};
    Identity **place = memory_require(tsearch(&identity, seen, by_identity));
    if (*place != &identity)
        return false;
    *place = memcpy(memory_take(sizeof identity), &identity, sizeof identity);
    return true;
}

static bool read_file(Reader *reader, const char *path, FoundKernel like)
{
    char head[HEAD_BYTES];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, head, sizeof head);
    bool fine = size >= 0 || FAIL_INPUT(reader->error, "%s", strerror(errno));
    View start = {head, (size_t)size};
    if (fine && wheel_is_wanted(path, start))
        fine = wheel_read(reader, path, like);
    else if (fine && binary_is_known(start) && !triton_has_compiled(reader, path))
        fine = triton_read(reader, path, &like) && binary_read(reader, descriptor, like);
    close(descriptor);
    return fine;
}

static bool visit(Reader *reader, FTS *walk, FTSENT *entry, void **seen)
{
    int kind = entry->fts_info;
    bool is_unreadable = kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS;
    if ((kind == FTS_D || kind == FTS_F) && !is_new(seen, entry->fts_statp))
        return fts_set(walk, entry, FTS_SKIP) == 0;
    if (kind != FTS_F && !is_unreadable)
        return true;
    FoundKernel like = found_blank(UNNAMED, ORIGIN_LINKED);
    like.file = found_keep(reader->kernels, "%s", entry->fts_path);
    bool read = is_unreadable ? FAIL_INPUT(reader->error, "%s", strerror(entry->fts_errno))
                              : read_file(reader, entry->fts_path, like);
    return read || binary_excuse(reader, like);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool folder_read(Reader *reader, const char *path)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, by_name);
    if (!walk)
        return FAIL_INPUT(reader->error, "%s", strerror(errno));
    void *seen = NULL;
    bool read = true;
    reader->is_one_of_many = true;
    for (FTSENT *entry; read && (entry = fts_read(walk));)
        read = visit(reader, walk, entry, &seen);
    fts_close(walk);
    tdestroy(seen, free);
    return read;
}
