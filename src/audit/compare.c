#include "audit/compare.h"

#include "base/memory.h"
#include "inspect/symbols.h"
#include "model/documented.h"

#include <string.h>

const char *const build_change_names[BUILD_CHANGE_COUNT] = {
    "regs", "stack", "shared", "block", "occupancy", "target", "code"};

/* A kernel's plain name is its key, as the symbol of a file's own kernel differs from build to
 * build. */
typedef struct {
    const char *name;
    bool is_new;
    const AuditRow *row;
} Entry;

typedef struct {
    const Entry *list;
    size_t count;
} Entries;

int64_t compare_figure(const AuditRow *row, BuildChangeKind kind)
{
    const KernelNeeds *needs = &row->needs;
    int64_t dynamic = number_max(row->kernel->dynamic_shared_bytes, 0);
    bool never_loads = row->reason && row->cell.stage <= STAGE_LOAD;
    const int64_t figures[BUILD_FIGURE_COUNT] = {
        needs->regs, needs->local_bytes,
        needs->static_shared_bytes == UNKNOWN ? UNKNOWN
                                              : number_add(needs->static_shared_bytes, dynamic),
        never_loads ? 0 : row->largest_block, row->occupancy_percent};
    return figures[kind];
}

Phrase compare_place(const BuildChange *change)
{
    return change->kind < BUILD_FIGURE_COUNT ? value_text(change->row->capability, UNIT_VERSION)
                                             : target_text(change->target);
}

static State state_of(int64_t value)
{
    return value == UNKNOWN ? (State){STATE_NONE} : state_of_value((double)value);
}

/* A waiver may name the kernel by its symbol, or plainly and without its parameters. */
static void add_change(BuildComparison *comparison, BuildChange change, const char *name)
{
    AUTO_FREE char *by_symbol =
        text_format("%s/%s", change.row->kernel->name, compare_place(&change).text);
    AUTO_FREE char *by_name =
        text_format("%.*s/%s", (int)strcspn(name, "("), name, compare_place(&change).text);
    const char *parts[] = {by_symbol, by_name};
    FOR_EACH (part, parts, COUNT_OF(parts))
        change.waived |= waivers_cover(&comparison->waivers, build_change_names[change.kind], *part,
                                       state_of(change.from), state_of(change.to));
    *ARRAY_PUSH(comparison->changes, comparison->change_count) = change;
}

/* Where one name has several builds, the worst stands for them. */
static bool is_worse_row(const AuditRow *row, const AuditRow *other)
{
    if (!other || found_has_figures(row->kernel) != found_has_figures(other->kernel))
        return !other || found_has_figures(row->kernel);
    static const BuildChangeKind order[] = {BUILD_BLOCK, BUILD_OCCUPANCY, BUILD_STACK, BUILD_REGS,
                                            BUILD_SHARED};
    FOR_EACH (kind, order, COUNT_OF(order)) {
        int64_t excess = compare_figure(row, *kind) - compare_figure(other, *kind);
        if (excess)
            return *kind >= BUILD_BLOCK ? excess < 0 : excess > 0;
    }
    return false;
}

static void compare_figures(BuildComparison *comparison, const AuditRow *const rows[2],
                            const char *name)
{
    for (BuildChangeKind kind = 0; kind < BUILD_FIGURE_COUNT; kind++) {
        int64_t from = compare_figure(rows[0], kind);
        int64_t to = compare_figure(rows[1], kind);
        bool is_worse = (kind == BUILD_BLOCK && to < from) ||
                        (comparison->strict && ((kind == BUILD_OCCUPANCY && to < from) ||
                                                (kind == BUILD_STACK && to > from)));
        if (from != to && from != UNKNOWN && to != UNKNOWN)
            add_change(comparison, (BuildChange){kind, rows[1], from, to, .is_worse = is_worse},
                       name);
    }
}

static bool compare_on_each_gpu(BuildComparison *comparison, Entries all)
{
    bool compared = false;
    for (const Entry *entry = all.list, *end = entry + all.count; entry < end;) {
        const AuditRow *rows[2] = {NULL, NULL};
        for (int64_t capability = entry->row->capability;
             entry < end && entry->row->capability == capability; entry++)
            if (is_worse_row(entry->row, rows[entry->is_new]))
                rows[entry->is_new] = entry->row;
        if (!rows[0] || !rows[1])
            continue;
        comparison->not_compared += rows[0]->kernel->trouble || rows[1]->kernel->trouble;
        if (found_has_figures(rows[0]->kernel) && found_has_figures(rows[1]->kernel)) {
            compare_figures(comparison, rows, all.list->name);
            compared = true;
        }
    }
    return compared;
}

