#include "diff/fleet.h"

#include "base/memory.h"
#include "diff/compare_setups.h"
#include "results/store.h"

enum {
    CANDIDATE_LIMIT = 16
};

/* A behaviour that may turn out to be the commonest. */
typedef struct {
    Results results;
    const char *path;
    size_t votes;
} Candidate;

typedef struct {
    Candidate candidates[CANDIDATE_LIMIT];
    size_t count;
} Ballot;

/* The SM count is no part of it, or a GPU that has lost some would have nothing to differ from. */
static Phrase kind_name(const Setup *setup)
{
    Phrase name = phrase("%s", setup->device.name);
    if (!*name.text)
        name = phrase("compute capability %s",
                      value_text(setup->device.capability, UNIT_VERSION).text);
    return setup->predicted ? phrase("%s (predicted)", name.text) : name;
}

static size_t kind_of(const Fleet *fleet, const Setup *setup)
{
    Phrase name = kind_name(setup);
    size_t kind = 0;
    while (kind < fleet->kind_count && !text_equal(fleet->kinds[kind].name.text, name.text))
        kind++;
    return kind;
}

/* Costs have no part in it: they are compared with their median. */
static bool behave_alike(const Results *a, const Results *b)
{
    Diff diff = diff_results(a, b);
    bool alike = !diff.compared_nothing;
    FOR_EACH (change, diff.changes, diff.change_count)
        alike =
            alike && change->kind != CHANGE_ADDED &&
            (quantity_is_cost(change->quantity) || change_conclusion(change, true) == VERDICT_PASS);
    diff_release(&diff);
    return alike;
}

/* Takes the results over. With the ballot full, the weakest candidate gives up its place and its
 * votes, which cannot unseat a behaviour that many share. */
static void vote(Ballot *ballot, Results *results, const char *path)
{
    Candidate *weakest = ballot->candidates;
    for (Candidate *candidate = weakest; candidate < ballot->candidates + ballot->count;
         candidate++) {
        if (behave_alike(&candidate->results, results)) {
            /* A thinned plane would leave the others' cells nothing to be compared with. */
            bool is_fuller =
                results_tally(results).values > results_tally(&candidate->results).values;
            results_release(is_fuller ? &candidate->results : results);
            *candidate = is_fuller ? (Candidate){*results, path, candidate->votes} : *candidate;
            candidate->votes++;
            return;
        }
        weakest = candidate->votes < weakest->votes ? candidate : weakest;
    }
    Candidate *place =
        ballot->count < CANDIDATE_LIMIT ? &ballot->candidates[ballot->count++] : weakest;
    results_release(&place->results);
    *place = (Candidate){*results, path, place->votes + 1};
}

/* A GPU cannot grow, so the best equipped is the healthy one, however rare. A tie goes to the
 * device on which more works. */
static bool outranks(const Candidate *a, const Candidate *b)
{
    int sms = setup_compare_sms(&b->results.setup, &a->results.setup);
    int memory = setup_compare_memory(&b->results.setup, &a->results.setup);
    if (sms || memory)
        return (sms ? sms : memory) > 0;
    if (a->results.complete != b->results.complete)
        return a->results.complete;
    if (a->votes != b->votes)
        return a->votes > b->votes;
    return results_tally(&a->results).working > results_tally(&b->results).working;
}

static void elect(Ballot *ballot, GpuKind *kind)
{
    Candidate *winner = ballot->candidates;
    for (Candidate *candidate = winner; candidate < ballot->candidates + ballot->count; candidate++)
        winner = outranks(candidate, winner) ? candidate : winner;
    kind->reference = winner->results;
    kind->reference_path = winner->path;
    kind->sweeps = results_first(&kind->reference, PART_SWEEP);
    kind->sweep_count = results_count(&kind->reference, PART_SWEEP);
    FOR_EACH (candidate, ballot->candidates, ballot->count)
        if (candidate != winner)
            results_release(&candidate->results);

    kind->composites = memory_zeroed(kind->sweep_count, sizeof(Composite));
    for (size_t i = 0; i < kind->sweep_count; i++) {
        size_t size = sweep_size(&kind->sweeps[i]) + 1;
        kind->composites[i] =
            (Composite){memory_zeroed(size, sizeof(int32_t)), memory_zeroed(size, sizeof(int32_t))};
    }
}

