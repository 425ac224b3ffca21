/* A cooperative launch, all of whose blocks must be resident at once. */
#include "model/fixes.h"
#include "model/occupancy.h"

static bool exceeds_resident(Case *at)
{
    const Launch *launch = at->launch;
    Violation *violation = &at->violation;
    if (!launch->cooperative)
        return false;
    violation->asked = shape_volume(launch->grid);
    if (violation->limit == 0)
        return true;
    int64_t sms = at->limit[LIMIT_SM_COUNT];
    int64_t per_sm = occupancy_of(at->model, launch).blocks;
    if (per_sm == 0 || sms == UNKNOWN)
        return false;
    violation->source = LIMIT_SM_BLOCKS;
    violation->limit = number_multiply(per_sm, sms);
    if (violation->asked > violation->limit)
        return true;
    violation->certainty = CERTAINTY_POSSIBLE;
    if (!launch_has_cluster(launch))
        return at->model->is_shared && violation->asked > per_sm;
    /* How clusters pack onto a particular chip is not documented, and loses a few more. */
    violation->limit = number_min(per_sm, CLUSTERED_BLOCKS_PER_SM) * sms;
    violation->certainty =
        violation->asked > violation->limit ? CERTAINTY_LIKELY : CERTAINTY_POSSIBLE;
    return true;
}

static void write_resident(FILE *out, const void *context)
{
    const Case *at = context;
    int64_t most = at->violation.limit;

    int64_t sms = at->limit[LIMIT_SM_COUNT];
    Occupancy occupancy = occupancy_of(at->model, at->launch);
    if (most == 0)
        fputs("This GPU has no cooperative launch.", out);
    else
        fprintf(
            out,
            "All %ld blocks must be resident at once.\n%ld SMs x %ld blocks (limited by %s) = %ld.",
            at->violation.asked, sms, most / sms,
            most / sms < occupancy.blocks ? "clusters" : occupancy.limiter, most);
}

static void fix_cooperative(const Case *at, FixSteps *steps)
{
    Shape cluster = launch_effective_cluster(at->launch);
    int64_t clusters = at->violation.limit / number_max(shape_volume(cluster), 1);
    /* Not every place can be used for clusters. */
    if (launch_has_cluster(at->launch))
        clusters = number_min(clusters,
                              at->limit[LIMIT_SM_COUNT] / 2 / number_max(shape_volume(cluster), 1));
    if (clusters < 1)
        return;
    Shape grid = launch_has_cluster(at->launch)
                     ? (Shape){clusters * cluster.x, cluster.y, cluster.z}
                     : shape_shrink(at->launch->grid, clusters);
    fix_offer(at, steps, "Launch a grid of %s blocks, and loop over the rest in the kernel.",
              shape_text(grid).text)
        ->grid = grid;
}

RULE(720, "cooperative-grid", CAUSE_COOPERATIVE, STAGE_LAUNCH, CODE_COOPERATIVE_TOO_LARGE,
     LIMIT_COOPERATIVE, exceeds_resident, "{{working}}", fix_cooperative, write_resident);
