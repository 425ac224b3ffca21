#include "diff/fleet.h"

#include "base/memory.h"
#include "diff/election.h"
#include "results/store.h"

#include <string.h>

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

static void elect(Election *election, GpuKind *kind)
{
    kind->reference_path = election_conclude(election, &kind->reference);
    kind->sweeps = results_first(&kind->reference, PART_SWEEP);
    kind->sweep_count = results_count(&kind->reference, PART_SWEEP);
    kind->composites = memory_zeroed(kind->sweep_count, sizeof(Composite));
    for (size_t i = 0; i < kind->sweep_count; i++) {
        size_t size = sweep_size(&kind->sweeps[i]) + 1;
        kind->composites[i] =
            (Composite){memory_zeroed(size, sizeof(int32_t)), memory_zeroed(size, sizeof(int32_t))};
    }
}

static bool choose_references(const TextList *paths, Fleet *fleet, Error *error)
{
    AUTO_FREE Election *elections = NULL;
    size_t election_count = 0;
    Results results;
    for (size_t i = 0; i < paths->count && results_load(paths->list[i], &results, error); i++) {
        size_t kind = kind_of(fleet, &results.setup);
        if (kind >= election_count) {
            ARRAY_PUSH(fleet->kinds, fleet->kind_count)->name = kind_name(&results.setup);
            (void)ARRAY_PUSH(elections, election_count);
        }
        fleet->kinds[kind].device_count++;
        inventory_add(&fleet->inventory, &results.setup);
        typical_add(&fleet->kinds[kind].costs, &results);
        election_vote(&elections[kind], &results, paths->list[i]);
        results_release(&results);
    }
    for (size_t i = 0; i < election_count; i++) {
        GpuKind *kind = &fleet->kinds[i];
        elect(&elections[i], kind);
        typical_conclude(&kind->costs);
        FOR_EACH (host, fleet->inventory.hosts, fleet->inventory.host_count)
            kind->most_on_a_host = number_max(
                kind->most_on_a_host, host_gpu_count(*host, kind->reference.setup.device.name));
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

/* The parts of the reference that a run has too. They stay the reference's. */
static Results shared_parts(const Results *reference, const Results *results)
{
    Results view = {reference->setup, .complete = true};
    FOR_EACH (part, reference->parts, reference->part_count)
        if (results_find(results, part->kind, &part->label))
            *ARRAY_PUSH(view.parts, view.part_count) = *part;
    return view;
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool fleet_compare(TextList *paths, Fleet *fleet, FleetVisitor *visit, void *context, Error *error)
{
    *fleet = (Fleet){0};
    /* So that no tie depends on the order in which they were given. */
    qsort(paths->list, paths->count, sizeof *paths->list, by_name);
    if (!choose_references(paths, fleet, error))
        return false;
    FOR_EACH (path, paths->list, paths->count) {
        Results results;
        if (!results_load(*path, &results, error))
            return false;
        GpuKind *kind = (GpuKind *)fleet_kind(fleet, &results.setup);
        if (kind) {
            add_to_composites(kind, &results);
            typical_apply(&kind->costs, &kind->reference, &results.setup);
            Results usual = shared_parts(&kind->reference, &results);
            visit(context, kind, *path, &usual, &results);
            free(usual.parts);
        }
        results_release(&results);
        if (!kind)
            return FAIL_INPUT(error, "%s changed while it was being read", *path);
    }
    FOR_EACH (kind, fleet->kinds, fleet->kind_count)
        finish_composites(kind);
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
    inventory_release(&fleet->inventory);
}

const GpuKind *fleet_kind(const Fleet *fleet, const Setup *setup)
{
    size_t kind = kind_of(fleet, setup);
    return kind < fleet->kind_count ? &fleet->kinds[kind] : NULL;
}
