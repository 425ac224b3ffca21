#include "audit/judge_kernel.h"

#include "base/memory.h"
#include "inspect/inspect.h"
#include "model/occupancy.h"
#include "model/predict.h"
#include "sweep/search.h"

static void find_largest_block(const Model *model, const Launch *launch, AuditRow *row)
{
    Edge search = {.base = *launch, .axis = axis_find("threads"), .low = 1, .step = 1};
    search.high = model->limits.of[LIMIT_BLOCK_THREADS] + 1;
    search.base.block = (Shape){1, 1, 1};
    /* A block of one thread stands for the required one, and there is no other to search for. */
    if (shape_is_given(launch->kernel.required_block)) {
        Cell cell = model_predict(model, &search.base);
        row->largest_block = cell_works(cell) ? shape_volume(launch_as_run(&search.base).block) : 0;
        row->limiter = cell_works(cell) ? CAUSE_REQUIRED_BLOCK : (Cause)cell.cause;
        return;
    }
    Edge edge = search_predict(&search, model);
    const Trial *next = edge_finding(&edge).next;
    row->largest_block = number_or(edge_last(&edge), 0);
    row->limiter = next ? (Cause)next->cell.cause : CAUSE_NONE;
    part_release(&edge);
}

static void find_cliff(const Model *model, AuditRow *row)
{
    int64_t regs = row->needs.regs;
    for (int64_t more = 1; regs != UNKNOWN && regs + more <= model->limits.of[LIMIT_THREAD_REGS];
         more++) {
        int64_t threads = occupancy_threads_for_regs(model, regs + more);
        if (threads < row->largest_block) {
            row->regs_to_cliff = more;
            row->after_cliff = shape_is_given(row->needs.required_block) ? 0 : threads;
            return;
        }
    }
}

static void judge(const Model *model, const Question *question, AuditRow *row)
{
    const Launch *launch = &question->launch;
    Violation violation;
    row->cell = model_predict(model, launch);
    if (*question->failure.text && row->cell.stage != STAGE_COMPILE) {
        row->cell = (Cell){OUTCOME_REJECTED, STAGE_COMPILE, CAUSE_UNEXPLAINED};
        row->reason = text_format("The build failed: %s", question->failure.text);
    } else if (model_first_violation(model, launch, &violation)) {
        AUTO_FREE char *lines = rules_arithmetic(model, launch, &violation);
        row->reason = text_replace(lines, "\n", " ");
    } else if (!rules_can_judge(model, launch) || question->awaits_link) {
        row->cell = cell_skipped(REMARK_NONE);
    }
}

static void add_caveat(AuditRow *row, const char *caveat)
{
    if (*caveat)
        text_append(&row->caveat, "%s%s", row->caveat ? "; " : "", caveat);
}

AuditRow audit_kernel(const Model *model, const FoundKernel *kernel, Question question)
{
    bool has_flags = question.given != 0;
    inspect_apply(kernel, model->capability, &question);
    if (!has_flags)
        question.launch = model_easiest_launch(model, &question.launch.kernel);
    AuditRow row = {.capability = model->capability,
                    question.launch.kernel,
                    .regs_to_cliff = UNKNOWN,
                    UNKNOWN,
                    .unchecked = unchecked_find(model, &question.launch, question.given)};
    SET_TEXT(row.target, found_target(kernel).text);
    find_largest_block(model, &question.launch, &row);
    find_cliff(model, &row);
    judge(model, &question, &row);
    if (row.cell.outcome == OUTCOME_SKIPPED && !rules_can_judge(model, &question.launch))
        add_caveat(
            &row,
            "the answer depends on the number of SMs; give --sms, or a GPU's name as --model");
    add_caveat(&row, question.caveat);
    add_caveat(&row, model_caveat(model).text);
    return row;
}

void audit_row_release(AuditRow *row)
{
    free(row->file);
    free(row->name);
    free(row->symbol);
    free(row->reason);
    free(row->caveat);
}

Conclusion audit_row_conclusion(const AuditRow *row)
{
    if (row->reason)
        return CONCLUSION_FAIL;
    return row->cell.outcome == OUTCOME_SKIPPED ? CONCLUSION_INCOMPLETE : CONCLUSION_PASS;
}
