#include "verify/limit_checks.h"

#include "base/memory.h"
#include "model/documented.h"
#include "model/predict.h"
#include "probes/probe.h"
#include "sweep/search.h"
#include "verify/familiar.h"
#include "verify/infer.h"
#include "verify/sm_checks.h"

const char *const agreement_names[AGREEMENT_COUNT] = {"matches", "allows more", "allows less",
                                                      "not tested"};

/* What one set of figures says about an edge. */
typedef struct {
    int64_t value;
    Violation beyond; /* the rule that the next value breaks */
} Claim;

static Claim claim_of(const Edge *edge, const Model *model)
{
    Claim claim = {UNKNOWN, {.source = LIMIT_NONE, .deviation_id = DEVIATION_NONE}};
    Edge predicted = search_predict(edge, model);
    EdgeFinding finding = edge_finding(&predicted);
    if (finding.state == EDGE_FOUND) {
        Launch next = edge_launch(edge, finding.next->value);
        if (model_first_violation(model, &next, &claim.beyond) &&
            claim.beyond.certainty == CERTAINTY_SURE)
            claim.value = finding.last->value;
    }
    part_release(&predicted);
    return claim;
}

static int64_t reported_value(const Edge *edge, const Setup *setup)
{
    if (edge->ask != FACT_NONE || edge->base.experiment || setup->predicted)
        return edge->reported;
    Model stated = model_for_setup(setup);
    stated.by_the_book = true;
    Claim claim = claim_of(edge, &stated);
    Limit source = claim.beyond.source;
    /* A register count turns into threads only with rounding rules, which no driver reports. */
    if (source == LIMIT_BLOCK_REGS && !documented_find(setup->device.capability))
        return UNKNOWN;
    return source != LIMIT_NONE && setup->device.reported.of[source] != UNKNOWN ? claim.value
                                                                                : UNKNOWN;
}

Agreement agreement_of(int64_t measured, int64_t documented, int64_t reported)
{
    if (measured < documented || measured < reported)
        return AGREEMENT_ALLOWS_LESS;
    bool more = (documented != UNKNOWN && measured > documented) ||
                (reported != UNKNOWN && measured > reported);
    return more ? AGREEMENT_ALLOWS_MORE : AGREEMENT_MATCHES;
}

/* The documents describe whole GPUs, and promise large clusters only of some. */
static const char *reason_to_trust_report(const LimitCheck *check, Limit source, const Setup *setup,
                                          const Model *judge)
{
    bool of_clusters = source == LIMIT_CLUSTER || source == LIMIT_NONPORTABLE_CLUSTER;
    if (check->reported == UNKNOWN)
        return NULL;
    if (setup->device.mig)
        return "a MIG instance is judged by what it reports";
    return of_clusters && check->documented > judge->sure_cluster
               ? "that size is not promised of this GPU, so it is judged by what it reports"
               : NULL;
}

static void judge_figures(LimitCheck *check, const char *trusts_report)
{
    int64_t documented = trusts_report ? UNKNOWN : check->documented;
    if (documented == UNKNOWN && check->reported == UNKNOWN) {
        check->why = phrase("nothing documented or reported to compare with");
        return;
    }
    check->agreement = agreement_of(check->measured, documented, check->reported);
    if (trusts_report && check->reported != check->documented)
        check->why = phrase("%s", trusts_report);
}

static void excuse_deviation(LimitCheck *check, const Model *documented, DeviationId deviation_id)
{
    Deviation deviation;
    if (check->agreement == AGREEMENT_MATCHES ||
        !deviation_find(documented, deviation_id, &deviation) ||
        check->measured < number_min(check->documented, deviation.value) ||
        check->measured > number_max(check->documented, deviation.value))
        return;
    check->known_deviation = true;
    check->why = phrase("known deviation: %s", deviation.text);
}

/* No document says how much memory a stack takes, so the rule for it is the yardstick. */
static void judge_by_memory(LimitCheck *check, const Edge *edge, const Model *judge)
{
    const Trial *last = edge_finding(edge).last;
    const Trial *next = edge_finding(edge).next;
    check->agreement = AGREEMENT_MATCHES;
    check->why = phrase("compared with local bytes x SMs x threads per SM");
    Launch works = edge_launch(edge, last ? last->value : edge->low);
    if (last && !model_allows(judge, &works, last->cell))
        check->agreement = AGREEMENT_ALLOWS_MORE;
    if (next && !model_allows(judge, &check->example, next->cell))
        check->agreement = AGREEMENT_ALLOWS_LESS;
}

static bool read_measurement(LimitCheck *check, const Edge *edge, const Setup *setup)
{
    EdgeFinding finding = edge_finding(edge);
    if (setup->predicted) {
        check->why = phrase("predicted, not measured");
        return false;
    }
    if (finding.state == EDGE_UNTESTED) {
        bool skipped = finding.next && finding.next->cell.outcome == OUTCOME_SKIPPED;
        check->why =
            phrase("%s", remark_texts[skipped ? finding.next->cell.remark : REMARK_NOT_REACHED]);
        return false;
    }
    check->measured = finding.last ? finding.last->value : 0;
    check->has_example = finding.next != NULL;
    if (finding.next)
        check->example = edge_launch(edge, finding.next->value);
    else
        check->why = phrase("the largest value tried works");
    return true;
}

