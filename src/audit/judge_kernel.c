#include "audit/judge_kernel.h"

#include "inspect/inspect.h"
#include "model/occupancy.h"
#include "model/predict.h"
#include "sweep/search.h"

static AuditRow audit_launch(const Model *model, const Launch *launch)
{
    Edge search = {.base = *launch, .axis = axis_find("threads"), .low = 1, .step = 1};
    search.high = model->limits.of[LIMIT_BLOCK_THREADS] + 1;
    search.base.block = (Shape){1, 1, 1};
    Edge edge = search_predict(&search, model);
    const Trial *next = edge_finding(&edge).next;
    AuditRow row = {.capability = model->capability,
                    launch->kernel,
                    number_or(edge_last(&edge), 0),
                    next ? (Cause)next->cell.cause : CAUSE_NONE,
                    UNKNOWN,
                    UNKNOWN,
                    model_predict(model, launch)};
    part_release(&edge);

    int64_t regs = launch->kernel.regs;
    for (int64_t more = 1; regs != UNKNOWN && regs + more <= model->limits.of[LIMIT_THREAD_REGS];
         more++) {
        int64_t threads = occupancy_threads_for_regs(model, regs + more);
        if (threads < row.largest_block) {
            row.regs_to_cliff = more;
            row.after_cliff = threads;
            break;
        }
    }
    return row;
}

static bool has_required_block(const FoundKernel *kernel, const Launch *launch)
{
    return shape_volume(kernel->required_block) == 0 || shape_volume(launch->block) == 1 ||
           shape_equal(kernel->required_block, launch->block);
}

AuditRow audit_kernel(const Model *model, const FoundKernel *kernel, Launch launch)
{
    inspect_apply(kernel, model->capability, &launch);
    AuditRow row = audit_launch(model, &launch);
    if (cell_works(row.cell) && !has_required_block(kernel, &launch))
        row.cell = (Cell){OUTCOME_REJECTED, STAGE_LAUNCH, CAUSE_LAUNCH_BOUNDS};
    if (cell_works(row.cell) && !inspect_cluster_fits(kernel, &launch))
        row.cell = (Cell){OUTCOME_REJECTED, STAGE_LAUNCH, CAUSE_CLUSTER};
    row.needs.static_shared_bytes = found_needs(kernel, model->capability).static_shared_bytes;
    row.caveat = found_caveat(kernel, model->capability);
    SET_TEXT(row.target, found_target(kernel).text);
    return row;
}

Conclusion audit_row_conclusion(const AuditRow *row)
{
    if (row->cell.cause != CAUSE_NONE)
        return CONCLUSION_FAIL;
    return row->cell.outcome == OUTCOME_SKIPPED ? CONCLUSION_INCOMPLETE : CONCLUSION_PASS;
}
