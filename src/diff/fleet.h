/* Many devices at once: each is compared with what is usual among GPUs of its kind. Files
 * are read one at a time, and only their costs are kept. */
#pragma once

#include "checks/checks.h"
#include "diff/diff.h"
#include "diff/pairing.h"
#include "diff/usual.h"
#include "plots/picture.h"

/* For each cell of one sweep: how many devices tried it, and on how many it works. */
typedef struct {
    int32_t *tried, *works;
} Composite;

typedef struct {
    Phrase name; /* the GPU's name, which includes a MIG profile */
    size_t device_count;
    int64_t most_on_a_host;
    const char *reference_path;
    Results reference;
    Typical costs;
    const Sweep *sweeps;   /* the reference's */
    Composite *composites; /* one for each */
    size_t sweep_count;
} GpuKind;

typedef struct {
    GpuKind *kinds;
    size_t kind_count;
    HostInventory inventory;
} Fleet;

/* Is given each run, and what is usual for the parts that it has. */
typedef void FleetVisitor(void *context, const GpuKind *kind, const char *path,
                          const Results *usual, const Results *results);

/* Sorts the paths. Release the fleet either way. */
bool fleet_compare(TextList *paths, Fleet *fleet, FleetVisitor *visit, void *context, Error *error);
void fleet_release(Fleet *fleet);

/* NULL if it has none of that kind. */
const GpuKind *fleet_kind(const Fleet *fleet, const Setup *setup);

/* Adds composite shmoo plots, which show on how many devices each cell works: one for each sweep
 * on which a kind's devices disagree, or else, if there are no other pictures, for its largest
 * sweep. */
void composite_add_pictures(Pictures *pictures, const Fleet *fleet);
