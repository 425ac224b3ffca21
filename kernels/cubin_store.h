/* Compiled kernels, kept between runs. It is only ever a shortcut: an entry that is missing,
 * corrupt or cannot be written costs a compilation and nothing else. */
#pragma once

#include "base/text.h"

/* $XDG_CACHE_HOME/shmoo or ~/.cache/shmoo, made if need be; NULL if there can be none. */
char *cubin_store_folder(void);

/* `key` is everything that the entry depends on. */
bool cubin_store_get(const char *folder, const char *key, Bytes *entry);
void cubin_store_put(const char *folder, const char *key, Bytes entry);
