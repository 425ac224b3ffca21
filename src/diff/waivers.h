/* Known changes that are not to fail a comparison. Each line of a file is
 *     KIND PART [FROM TO]   # comment
 * where every word may be a shell pattern. */
#pragma once

#include "diff/diff.h"
#include "report/document.h"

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
/* The same for other kinds of change than those of two runs. */
bool waivers_load_kinds(const char *path, const TextList *kinds, Waivers *waivers, Error *error);

/* Marks each one that matches as used. */
bool waivers_cover(Waivers *waivers, const char *kind, const char *part, State from, State to);
void waivers_apply(Waivers *waivers, Diff *diff);
/* Adds a section on those that were not, and gives their line numbers. */
json_t *waivers_report_unused(const Waivers *waivers, Document *document);
void waivers_release(Waivers *waivers);

/* The line that would waive exactly this change. */
Phrase waiver_line(const Change *change);
