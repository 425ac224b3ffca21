#pragma once

#include "base/error.h"
#include "base/text.h"

/* Reads a file or a pipe to its end, and refuses one of over `limit_bytes`. */
bool file_read(const char *path, size_t limit_bytes, Bytes *bytes, Error *error);

/* The same for UTF-8 text, less the byte-order mark that some editors add. */
bool file_read_text(const char *path, size_t limit_bytes, Bytes *text, Error *error);

/* Reads from an open descriptor. On failure errno says why, and `bytes` is empty. */
bool file_read_descriptor(int descriptor, size_t limit_bytes, Bytes *bytes);
bool file_write_descriptor(int descriptor, Bytes bytes);

typedef enum {
    FILE_DURABLE,    /* on disk before it replaces the old one */
    FILE_DISPOSABLE, /* may be lost in a power cut */
} Durability;

/* Readers see the old contents or the new, never a part. Devices and pipes are written in place. */
bool file_replace(const char *path, Bytes bytes, Durability durability, Error *error);

/* Finds out early whether file_replace() could write `path`, and leaves nothing there. */
bool file_check_writable(const char *path, Error *error);

/* Refuses an output that is one of the inputs. Any of the paths may be NULL. */
bool file_check_spares(const char *output, const char *const *inputs, size_t count, Error *error);

bool file_is_folder(const char *path);
bool file_is_special(const char *path); /* it exists, and is neither a file nor a folder */
bool file_is_same(const char *a, const char *b);
bool file_make_folders(const char *path, Error *error);

/* A private folder under $TMPDIR, or NULL. It lasts until it is dropped, or this process ends. */
char *file_make_scratch_folder(Error *error);
void file_drop_scratch_folder(char *path);

void file_remove_tree(const char *path);
