/* Compares one sweep, edge or observation at a time, and adds its changes to a diff. */
#pragma once

#include "analysis/diff.h"

typedef struct {
    Diff *diff;
    const Sides *sides;
    const Label *label; /* the part in hand */
    Api api;
    size_t first_change; /* of that part */
} Differ;

void differ_begin(Differ *differ, const Label *label, Api api);

/* The part's entry for this change, added if it is new. Launches that change alike share one. */
Change *differ_entry(Differ *differ, ChangeKind kind, const char *from, const char *to);

/* `old` is NULL if the older run lacks the part. */
void differ_compare_sweeps(Differ *differ, const Sweep *old, const Sweep *new);
void differ_compare_edges(Differ *differ, const Edge *old, const Edge *new);
void differ_compare_observations(Differ *differ, const Observation *old, const Observation *new);
