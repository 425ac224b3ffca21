/* Known failures that are not to count. Each line of a file is
 *     KIND ID [FROM TO]   # comment
 * where every word may be a shell pattern, and the last two a bound such as <=9. */
#pragma once

#include "base/error.h"
#include "base/text.h"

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

/* A line must name one of `kinds`. A NULL path gives none. Release them either way. */
bool waivers_load(const char *path, const TextList *kinds, Waivers *waivers, Error *error);

/* Marks each one that matches as used. */
bool waivers_cover(Waivers *waivers, const char *kind, const char *id, const char *from,
                   const char *to);

/* Makes it one word of a waiver, with a wildcard for each byte that cannot stand there. */
void waivers_make_word(char *text);

void waivers_release(Waivers *waivers);
