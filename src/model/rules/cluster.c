/* Thread block clusters. */
#include "model/fixes.h"

static bool may_exceed_portable(const Case *at)
{
    return at->launch->nonportable && at->limit[LIMIT_CLUSTER] > 0;
}

static bool exceeds_size(Case *at)
{
    Violation *size = &at->violation;
    if (size->limit == UNKNOWN) {
        size->limit = at->limit[LIMIT_CLUSTER];
        size->certainty = CERTAINTY_LIKELY;
    }
    if (rule_exceeds(at, shape_volume(launch_effective_cluster(at->launch))))
        return true;

    size->certainty = CERTAINTY_POSSIBLE;
    return size->asked > at->model->sure_cluster;
}

static bool exceeds_portable(Case *at)
{
    return launch_has_cluster(at->launch) && !may_exceed_portable(at) && exceeds_size(at);
}

static bool exceeds_nonportable(Case *at)
{
    return launch_has_cluster(at->launch) && may_exceed_portable(at) && exceeds_size(at);
}

static void write_size(FILE *out, const void *context)
{
    const Case *at = context;
    if (at->violation.limit == 0)
        fputs("This GPU has no thread block clusters, so launch without them.", out);
    else
        fprintf(out, "A cluster can have %ld blocks%s, not %ld.", at->violation.limit,
                at->launch->nonportable ? "" : " without the non-portable attribute",
                at->violation.asked);
}

static void fix_size(const Case *at, FixSteps *steps)
{
    if (at->violation.limit == 0)
        return;
    if (!at->launch->nonportable && at->violation.asked <= at->limit[LIMIT_NONPORTABLE_CLUSTER])
        fix_offer(at, steps,
                  "Allow it first: cudaFuncSetAttribute(kernel, "
                  "cudaFuncAttributeNonPortableClusterSizeAllowed, 1).")
            ->nonportable = true;
    fix_offer_cluster(at, steps);
}

RULE(500, "cluster-size", CAUSE_CLUSTER, STAGE_LAUNCH, CODE_INVALID_CLUSTER_SIZE, LIMIT_CLUSTER,
     exceeds_portable, "{{working}}", fix_size, write_size);
/* The chip's own limit is met only when the cluster is placed, after every other check. */
RULE(840, "nonportable-cluster-size", CAUSE_CLUSTER, STAGE_LAUNCH, CODE_INVALID_CLUSTER_SIZE,
     LIMIT_NONPORTABLE_CLUSTER, exceeds_nonportable, "{{working}}", fix_size, write_size,
     .cooperative_order = 710, .cooperative_error = CODE_COOPERATIVE_TOO_LARGE);

static bool leaves_remainder(Case *at, int64_t cluster, int64_t grid)
{
    at->violation.asked = grid;
    at->violation.limit = cluster;
    return cluster == 0 || grid % cluster != 0;
}

static bool does_not_divide(Case *at)
{
    Shape cluster = launch_effective_cluster(at->launch);
    Shape grid = at->launch->grid;
    return launch_has_cluster(at->launch) &&
           (leaves_remainder(at, cluster.x, grid.x) || leaves_remainder(at, cluster.y, grid.y) ||
            leaves_remainder(at, cluster.z, grid.z));
}

static void fix_division(const Case *at, FixSteps *steps)
{
    Shape cluster = launch_effective_cluster(at->launch);
    Shape grid = at->launch->grid;
    if (shape_volume(cluster) == 0) {
        fix_offer(at, steps, "Make every dimension of the cluster at least 1.")->cluster =
            shape_at_least_one(cluster);
        return;
    }
    Shape rounded = {number_round_up(grid.x, cluster.x), number_round_up(grid.y, cluster.y),
                     number_round_up(grid.z, cluster.z)};
    fix_offer(at, steps, "Round the grid up to whole clusters: %s.", shape_text(rounded).text)
        ->grid = rounded;
}

RULE(510, "whole-clusters", CAUSE_CLUSTER, STAGE_LAUNCH, CODE_INVALID_CLUSTER_SIZE, LIMIT_NONE,
     does_not_divide, "Clusters of {{cluster}} do not divide a grid of {{grid}}.", fix_division);
