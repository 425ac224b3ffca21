#include "verify/judge.h"

#include "launch/rounding.h"
#include "model/documented.h"
#include "model/predict.h"
#include "verify/infer.h"

Model judge_of(const Results *results)
{
    Setup setup = results->setup;
    if (!documented_find(setup.device.capability))
        setup.device.reported = infer_limits(results);
    return model_for_setup(&setup);
}

static Cell with_cause(const void *judge, Launch launch, Cell cell)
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
    FOR_EACH (part, results->parts, results->part_count)
        part_revise(part, with_cause, &judge);
}
