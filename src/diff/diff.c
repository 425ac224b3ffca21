#include "diff/diff.h"

#include "base/memory.h"
#include "diff/compare_parts.h"
#include "diff/compare_setups.h"

/* A part that `other` lacks. If it lacks the whole probe, that is said once. */
static void add_unpaired(Diff *diff, ChangeKind kind, const Label *label, const Results *other)
{
    Label whole = {label->probe, "*"};
    PartDiff at = {diff, NULL, results_have_probe(other, label->probe) ? label : &whole,
                   diff->newer.api, diff->change_count};
    Phrase id = label_id(at.label);
    FOR_EACH (change, diff->changes, diff->change_count)
        if (change->kind == kind && change->count == 0 && text_equal(change->id.text, id.text))
            return;
    part_diff_entry(&at, kind, NO_STATE, NO_STATE);
}

static void add_all_unpaired(Diff *diff, ChangeKind kind, const Results *results,
                             const Results *other)
{
    FOR_EACH (part, results->parts, results->part_count)
        if (part->kind != PART_OMISSION && !results_find(other, part->kind, &part->label))
            add_unpaired(diff, kind, &part->label, other);
}

static void compare_pairs(Diff *diff, const Results *older, const Results *newer,
                          double tolerance_percent)
{
    /* An edge says in one line what a plane says in many, so edges come first. */
    static const PartKind kinds[] = {PART_EDGE, PART_SWEEP, PART_OBSERVATION};
    ModelPair models = model_pair_of(older, newer, tolerance_percent);
    FOR_EACH (kind, kinds, COUNT_OF(kinds)) {
        FOR_EACH_PART (part, newer, *kind) {
            PartDiff at = {diff, &models, &part->label, part_api(part, &newer->setup),
                           diff->change_count};
            compare_parts(&at, results_find(older, *kind, &part->label), part);
        }
    }
}

static State completeness(const Results *results)
{
    return state_of_word(results->complete ? "complete" : "incomplete");
}

static void check_whole_runs(Diff *diff, const Results *older, const Results *newer)
{
    PartDiff at = {diff, NULL, &(Label){"run", "all"}, newer->setup.api, diff->change_count};
    if (newer->setup.predicted && !older->setup.predicted)
        part_diff_entry(&at, CHANGE_MISSING, state_of_word("measured"), state_of_word("predicted"));
    if (!older->complete || !newer->complete)
        part_diff_entry(&at, CHANGE_MISSING, completeness(older), completeness(newer));
}

static void add_amount(Diff *diff, Label label, int direction, int64_t older, int64_t newer)
{
    PartDiff at = {diff, NULL, &label, diff->newer.api, diff->change_count};
    if (direction)
        part_diff_entry(&at, direction < 0 ? CHANGE_DEGRADED : CHANGE_ENLARGED,
                        state_of_number(NULL, older, UNIT_COUNT),
                        state_of_number(NULL, newer, UNIT_COUNT));
}

static void compare_hardware(Diff *diff)
{
    const Device *before = &diff->older.device;
    const Device *after = &diff->newer.device;
    add_amount(diff, (Label){"device", "sms"}, setup_compare_sms(&diff->older, &diff->newer),
               device_attribute(before, LIMIT_SM_COUNT), device_attribute(after, LIMIT_SM_COUNT));
    add_amount(diff, (Label){"device", "memory-mib"},
               setup_compare_memory(&diff->older, &diff->newer), before->total_memory_bytes / MIB,
               after->total_memory_bytes / MIB);
}

void diff_note_gpu_count(Diff *diff, int64_t older, int64_t newer)
{
    add_amount(diff, (Label){"host", "gpus"}, newer < older ? -1 : 0, older, newer);
}

static bool has_outcome(const Part *part)
{
    for (Span span = {0}; part_next_span(part, &span);)
        if (span.cell.outcome != OUTCOME_SKIPPED)
            return true;
    return false;
}

static bool share_a_launch(const Results *older, const Results *newer)
{
    FOR_EACH (part, newer->parts, newer->part_count) {
        const Part *partner = results_find(older, part->kind, &part->label);
        if (partner && part_comparable(partner, part) && has_outcome(partner) && has_outcome(part))
            return true;
    }
    return false;
}

static bool only_runtime_errors(const Diff *diff, const Results *older, const Results *newer)
{
    bool driver_asked = false;
    FOR_EACH (part, newer->parts, newer->part_count)
        driver_asked |= part->api == API_DRIVER && results_find(older, part->kind, &part->label);
    size_t by_api[API_COUNT] = {0};
    FOR_EACH (change, diff->changes, diff->change_count)
        by_api[change->api] += change->kind == CHANGE_ERROR;
    return driver_asked && older->setup.api == newer->setup.api && by_api[API_RUNTIME] > 0 &&
           by_api[API_DRIVER] == 0;
}

static bool has_times(const Results *results)
{
    FOR_EACH (part, results->parts, results->part_count)
        if (quantity_is_time(part->quantity))
            return true;
    return false;
}

bool diff_has(const Diff *diff, ChangeKind kind)
{
    FOR_EACH (change, diff->changes, diff->change_count)
        if (change->kind == kind)
            return true;
    return false;
}

static void add_notes(Diff *diff, const char *side, const Results *results)
{
    FOR_EACH (note, results->notes.list, results->notes.count)
        TEXT_LIST_ADD(&diff->notes, text_format("%s: %s", side, *note));
}

Diff diff_within(const Results *older, const Results *newer, double tolerance_percent)
{
    Diff diff = {.older = older->setup,
                 .newer = newer->setup,
                 .compared_nothing = !share_a_launch(older, newer)};
    check_whole_runs(&diff, older, newer);
    compare_hardware(&diff);
    compare_pairs(&diff, older, newer, tolerance_percent);
    diff.lacks_costs = !older->setup.predicted && has_times(newer) && !has_times(older);
    if (diff_has(&diff, CHANGE_UNTIMED)) {
        add_notes(&diff, "old", older);
        add_notes(&diff, "new", newer);
    }
    add_all_unpaired(&diff, CHANGE_MISSING, older, newer);
    add_all_unpaired(&diff, CHANGE_ADDED, newer, older);
    diff.only_runtime_errors = only_runtime_errors(&diff, older, newer);
    return diff;
}

Diff diff_results(const Results *older, const Results *newer)
{
    return diff_within(older, newer, DEFAULT_TOLERANCE_PERCENT);
}

void diff_drop_harmless_times(Diff *diff)
{
    size_t kept = 0;
    FOR_EACH (change, diff->changes, diff->change_count)
        if (change->kind != CHANGE_SHIFT && change->kind != CHANGE_NOISY)
            diff->changes[kept++] = *change;
    diff->change_count = kept;
    diff->timing_count = 0;
}

void diff_release(Diff *diff)
{
    free(diff->changes);
    free(diff->timings);
    text_list_release(&diff->notes);
}

Verdict diff_conclusion(const Diff *diff, bool strict)
{
    Verdict conclusion = diff->compared_nothing ? VERDICT_INCOMPLETE : VERDICT_PASS;
    FOR_EACH (change, diff->changes, diff->change_count)
        conclusion = verdict_worse(conclusion, change_conclusion(change, strict));
    return conclusion;
}

bool diff_edge_changed(const ModelPair *models, const Edge *older, const Edge *newer)
{
    Diff diff = {0};
    compare_parts(&(PartDiff){&diff, models, &newer->label}, older, newer);
    bool changed = diff_conclusion(&diff, true) == VERDICT_FAIL;
    diff_release(&diff);
    return changed;
}
