#include "analysis/judge.h"

#include "analysis/infer.h"
#include "launch/rounding.h"
#include "model/documented.h"
#include "model/predict.h"

Model judge_of(const Results *results)
{
    Setup setup = results->setup;
    if (!documented_find(setup.device.capability))
        setup.device.reported = infer_limits(results);
    return model_for_setup(&setup);
}

static Cell with_cause(const Model *judge, Launch launch, Cell cell)
{
    launch_round_up(&launch);
    if (cell.outcome == OUTCOME_REJECTED)
        cell.cause = (uint8_t)model_name_cause(judge, &launch, cell);
    return cell;
}

void judge_name_causes(Results *results)
{
    if (results->setup.predicted || documented_find(results->setup.device.capability))
        return;
    Model judge = judge_of(results);
    for (size_t at = 0; at < results->sweep_count; at++) {
        Sweep *sweep = &results->sweeps[at];
        Cells named = {0};
        for (size_t i = 0; i < sweep_size(sweep); i++)
            cells_append(&named,
                         with_cause(&judge, sweep_launch(sweep, i), cells_at(&sweep->cells, i)), 1);
        cells_release(&sweep->cells);
        sweep->cells = named;
    }
    for (size_t at = 0; at < results->edge_count; at++) {
        Edge *edge = &results->edges[at];
        for (size_t i = 0; i < edge->trial_count; i++)
            edge->trials[i].cell =
                with_cause(&judge, edge_launch(edge, edge->trials[i].value), edge->trials[i].cell);
    }
    for (size_t at = 0; at < results->observation_count; at++) {
        Observation *observation = &results->observations[at];
        observation->detail.cell =
            with_cause(&judge, observation->launch, observation->detail.cell);
    }
}
