/* A whole comparison: two runs, two folders of runs, or a fleet. */
#pragma once

#include "checks/expect.h"
#include "diff/compare.h"
#include "diff/fleet.h"
#include "diff/pairing.h"
#include "diff/wording.h"
#include "plots/picture.h"

/* Pictures of two runs laid over each other. */

/* What the pictures are painted from; it must outlive them. */
typedef struct {
    Results older, newer;
    ModelPair models;
} Overlay;

/* Adds each comparable plane in which something differs, the harmless ones last. */
void overlay_add_pictures(Pictures *pictures, const Overlay *overlay);

/* Starts zeroed but for its settings, the document's title and waivers, and two empty lists. */
typedef struct {
    bool strict;
    double tolerance_percent;
    const Expectations *expectations; /* of the newer runs */
    /* Adds the checks of one run by itself. What newly fails there fails the comparison too. */
    void (*judge_alone)(Checks *checks, const Results *results);
    Document document;

    bool of_one_pair;
    DeviceGroups groups;
    json_t *unpaired, *lone; /* rows for the devices that were not compared */
    TextList paths[2];       /* the files that were found in folders */
    /* What the document's pictures are painted from. */
    Overlay overlay;
    bool draws_failure;
    Fleet fleet;
} Comparison;

/* May take both runs over, and leave them empty. The first pair that fails is drawn, or else the
 * first that differs. */
void comparison_add_runs(Comparison *comparison, Results *older, Results *newer, const Pair *files);

/* A device of which there is only an older run. */
void comparison_add_gone(Comparison *comparison, const Setup *setup, const char *path);

/* Two files, two folders, or else a fleet. */
bool comparison_add_files(Comparison *comparison, const char *const *paths, size_t count,
                          Error *error);

/* Completes the document, once everything was added. */
void comparison_conclude(Comparison *comparison);
void comparison_release(Comparison *comparison);
