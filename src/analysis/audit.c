#include "analysis/audit.h"

#include "inspect/inspect.h"
#include "model/occupancy.h"
#include "model/predict.h"
#include "sweep/search.h"

static Audit audit_launch(const Model *model, const Launch *launch)
{
    Edge search = {.base = *launch, .axis = axis_find("threads"), .low = 1, .step = 1};
    search.high = model->limits.of[LIMIT_BLOCK_THREADS] + 1;
    search.base.block = (Shape){1, 1, 1};
    Edge edge = search_predict(&search, model);
    const Trial *next = edge_finding(&edge).next;
    Audit audit = {number_or(edge_last(&edge), 0), next ? (Cause)next->cell.cause : CAUSE_NONE,
                   UNKNOWN, UNKNOWN, model_predict(model, launch)};
    edge_release(&edge);

    int64_t regs = launch->kernel.regs;
    for (int64_t more = 1; regs != UNKNOWN && regs + more <= model->limits.of[LIMIT_THREAD_REGS];
         more++) {
        int64_t threads = occupancy_threads_for_regs(model, regs + more);
        if (threads < audit.largest_block) {
            audit.regs_to_cliff = more;
            audit.after_cliff = threads;
            break;
        }
    }
    return audit;
}

static bool has_required_block(const FoundKernel *kernel, const Launch *launch)
{
    return shape_volume(kernel->required_block) == 0 || shape_volume(launch->block) == 1 ||
           shape_equal(kernel->required_block, launch->block);
}

Audit audit_kernel(const Model *model, const FoundKernel *kernel, Launch *launch)
{
    inspect_apply(kernel, model->capability, launch);
    Audit audit = audit_launch(model, launch);
    if (cell_works(audit.cell) && !has_required_block(kernel, launch))
        audit.cell = (Cell){OUTCOME_REJECTED, STAGE_LAUNCH, CAUSE_LAUNCH_BOUNDS};
    if (cell_works(audit.cell) && !inspect_cluster_fits(kernel, launch))
        audit.cell = (Cell){OUTCOME_REJECTED, STAGE_LAUNCH, CAUSE_CLUSTER};
    return audit;
}
