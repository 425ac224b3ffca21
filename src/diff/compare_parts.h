/* Compares one part at a time, and adds its changes to a diff. */
#pragma once

#include "diff/diff.h"

/* The part in hand. */
typedef struct {
    Diff *diff;
    const ModelPair *models;
    const Label *label;
    Api api;
    size_t first_change; /* the number of changes before it */
} PartDiff;

/* The part's entry for this change, added if it is new. Launches that change alike share one. */
Change *part_diff_entry(PartDiff *at, ChangeKind kind, State from, State to);

/* `older` is NULL if that run lacks the part. */
void compare_parts(PartDiff *at, const Part *older, const Part *newer);
