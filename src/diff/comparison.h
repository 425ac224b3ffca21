/* A whole comparison: two runs, two folders of runs, or a fleet. */
#pragma once

#include "diff/device_groups.h"
#include "diff/fleet.h"
#include "diff/overlay.h"
#include "diff/pairing.h"

/* Starts zeroed, but for the settings of its groups and the document's title. */
typedef struct {
    DeviceGroups groups;
    Document document;
    TextList paths[2]; /* the files that were found in folders */
    /* What the document's pictures are painted from. */
    Overlay overlay;
    bool draws_failure;
    Fleet fleet;
} Comparison;

/* Takes both runs over, and leaves them empty. The first pair that fails is drawn, or else the
 * first that differs. */
void comparison_add_runs(Comparison *comparison, Results *older, Results *newer, const Pair *files);

/* Two files, two folders, or else a fleet. */
bool comparison_add_files(Comparison *comparison, const char *const *paths, size_t count,
                          Error *error);

void comparison_release(Comparison *comparison);
