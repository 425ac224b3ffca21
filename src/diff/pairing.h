/* Results files in folders, and which of them belong together. */
#pragma once

#include "base/text.h"

/* Adds a file, or every *.json in and under a folder, in name order. */
bool paths_add(TextList *paths, const char *path, Error *error);

/* One device's files. Either path is NULL if it has no partner. */
typedef struct {
    const char *older, *newer;

    int64_t older_gpus, newer_gpus; /* of the newer one's name, on its host */
} Pair;

/* Pairs by recorded host and UUID, and then by host and index, which finds a replaced GPU. The
 * pairs are appended. */
bool pairs_make(const TextList *older, const TextList *newer, Pair **pairs, size_t *count,
                Error *error);
