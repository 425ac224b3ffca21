#include "explain/explain.h"

#include "base/memory.h"
#include "inspect/builds.h"
#include "launch/rounding.h"
#include "model/predict.h"
#include "sweep/search.h"

enum {
    /* A launch with 256 was reported to fail on a 1.3 part, and one with 232 to work. */
    SAFE_FIRST_GENERATION_PARAM_BYTES = 240
};

#define WARN(explanation, ...) TEXT_LIST_ADD(&(explanation)->warnings, text_format(__VA_ARGS__))

static void collect_violations(Explanation *explanation)
{
    Violations all;
    rules_check(&explanation->model, &explanation->launch, &all);
    FOR_EACH (violation, all.list, all.count)
        if (violation->certainty == CERTAINTY_POSSIBLE)
            WARN(explanation, "It is near a %s limit that differs from GPU to GPU, so it may fail.",
                 cause_names[violation->rule->cause]);
        else
            explanation->violations.list[explanation->violations.count++] = *violation;
}

static bool breaks(const Explanation *explanation, Cause cause)
{
    for (size_t i = 0; i < explanation->violations.count; i++)
        if (explanation->violations.list[i].rule->cause == cause)
            return true;
    return false;
}

/* A grid that would make a useful block may have been meant as one. */
static void suspect_swap(Explanation *explanation)
{
    Launch swapped = explanation->launch;
    swapped.block = explanation->launch.grid;
    swapped.grid = explanation->launch.block;
    if (shape_volume(swapped.block) < WARP_THREADS ||
        !cell_works(model_predict(&explanation->model, &swapped)))
        return;
    WARN(explanation, "Grid and block may be swapped: the launch works the other way round.");
    *ARRAY_PUSH(explanation->fixes, explanation->fix_count) =
        (Fix){swapped, text_copy("Swap the two: the order is <<<grid, block>>>.")};
}

static void spot_slips(Explanation *explanation)
{
    const Model *model = &explanation->model;
    const Launch *launch = &explanation->launch;
    if (breaks(explanation, CAUSE_BLOCK_THREADS) || breaks(explanation, CAUSE_BLOCK_DIM) ||
        breaks(explanation, CAUSE_REGISTERS) || breaks(explanation, CAUSE_LAUNCH_BOUNDS) ||
        breaks(explanation, CAUSE_REQUIRED_BLOCK))
        suspect_swap(explanation);
    if (rules_suspect_double_shared(launch))
        WARN(explanation,
             "The dynamic shared size equals the static size. Static arrays are counted "
             "already, so passing their size again at launch takes it twice.");
    if (explanation->predicted.remark == REMARK_TRUNCATED)
        WARN(explanation,
             "The runtime gives no error, but cuts the dynamic shared size to %ld bytes.",
             launch_truncate_shared(launch->dynamic_shared_bytes));
    int64_t per_sm = occupancy_of(model, launch).blocks;
    if (launch->cooperative && !rules_can_judge(model, launch) && per_sm > 0)
        WARN(explanation,
             "An SM holds %ld of these blocks, so this cooperative launch "
             "FAILS on a GPU with fewer than %ld SMs; give --sms.",
             per_sm, number_divide_up(shape_volume(launch_as_run(launch).grid), per_sm));
    int64_t reserved = rules_reservation_bytes(model, launch);
    if (reserved > 0)
        WARN(explanation,
             "Its local memory reserves %ld MiB, a stack for every resident thread whatever the "
             "grid; a smaller grid or block does not help.",
             number_divide_up(reserved, MIB));
    if (model_is_first_generation(model) &&
        needs_param_bytes(&launch->kernel) > SAFE_FIRST_GENERATION_PARAM_BYTES)
        WARN(explanation,
             "On 1.x parts, launches with over %d parameter bytes have failed "
             "although 256 are documented.",
             SAFE_FIRST_GENERATION_PARAM_BYTES);
}

static void measure_headroom(Explanation *explanation)
{
    const Launch *launch = &explanation->launch;
    FOR_EACH (field, launch_fields, launch_field_count) {
        if (!field->has_headroom)
            continue;
        bool is_replaced = field_is_given(field, launch) && axis_get(field, launch) == UNKNOWN;
        const Axis *axis = is_replaced ? axis_find(field->replaces) : field;
        int64_t used = axis_get(axis, launch);
        if (text_equal(axis->name, "block.x") && shape_is_given(launch->kernel.required_block))
            continue;
        if (text_equal(axis->name, "grid.x") && !rules_can_judge(&explanation->model, launch))
            continue;
        /* A grid can only grow by whole clusters. */
        int64_t step = text_equal(axis->name, "grid.x") ? launch_smallest_grid(launch).x : 1;
        Edge edge = search_predict(&(Edge){.base = *launch,
                                           .axis = axis,
                                           .low = number_max(used, 0),
                                           .high = UINT32_MAX,
                                           .step = step},
                                   &explanation->model);
        *ARRAY_PUSH(explanation->headroom, explanation->headroom_count) =
            (Headroom){axis, used, edge_last(&edge)};
        part_release(&edge);
    }
}

static void add_caveats(Explanation *explanation, const Question *question)
{
    Phrase of_model = model_caveat(&explanation->model);
    if (question->caveat && *question->caveat)
        WARN(explanation, "The kernel's resource figures are uncertain: %s.", question->caveat);
    if (*of_model.text)
        WARN(explanation, "The limits are uncertain: %s.", of_model.text);
}