static bool has_code(const Targets *targets, int64_t capability)
{
    return image_of(targets_choose(targets, capability)) != IMAGE_NONE;
}

static bool is_asked_for(const InspectRequest *request, int64_t capability)
{
    FOR_EACH (gpu, request->gpus, request->gpu_count)
        if (gpu->device.capability == capability)
            return true;
    return request->gpu_count == 0;
}

static const char *find_lost_gpus(BuildComparison *comparison, const InspectRequest *request,
                                  Target vanished, const Targets *left)
{
    size_t count;
    const Documented *rows = documented_all(&count);
    AUTO_FREE char *list = NULL;
    for (int64_t capability = vanished.capability;
         capability <= number_max(rows[count - 1].capability, vanished.capability); capability++)
        if (target_runs_on(vanished, capability) && !has_code(left, capability) &&
            is_asked_for(request, capability) &&
            (documented_find(capability) || capability == vanished.capability))
            text_append(&list, "%s%s", list ? ", " : "", value_text(capability, UNIT_VERSION).text);
    return list ? found_keep(&comparison->texts, "%s", list) : NULL;
}

static void compare_targets(BuildComparison *comparison, Entries all, const InspectRequest *request)
{
    Targets sides[2] = {{.count = 0}, {.count = 0}};
    const AuditRow *row = NULL;
    FOR_EACH (entry, all.list, all.count) {
        const Targets *targets = entry->row->kernel->targets;
        FOR_EACH (target, targets->list, targets->count)
            targets_add(&sides[entry->is_new], *target);
        row = entry->is_new ? entry->row : row;
    }
    /* A log does not show PTX, and some show no target. */
    bool shows_ptx = row->kernel->origin >= ORIGIN_UNLINKED;
    FOR_EACH (target, sides[0].list, sides[1].count ? sides[0].count : 0) {
        if (targets_have(&sides[1], *target) || (target->is_ptx && !shows_ptx))
            continue;
        const char *lost = find_lost_gpus(comparison, request, *target, &sides[1]);
        add_change(comparison,
                   (BuildChange){lost ? BUILD_CODE : BUILD_TARGET, row, UNKNOWN, UNKNOWN, *target,
                                 lost, lost != NULL},
                   all.list->name);
    }
}

static void compare_kernel(BuildComparison *comparison, Entries all, const InspectRequest *request)
{
    size_t new_count = 0;
    FOR_EACH (entry, all.list, all.count)
        new_count += entry->is_new;
    comparison->removed += new_count == 0;
    comparison->added += new_count == all.count;
    if (new_count == 0 || new_count == all.count)
        return;
    comparison->compared += compare_on_each_gpu(comparison, all);
    compare_targets(comparison, all, request);
}

static int by_name_and_gpu(const void *a, const void *b)
{
    const Entry *first = a;
    const Entry *second = b;
    return first->name != second->name ? strcmp(first->name, second->name)
                                       : (int)(first->row->capability - second->row->capability);
}

void compare_builds(BuildComparison *comparison, const Audit *before, const Audit *after)
{
    AUTO_FREE Entry *entries = memory_zeroed(before->row_count + after->row_count, sizeof *entries);
    Entry *end = entries;
    for (int side = 0; side < 2; side++) {
        const Audit *audit = side ? after : before;
        FOR_EACH (row, audit->rows, audit->row_count) {
            AUTO_FREE char *name = symbols_demangle(row->kernel->name);
            if (row->kernel->trouble && text_equal(name, UNNAMED))
                comparison->not_compared++;
            else
                *end++ = (Entry){found_keep(&comparison->texts, "%s", name), side, row};
        }
    }
    qsort(entries, (size_t)(end - entries), sizeof *entries, by_name_and_gpu);
    for (Entries all = {entries}; all.list < end; all = (Entries){all.list + all.count}) {
        while (all.list + all.count < end && all.list[all.count].name == all.list->name)
            all.count++;
        compare_kernel(comparison, all, &after->request);
    }
}

bool compare_load_waivers(BuildComparison *comparison, const char *path, Error *error)
{
    return waivers_load_kinds(path, &(TextList){(char **)build_change_names, BUILD_CHANGE_COUNT},
                              &comparison->waivers, error);
}

void compare_release(BuildComparison *comparison)
{
    waivers_release(&comparison->waivers);
    found_release(&comparison->texts);
    free(comparison->changes);
}
