/* Known changes that are not to fail a comparison. Each line of a file is
 *     KIND PART [FROM TO]   # comment
 * where every word may be a shell pattern. */
#pragma once

#include "diff/diff.h"

typedef struct {
    char *words[4];
    size_t line;
    bool used;
} Waiver;

typedef struct {
    char *text; /* holds the words */
    Waiver *list;
    size_t count;
} Waivers;

/* A NULL path gives none. Release them either way. */
bool waivers_load(const char *path, Waivers *waivers, Error *error);
void waivers_apply(Waivers *waivers, Diff *diff);
void waivers_release(Waivers *waivers);

/* The line that would waive exactly this change. */
Phrase waiver_line(const Change *change);
