#include "analysis/verify.h"

#include "analysis/enclosure.h"
#include "analysis/judge.h"
#include "base/memory.h"
#include "launch/rounding.h"
#include "model/documented.h"
#include "model/predict.h"

const char *const anomaly_names[ANOMALY_COUNT] = {"fault", "hole", "unexplained", "allows-more",
                                                  "known-deviation"};

/* One sweep, edge or observation being examined. */
typedef struct {
    Verification *verification;
    const Model *judge;
    Finding findings[ANOMALY_COUNT];
} Examination;

static Anomaly anomaly_of(Examination *examination, Launch launch, Cell cell)
{
    if (cell.outcome == OUTCOME_SKIPPED)
        return ANOMALY_NONE;
    examination->verification->launch_count++;
    if (cell.remark == REMARK_TRUNCATED)
        return ANOMALY_DEVIATION;
    if (cell_is_fault(cell))
        return ANOMALY_FAULT;
    launch_round_up(&launch);
    if (model_allows(examination->judge, &launch, cell))
        return ANOMALY_NONE;
    return cell_works(cell) ? ANOMALY_SURPLUS : ANOMALY_UNEXPLAINED;
}

static void record(Examination *examination, Anomaly anomaly, const Launch *launch, Cell cell)
{
    if (anomaly == ANOMALY_NONE)
        return;
    Finding *finding = &examination->findings[anomaly];
    if (finding->count < FINDING_EXAMPLES)
        finding->examples[finding->count] = (Example){*launch, cell};
    finding->count++;
}

static void conclude(Examination *examination, const Label *label, Api api)
{
    Verification *verification = examination->verification;
    for (int anomaly = 0; anomaly < ANOMALY_COUNT; anomaly++) {
        Finding *finding = &examination->findings[anomaly];
        if (finding->count == 0)
            continue;
        finding->anomaly = (Anomaly)anomaly;
        finding->id = label_id(label);
        finding->api = api;
        finding->fails = anomaly == ANOMALY_FAULT || anomaly == ANOMALY_HOLE ||
                         (anomaly == ANOMALY_UNEXPLAINED && verification->documented);
        *ARRAY_PUSH(verification->findings, verification->finding_count) = *finding;
        finding->count = 0;
    }
}

static void examine_sweep(Examination *examination, const Sweep *sweep)
{
    Enclosure enclosure = enclosure_make(sweep);
    size_t index = 0;
    for (const Run *run = sweep->cells.runs; index < sweep_size(sweep); run++) {
        for (; index < run->end; index++) {
            Launch launch = sweep_launch(sweep, index);
            Anomaly anomaly = anomaly_of(examination, launch, run->cell);
            if (anomaly == ANOMALY_UNEXPLAINED && enclosure_holds(&enclosure, index))
                anomaly = ANOMALY_HOLE;
            record(examination, anomaly, &launch, run->cell);
        }
    }
    enclosure_release(&enclosure);
}

static void examine_edge(Examination *examination, const Edge *edge)
{
    const Trial *last = edge_finding(edge).last;
    for (size_t i = 0; i < edge->trial_count; i++) {
        const Trial *trial = &edge->trials[i];
        Launch launch = edge_launch(edge, trial->value);
        Anomaly anomaly = anomaly_of(examination, launch, trial->cell);
        if (anomaly == ANOMALY_UNEXPLAINED && last && trial < last)
            anomaly = ANOMALY_HOLE;
        record(examination, anomaly, &launch, trial->cell);
    }
}

static void examine(const Results *results, const Model *judge, Verification *verification)
{
    Examination examination = {verification, judge};
    Api api = results->setup.api;
    for (size_t i = 0; i < results->sweep_count; i++) {
        examine_sweep(&examination, &results->sweeps[i]);
        conclude(&examination, &results->sweeps[i].label, api);
    }
    for (size_t i = 0; i < results->edge_count; i++) {
        examine_edge(&examination, &results->edges[i]);
        conclude(&examination, &results->edges[i].label, api);
    }
    for (size_t i = 0; i < results->observation_count; i++) {
        const Observation *observation = &results->observations[i];
        Cell cell = observation->detail.cell;
        record(&examination, anomaly_of(&examination, observation->launch, cell),
               &observation->launch, cell);
        conclude(&examination, &observation->label, observation_api(observation, &results->setup));
    }
}

static const char *incompleteness_of(const Results *results)
{
    if (results->setup.predicted)
        return "these results are predicted, and only a measurement can pass";
    if (!results->complete)
        return "the run did not measure everything that it set out to";
    for (size_t i = 0; i < results->edge_count; i++)
        if (edge_finding(&results->edges[i]).state != EDGE_UNTESTED)
            return NULL;
    return "these results measure none of the limits; 'shmoo run' does";
}

static Result result_of(const Verification *verification)
{
    for (size_t i = 0; i < verification->limit_count; i++)
        if (limit_check_fails(&verification->limits[i]))
            return RESULT_FAIL;
    for (size_t i = 0; i < verification->finding_count; i++)
        if (verification->findings[i].fails)
            return RESULT_FAIL;
    return verification->incompleteness ? RESULT_INCOMPLETE : RESULT_PASS;
}

Verification verify_results(const Results *results)
{
    Verification verification = {.documented =
                                     documented_find(results->setup.device.capability) != NULL,
                                 .incompleteness = incompleteness_of(results)};
    Model judge = judge_of(results);
    verification.limits = verify_limits(results, &judge, &verification.limit_count);
    if (!results->setup.predicted)
        examine(results, &judge, &verification);
    verification.result = result_of(&verification);
    return verification;
}

void verification_release(Verification *verification)
{
    free(verification->limits);
    free(verification->findings);
}