LimitCheck limit_check_blank(Phrase id, const char *title)
{
    return (LimitCheck){
        id, phrase("%s", title), UNKNOWN, UNKNOWN, UNKNOWN, .agreement = AGREEMENT_NOT_TESTED};
}

static void comment_on_experiment(LimitCheck *check, const Experiment *experiment,
                                  const Setup *setup)
{
    const char *hindrance = experiment->hindrance ? experiment->hindrance(setup) : NULL;
    check->has_example = false;
    if (experiment->deviation && check->agreement == AGREEMENT_ALLOWS_MORE) {
        check->known_deviation = true;
        check->why = phrase("known deviation: %s", experiment->deviation);
    } else if (hindrance) {
        check->why = phrase("%s", hindrance);
    }
}

static LimitCheck check_edge(const Edge *edge, const Setup *setup, const Model *judge)
{
    LimitCheck check = limit_check_blank(label_id(&edge->label), label_title(&edge->label));
    bool by_memory = edge->base.free_memory_bytes != UNKNOWN;
    Model documented;
    Claim claim = {UNKNOWN, {.source = LIMIT_NONE}};
    if (!by_memory && model_documented(setup, &documented))
        claim = claim_of(edge, &documented);
    check.documented = claim.value;
    if (claim.value != UNKNOWN)
        check.source =
            documented_source(documented_find(setup->device.capability), claim.beyond.source);
    check.reported = reported_value(edge, setup);

    if (!read_measurement(&check, edge, setup))
        return check;
    if (by_memory)
        judge_by_memory(&check, edge, judge);
    else
        judge_figures(&check, reason_to_trust_report(&check, claim.beyond.source, setup, judge));
    if (check.agreement == AGREEMENT_ALLOWS_MORE) {
        check.has_example = true;
        check.example = edge_launch(edge, check.measured);
    }
    if (claim.value != UNKNOWN)
        excuse_deviation(&check, &documented, claim.beyond.deviation_id);
    const Experiment *experiment = launch_experiment(&edge->base);
    if (experiment)
        comment_on_experiment(&check, experiment, setup);
    if (edge->base.cooperative || (experiment && experiment->can_be_shared))
        limit_check_allow_share(&check, &setup->device);
    return check;
}

static LimitCheck check_allocation(const Results *results, Limit limit, const char *title,
                                   int64_t inferred)
{
    LimitCheck check = limit_check_blank(phrase("registers/%s", limit_names[limit]), title);
    const Documented *documented = documented_find(results->setup.device.capability);
    check.measured = inferred;
    if (documented) {
        check.documented = documented->limits.of[limit];
        check.source = documented_source(documented, limit);
    }
    if (inferred == UNKNOWN) {
        check.why = phrase("the register sweep does not settle it");
        return check;
    }
    check.why = phrase("inferred from the register sweep");
    /* The coarser the rounding, the less fits. */
    if (documented)
        check.agreement = agreement_of(check.documented, inferred, UNKNOWN);
    return check;
}

static void add_absent(const Results *results, const Model *judge, LimitCheck **checks,
                       size_t *count)
{
    Results full = {0};
    Error faulty = {0};
    if (!probes_plan(&full, &results->setup, DEPTH_FULL, NULL, 0, &faulty))
        results_release(&full);
    FOR_EACH_PART (edge, &full, PART_EDGE) {
        if (results_find(results, PART_EDGE, &edge->label))
            continue;
        LimitCheck check = check_edge(edge, &results->setup, judge);
        check.why = phrase(edge->budget.takes_memory ? "needs --full" : "not part of this run");
        *ARRAY_PUSH(*checks, *count) = check;
    }
    FOR_EACH_PART (part, &full, PART_OMISSION) {
        const Label *omission = &part->label;
        if (!text_equal(omission->name, "all"))
            continue;
        LimitCheck check =
            limit_check_blank(label_id(omission), phrase("The %s probe", omission->probe).text);
        check.why = phrase("%s", omission->title);
        *ARRAY_PUSH(*checks, *count) = check;
    }
    results_release(&full);
}

LimitCheck *verify_limits(const Results *results, const Model *judge, size_t *count)
{
    LimitCheck *checks = NULL;
    *count = 0;
    FOR_EACH_PART (edge, results, PART_EDGE)
        *ARRAY_PUSH(checks, *count) = check_edge(edge, &results->setup, judge);

    Allocation allocation;
    if (infer_allocation(results, &allocation) != 1)
        allocation = (Allocation){UNKNOWN, UNKNOWN, UNKNOWN};
    *ARRAY_PUSH(checks, *count) =
        check_allocation(results, LIMIT_REG_UNIT, "Register allocation unit", allocation.unit);
    *ARRAY_PUSH(checks, *count) = check_allocation(results, LIMIT_WARP_GRANULARITY,
                                                   "Warp granularity", allocation.granularity);
    sm_checks_add(results, &checks, count);
    add_absent(results, judge, &checks, count);
    familiar_limits_lead(&results->setup, &checks, count);
    return checks;
}

bool limit_check_fails(const LimitCheck *check)
{
    return check->agreement == AGREEMENT_ALLOWS_LESS && !check->known_deviation &&
           !check->is_excused;
}

void limit_check_allow_share(LimitCheck *check, const Device *device)
{
    check->is_excused = check->agreement == AGREEMENT_ALLOWS_LESS && device_is_shared(device);
    if (check->is_excused)
        check->why = phrase("under MPS or MIG a process may get only a share");
}
