/* Results files in folders, and which of them belong together. */
#pragma once

#include "base/error.h"
#include "launch/setup.h"

typedef struct {
    char **list;
    size_t count;
} Paths;

/* Adds a file, or every *.json in and under a folder, in name order. */
bool paths_add(Paths *paths, const char *path, Error *error);
void paths_release(Paths *paths);

/* One device's files. Either path is NULL if it has no partner. */
typedef struct {
    const char *older, *newer;
    char *device; /* "host/0" */
} Pair;

/* Pairs by recorded host and UUID, and then by host and index, which finds a replaced GPU. Release
 * the pairs either way. */
bool pairs_make(const Paths *older, const Paths *newer, Pair **pairs, size_t *count, Error *error);
void pairs_release(Pair *pairs, size_t count);