static bool choose_references(const TextList *paths, Fleet *fleet, Error *error)
{
    AUTO_FREE Ballot *ballots = NULL;
    size_t ballot_count = 0;
    Results results;
    for (size_t i = 0; i < paths->count && results_load(paths->list[i], &results, error); i++) {
        size_t kind = kind_of(fleet, &results.setup);
        if (kind >= ballot_count) {
            ARRAY_PUSH(fleet->kinds, fleet->kind_count)->name = kind_name(&results.setup);
            ARRAY_PUSH(ballots, ballot_count)->count = 0;
        }
        fleet->kinds[kind].device_count++;
        census_add(&fleet->census, &results.setup);
        typical_add(&fleet->kinds[kind].costs, &results);
        vote(&ballots[kind], &results, paths->list[i]);
    }
    for (size_t i = 0; i < ballot_count; i++) {
        GpuKind *kind = &fleet->kinds[i];
        elect(&ballots[i], kind);
        typical_conclude(&kind->costs);
        kind->most_on_a_host = census_most(&fleet->census, kind->reference.setup.device.name);
    }
    return error->kind == ERROR_NONE;
}

/* Marks only where each run starts and ends; finish_composites() sums the marks up. */
static void add_to_composites(GpuKind *kind, const Results *results)
{
    for (size_t i = 0; i < kind->sweep_count; i++) {
        const Sweep *sweep = results_find(results, PART_SWEEP, &kind->sweeps[i].label);
        if (!sweep || !part_comparable(sweep, &kind->sweeps[i]))
            continue;
        const Composite *composite = &kind->composites[i];
        for (Span span = {0}; part_next_span(sweep, &span);) {
            int32_t tried = span.cell.outcome != OUTCOME_SKIPPED;
            int32_t works = cell_works(span.cell);
            composite->tried[span.first] += tried;
            composite->tried[span.first + span.count] -= tried;
            composite->works[span.first] += works;
            composite->works[span.first + span.count] -= works;
        }
    }
}

static void finish_composites(GpuKind *kind)
{
    for (size_t i = 0; i < kind->sweep_count; i++) {
        const Composite *composite = &kind->composites[i];
        for (size_t cell = 1; cell < sweep_size(&kind->sweeps[i]); cell++) {
            composite->tried[cell] += composite->tried[cell - 1];
            composite->works[cell] += composite->works[cell - 1];
        }
    }
}

bool fleet_compare(const TextList *paths, double tolerance_percent, Fleet *fleet,
                   FleetVisitor *visit, void *context, Error *error)
{
    *fleet = (Fleet){0};
    if (!choose_references(paths, fleet, error))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        Results results;
        if (!results_load(paths->list[i], &results, error))
            return false;
        size_t index = kind_of(fleet, &results.setup);
        if (index < fleet->kind_count) {
            GpuKind *kind = &fleet->kinds[index];
            add_to_composites(kind, &results);
            typical_apply(&kind->costs, &kind->reference, &results.setup);
            Diff diff = diff_within(&kind->reference, &results, tolerance_percent);
            diff_note_gpu_count(
                &diff, kind->most_on_a_host,
                census_count(&fleet->census, results.setup.host, results.setup.device.name));
            visit(context, kind, paths->list[i], diff);
        }
        results_release(&results);
        if (index == fleet->kind_count)
            return FAIL_INPUT(error, "%s changed while it was being read", paths->list[i]);
    }
    for (size_t i = 0; i < fleet->kind_count; i++)
        finish_composites(&fleet->kinds[i]);
    return true;
}

void fleet_release(Fleet *fleet)
{
    FOR_EACH (kind, fleet->kinds, fleet->kind_count) {
        for (size_t i = 0; i < kind->sweep_count; i++) {
            free(kind->composites[i].tried);
            free(kind->composites[i].works);
        }
        free(kind->composites);
        results_release(&kind->reference);
        typical_release(&kind->costs);
    }
    free(fleet->kinds);
    census_release(&fleet->census);
}

const GpuKind *fleet_kind(const Fleet *fleet, const Setup *setup)
{
    size_t kind = kind_of(fleet, setup);
    return kind < fleet->kind_count ? &fleet->kinds[kind] : NULL;
}
