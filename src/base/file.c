#include "base/file.h"

#include "base/janitor.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdint.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TRIAL_BYTES = 512
};

bool file_read_descriptor(int descriptor, size_t limit_bytes, Bytes *bytes)
{
    FILE *out = text_stream(bytes);
    char block[65536];
    size_t total = 0;
    ssize_t got;
    while ((got = read(descriptor, block, sizeof block)) > 0 && total <= limit_bytes)
        total += fwrite(block, 1, (size_t)got, out);
    int cause = got < 0 ? errno : EFBIG;
    fclose(out);
    if (got == 0 && total <= limit_bytes)
        return true;
    free(bytes->data);
    *bytes = (Bytes){0};
    errno = cause;
    return false;
}

bool file_read(const char *path, size_t limit_bytes, Bytes *bytes, Error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    bool whole = file_read_descriptor(descriptor, limit_bytes, bytes);
    int cause = errno;
    close(descriptor);
    if (!whole && cause == EFBIG)
        return FAIL_INPUT(error, "%s is larger than the limit of %zu MiB", path, limit_bytes >> 20);
    return whole || FAIL_INPUT(error, "cannot read %s: %s", path, strerror(cause));
}

bool file_read_text(const char *path, size_t limit_bytes, Bytes *text, Error *error)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (!file_read(path, limit_bytes, text, error))
        return false;
    if (strlen(text->data) != text->size) {
        free(text->data);
        *text = (Bytes){0};
        return FAIL_INPUT(error, "%s is not UTF-8 text: it is binary, or was saved as UTF-16",
                          path);
    }
    if (text_starts_with(text->data, mark)) {
        text->size -= strlen(mark);
        memmove(text->data, text->data + strlen(mark), text->size + 1);
    }
    return true;
}

bool file_write_descriptor(int descriptor, Bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool file_is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* A symbolic link is kept, and what it points to is replaced. */
static char *resolve(const char *path)
{
    char *target = realpath(path, NULL);
    return target ? target : text_copy(path);
}

static mode_t mode_for(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool write_and_close(int descriptor, Bytes bytes, Durability durability)
{
    if (descriptor < 0)
        return false;
    bool written = file_write_descriptor(descriptor, bytes) &&
                   (durability == FILE_DISPOSABLE || fsync(descriptor) == 0);
    return close(descriptor) == 0 && written;
}

/* The janitor must know a name before it exists, which mkstemp() would not allow. */
static char *temporary_name(const char *folder, int folder_length)
{
    uint64_t number = 0;
    (void)!getrandom(&number, sizeof number, 0);
    char *name = text_format("%.*s.shmoo-%d-%016lx", folder_length, folder, getpid(), number);
    janitor_hold_path(name);
    return name;
}

/* Writes a draft beside the file, and either puts it in the file's place or drops it. */
static bool write_draft(const char *path, Bytes bytes, Durability durability, bool keeps)
{
    char *target = resolve(path);
    char *draft = temporary_name(target, (int)(basename(target) - target));
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        fchmod(descriptor, mode_for(target));
    bool written =
        write_and_close(descriptor, bytes, durability) && (!keeps || rename(draft, target) == 0);
    int cause = errno;
    if (descriptor >= 0 && !(written && keeps))
        unlink(draft);
    janitor_release_path(draft);
    free(draft);
    free(target);
    errno = cause;
    return written;
}

bool file_replace(const char *path, Bytes bytes, Durability durability, Error *error)
{
    bool written = file_is_special(path)
                       ? write_and_close(open(path, O_WRONLY | O_CLOEXEC), bytes, FILE_DISPOSABLE)
                       : write_draft(path, bytes, durability, true);
    return written || FAIL_UNAVAILABLE(error, "cannot write %s: %s", path, strerror(errno));
}

bool file_check_writable(const char *path, Error *error)
{
    if (!*path)
        return FAIL_INPUT(error, "the output path is empty");
    if (file_is_folder(path))
        return FAIL_INPUT(error, "cannot write %s: it is a folder", path);
    /* A full disk shows only to a write that needs room. */
    char filler[TRIAL_BYTES] = "";
    bool allowed = access(path, W_OK) == 0 || errno == ENOENT;
    return (allowed && (file_is_special(path) || write_draft(path, (Bytes){filler, sizeof filler},
                                                             FILE_DISPOSABLE, false))) ||
           FAIL_INPUT(error, "cannot write %s: %s", path, strerror(errno));
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool file_check_spares(const char *output, const char *const *inputs, size_t count, Error *error)
{
    for (size_t i = 0; output && i < count; i++)
        if (inputs[i] && file_is_same(output, inputs[i]))
            return FAIL_INPUT(error, "the output would overwrite the input %s; name another file",
                              inputs[i]);
    return true;
}

bool file_make_folders(const char *path, Error *error)
{
    AUTO_FREE char *partial = text_format("%s/", path);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int cause = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (!file_is_folder(partial))
            return FAIL_INPUT(error, "cannot make the folder %s: %s", partial, strerror(cause));
        *slash = '/';
    }
    return true;
}

char *file_make_scratch_folder(Error *error)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    AUTO_FREE char *folder = text_format("%s/", parent);
    char *path = temporary_name(folder, (int)strlen(folder));
    if (mkdir(path, 0700) == 0)
        return path;
    error_set(error, ERROR_UNAVAILABLE, "cannot make a temporary folder in %s: %s (set TMPDIR)",
              parent, strerror(errno));
    janitor_release_path(path);
    free(path);
    return NULL;
}

void file_drop_scratch_folder(char *path)
{
    file_remove_tree(path);
    janitor_release_path(path);
    free(path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
