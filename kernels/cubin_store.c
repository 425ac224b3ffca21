#include "kernels/cubin_store.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "kernels/target.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

char *cubin_store_folder(void)
{
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    char *folder = NULL;
    if (caches && *caches == '/')
        folder = text_format("%s/shmoo", caches);
    else if (home && *home)
        folder = text_format("%s/.cache/shmoo", home);
    Error ignored = {0};
    if (folder && file_make_folders(folder, &ignored))
        return folder;
    free(folder);
    return NULL;
}

static char *entry_path(const char *folder, const char *key)
{
    XXH128_hash_t hash = XXH3_128bits(key, strlen(key));
    return text_format("%s/%016" PRIx64 "%016" PRIx64, folder, hash.high64, hash.low64);
}

/* It ends each file. The key seeds it, so an entry under another's name fails too. */
static XXH64_hash_t checksum(const char *key, Bytes entry)
{
    return XXH3_64bits_withSeed(entry.data, entry.size, XXH3_64bits(key, strlen(key)));
}

bool cubin_store_get(const char *folder, const char *key, Bytes *entry)
{
    if (!folder)
        return false;
    AUTO_FREE char *path = entry_path(folder, key);
    Error ignored = {0};
    if (!file_read(path, IMAGE_LIMIT_BYTES, entry, &ignored))
        return false;
    if (entry->size > sizeof(XXH64_hash_t)) {
        entry->size -= sizeof(XXH64_hash_t);
        XXH64_hash_t sum = checksum(key, *entry);
        if (memcmp(entry->data + entry->size, &sum, sizeof sum) == 0) {
            entry->data[entry->size] = '\0';
            return true;
        }
    }
    free(entry->data);
    *entry = (Bytes){0};
    return false;
}

void cubin_store_put(const char *folder, const char *key, Bytes entry)
{
    if (!folder)
        return;
    XXH64_hash_t sum = checksum(key, entry);
    Bytes contents;
    FILE *out = text_stream(&contents);
    fwrite(entry.data, 1, entry.size, out);
    fwrite(&sum, sizeof sum, 1, out);
    fclose(out);
    AUTO_FREE char *path = entry_path(folder, key);
    Error ignored = {0};
    output_replace(path, contents, FILE_DISPOSABLE, &ignored);
    free(contents.data);
}
