#include "results/edge.h"

const char *const edge_state_names[EDGE_STATE_COUNT] = {"found", "beyond", "nothing", "untested"};

static EdgeState state_of(const Edge *edge, const Trial *last, const Trial *next)
{
    if (!next)
        return last && edge->high - last->value < edge->step ? EDGE_BEYOND : EDGE_UNTESTED;
    if (next->cell.outcome == OUTCOME_SKIPPED)
        return EDGE_UNTESTED;
    if (!last)
        return next->value == edge->low ? EDGE_NOTHING : EDGE_UNTESTED;
    return next->value - last->value == edge->step ? EDGE_FOUND : EDGE_UNTESTED;
}

EdgeFinding edge_finding(const Edge *edge)
{
    EdgeFinding finding = {0};
    const Trial *failed = NULL;
    FOR_EACH (trial, edge->trials, edge->trial_count) {
        if (cell_works(trial->cell) ||
            (edge->ignores_memory && cell_is_out_of_memory(trial->cell))) {
            finding = (EdgeFinding){.last = trial, .hole = failed};
            continue;
        }
        if (!finding.next)
            finding.next = trial;
        if (trial->cell.outcome != OUTCOME_SKIPPED)
            failed = trial;
    }
    finding.state = state_of(edge, finding.last, finding.next);
    return finding;
}

int64_t edge_last(const Edge *edge)
{
    EdgeFinding finding = edge_finding(edge);
    return finding.last && finding.state != EDGE_UNTESTED ? finding.last->value : UNKNOWN;
}

Phrase edge_value_text(const Edge *edge)
{
    EdgeState state = edge_finding(edge).state;
    if (edge_last(edge) == UNKNOWN)
        return phrase(state == EDGE_NOTHING ? "none" : "not tested");
    return phrase("%s%s", state == EDGE_BEYOND ? "at least " : "",
                  value_text(edge_last(edge), edge->axis->unit).text);
}

Edge edge_without_trials(const Edge *edge)
{
    Edge search = *edge;
    search.label = (Label){0};
    search.trials = NULL;
    search.trial_count = 0;
    return search;
}

Launch edge_launch(const Edge *edge, int64_t value)
{
    Launch launch = edge->base;
    axis_set(edge->axis, &launch, value);
    if (edge->follower)
        axis_set(edge->follower, &launch, value);
    return launch;
}

const Trial *edge_trial(const Edge *edge, int64_t value)
{
    FOR_EACH (trial, edge->trials, edge->trial_count)
        if (trial->value == value)
            return trial;
    return NULL;
}

void edge_add_trial(Edge *edge, Trial trial)
{
    Trial *place = ARRAY_PUSH(edge->trials, edge->trial_count);
    for (; place > edge->trials && place[-1].value > trial.value; place--)
        place[0] = place[-1];
    *place = trial;
}