Explanation explain_question(const Setup *setup, const Question *question)
{
    const Launch *launch = &question->launch;
    Explanation explanation = {*setup, model_for_setup(setup), *launch};
    Launch rounded = *launch;
    /* The model must judge the very kernel that the GPU will be given. */
    if (!setup->predicted && launch_round_up(&rounded)) {
        WARN(&explanation, "For the generated kernel, %s.", remark_texts[REMARK_ROUNDED]);
        explanation.launch = rounded;
    }
    explanation.predicted = model_predict(&explanation.model, &explanation.launch);
    collect_violations(&explanation);
    explanation.fixes = fixes_find(&explanation.model, &explanation.launch, &explanation.fix_count);
    spot_slips(&explanation);
    add_caveats(&explanation, question);
    explanation.unchecked = unchecked_find(&explanation.model, launch, question->given);
    explanation.build_failure = question->failure;
    explanation.awaits_link = question->awaits_link;
    Launch easiest = model_easiest_launch(&explanation.model, &explanation.launch.kernel);
    Cell at_best = model_predict(&explanation.model, &easiest);
    explanation.never_launches = !cell_works(at_best) && !cell_is_out_of_memory(at_best);
    if (cell_works(explanation.predicted))
        measure_headroom(&explanation);
    return explanation;
}

Explanation explain_launch(const Setup *setup, const Launch *launch)
{
    return explain_question(setup, &(Question){*launch, ~(FieldSet)0});
}

void explain_spills(Explanation *explanation, const FoundKernel *kernel, InspectRequest request)
{
    FOR_EACH (fix, explanation->fixes, explanation->fix_count) {
        if (fix->launch.kernel.regs >=
                number_min(kernel->needs.regs, explanation->launch.kernel.regs) ||
            fix->launch.kernel.launch_bounds != explanation->launch.kernel.launch_bounds)
            continue;
        CappedBuild build;
        TextList notes = {0};
        request.reg_caps = &fix->launch.kernel.regs;
        request.cap_count = 1;
        Error error = {0};
        if (!builds_make(kernel, request, &build, &notes, &error) || build.regs == UNKNOWN)
            text_append(&fix->advice, " With that cap it does not compile as it is. %s",
                        error.message);
        else if (notes.count)
            text_append(&fix->advice, " %s", notes.list[0]);
        else
            text_append(&fix->advice, " Compiled so, it spills %ld bytes a thread (now %ld)%s.",
                        build.spill_bytes, kernel->spill_bytes,
                        build.spill_bytes > kernel->spill_bytes
                            ? ", which can make it several times slower"
                            : "");
        text_list_release(&notes);
    }
}

bool explain_try(Explanation *explanation, Backend *backend, Error *error)
{
    size_t count = explanation->fix_count + 1;
    AUTO_FREE Launch *launches = memory_zeroed(count, sizeof *launches);
    Cell *cells = explanation->tried = memory_zeroed(count, sizeof *cells);
    launches[0] = explanation->launch;
    for (size_t i = 1; i < count; i++)
        launches[i] = explanation->fixes[i - 1].launch;
    bool ran =
        backend->run(backend, &(Batch){launches, cells, count, {LONGEST_LAUNCH_MS, true}}, error);

    explanation->fix_count = 0;
    for (size_t i = 1; i < count; i++) {
        if (!cell_works(cells[i]) && cells[i].outcome != OUTCOME_SKIPPED) {
            WARN(explanation, "A fix that the rules offered is withdrawn: it was %s.",
                 cell_text(cells[i]).text);
            free(explanation->fixes[i - 1].advice);
            continue;
        }
        explanation->fixes[explanation->fix_count++] = explanation->fixes[i - 1];
        cells[explanation->fix_count] = cells[i];
    }
    return ran;
}

bool explain_is_measured(const Explanation *explanation)
{
    /* A stand-in that builds says nothing of a kernel that did not. */
    return explanation->tried && explanation->tried->outcome != OUTCOME_SKIPPED &&
           !(*explanation->build_failure.text && explanation->tried->stage != STAGE_COMPILE);
}

Cell explain_verdict(const Explanation *explanation)
{
    Cell cell = explain_is_measured(explanation) ? *explanation->tried : explanation->predicted;
    if (*explanation->build_failure.text && cell.stage != STAGE_COMPILE)
        return (Cell){OUTCOME_REJECTED, STAGE_COMPILE, CAUSE_UNEXPLAINED};
    return cell;
}

Verdict explain_result(const Explanation *explanation)
{
    if (!cell_works(explain_verdict(explanation)))
        return VERDICT_FAIL;
    bool is_judged = explain_is_measured(explanation) ||
                     rules_can_judge(&explanation->model, &explanation->launch);
    return is_judged && !explanation->awaits_link ? VERDICT_PASS : VERDICT_INCOMPLETE;
}

bool explain_launches(const Explanation *explanation)
{
    return explain_result(explanation) == VERDICT_PASS;
}

void explanation_release(Explanation *explanation)
{
    FOR_EACH (fix, explanation->fixes, explanation->fix_count)
        free(fix->advice);
    text_list_release(&explanation->warnings);

    free(explanation->headroom);
    free(explanation->fixes);
    free(explanation->tried);
}
