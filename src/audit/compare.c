#include "audit/compare.h"

#include "audit/pairing.h"
#include "base/memory.h"
#include "launch/codes.h"
#include "model/documented.h"

#include <string.h>

const char *const build_change_names[BUILD_CHANGE_COUNT] = {
    "regs", "stack", "shared", "block", "occupancy", "target", "code", "gap"};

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
    return change->target.capability == UNKNOWN ? value_text(change->row->capability, UNIT_VERSION)
                                                : target_text(change->target);
}

static State state_of(int64_t value)
{
    return value == UNKNOWN ? (State){STATE_NONE} : state_of_value((double)value);
}

/* A waiver may name the kernel by its symbol, or plainly: with or without template arguments. */
static void add_change(BuildComparison *comparison, BuildChange change, Entries kernel)
{
    change.stem = kernel.list->stem;
    AUTO_FREE char *bare = text_format("%.*s", (int)strcspn(change.stem, "<"), change.stem);
    const char *names[] = {change.row->kernel->name, change.stem, bare};
    FOR_EACH (name, names, COUNT_OF(names)) {
        AUTO_FREE char *part = text_format("%s/%s", *name, compare_place(&change).text);
        change.waived |= waivers_cover(&comparison->waivers, build_change_names[change.kind], part,
                                       state_of(change.from), state_of(change.to));
    }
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

/* A log does not show the block that a kernel declares, and on which the rest then depends. */
static bool hides_block(const AuditRow *row, const AuditRow *other)
{
    return row->needs.launch_bounds == UNKNOWN && compare_figure(row, BUILD_BLOCK) > 0 &&
           compare_figure(other, BUILD_BLOCK) > 0 &&
           (other->needs.launch_bounds > 0 || shape_is_given(other->needs.required_block));
}

static void compare_figures(BuildComparison *comparison, const AuditRow *const rows[2],
                            Entries kernel)
{
    bool is_hidden = hides_block(rows[0], rows[1]) || hides_block(rows[1], rows[0]);
    comparison->not_compared += is_hidden;
    for (BuildChangeKind kind = 0; kind < (is_hidden ? BUILD_BLOCK : BUILD_FIGURE_COUNT); kind++) {
        int64_t from = compare_figure(rows[0], kind);
        int64_t to = compare_figure(rows[1], kind);
        bool is_worse = (kind == BUILD_BLOCK && to < from) ||
                        (comparison->strict && ((kind == BUILD_OCCUPANCY && to < from) ||
                                                (kind == BUILD_STACK && to > from)));
        if (from != to && from != UNKNOWN && to != UNKNOWN)
            add_change(comparison,
                       (BuildChange){kind, rows[1], from, to, NO_TARGET, .is_worse = is_worse},
                       kernel);
    }
}

/* An audit that was saved for other GPUs has no row for that code. */
static bool had_native_code(Entries all, int64_t capability)
{
    FOR_EACH (entry, all.list, all.count) {
        const Targets *targets = entry->row->kernel->targets;
        FOR_EACH (target, targets->list, entry->is_new ? 0 : targets->count)
            if (!target->is_ptx && target->capability == capability)
                return true;
    }
    return false;
}

static bool compare_on_each_gpu(BuildComparison *comparison, Entries all)
{
    bool compared = false;
    for (Entries rest = all; rest.count;) {
        Entries on_gpu = pairing_take_gpu(&rest);
        const AuditRow *rows[2] = {NULL, NULL};
        FOR_EACH (entry, on_gpu.list, on_gpu.count)
            if (is_worse_row(entry->row, rows[entry->is_new]))
                rows[entry->is_new] = entry->row;
        if (!rows[0] && rows[1])
            comparison->not_compared += had_native_code(all, rows[1]->capability);
        if (!rows[0] || !rows[1])
            continue;
        comparison->not_compared +=
            rows[0]->kernel->unjudged_reason || rows[1]->kernel->unjudged_reason;
        if (found_has_figures(rows[0]->kernel) && found_has_figures(rows[1]->kernel)) {
            compare_figures(comparison, rows, all);
            compared = true;
        }
    }
    return compared;
}

static bool is_asked_for(const InspectRequest *request, int64_t capability)
{
    FOR_EACH (gpu, request->gpus, request->gpu_count)
        if (gpu->device.capability == capability)
            return true;
    return request->gpu_count == 0;
}

static const char *find_lost_gpus(BuildComparison *comparison, Target vanished, const Targets *left)
{
    size_t count;
    const Documented *rows = documented_all(&count);
    AUTO_FREE char *list = NULL;
    for (int64_t capability = vanished.capability;
         capability <= number_max(rows[count - 1].capability, vanished.capability); capability++)
        if (target_runs_on(vanished, capability) && !targets_serve(left, capability) &&
            is_asked_for(comparison->request, capability) &&
            (documented_find(capability) || capability == vanished.capability))
            text_append(&list, "%s%s", list ? ", " : "", value_text(capability, UNIT_VERSION).text);
    return list ? found_keep(&comparison->texts, "%s", list) : NULL;
}

static void compare_targets(BuildComparison *comparison, Entries all)
{
    Targets sides[2] = {{.count = 0}, {.count = 0}};
    const AuditRow *row = all.list->row;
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
        const char *lost = find_lost_gpus(comparison, *target, &sides[1]);
        add_change(comparison,
                   (BuildChange){lost ? BUILD_CODE : BUILD_TARGET, row, UNKNOWN, UNKNOWN, *target,
                                 lost, lost != NULL},
                   all);
    }
}

/* For a GPU that was asked about: what no vanished target accounts for, as in a new kernel. */
static void find_gaps(BuildComparison *comparison, Entries all)
{
    for (Entries rest = all; rest.count;) {
        Entries on_gpu = pairing_take_gpu(&rest);
        const AuditRow *lacking[2] = {NULL, NULL};
        FOR_EACH (entry, on_gpu.list, on_gpu.count)
            if (entry->row->kernel->load_error.error == CODE_NO_KERNEL_IMAGE)
                lacking[entry->is_new] = entry->row;
        if (lacking[1] && !lacking[0])
            add_change(
                comparison,
                (BuildChange){BUILD_GAP, lacking[1], UNKNOWN, UNKNOWN, NO_TARGET, .is_worse = true},
                all);
    }
}

static void compare_kernel(void *context, Entries all)
{
    BuildComparison *comparison = context;
    size_t first_change = comparison->change_count;
    size_t new_count = 0;
    FOR_EACH (entry, all.list, all.count) {
        if (entry->row->kernel->unjudged_reason && text_equal(entry->name, UNNAMED)) {
            comparison->not_compared++;
            return;
        }
        new_count += entry->is_new;
    }
    if (new_count == 0 || new_count == all.count) {
        TextList *names = new_count ? &comparison->added : &comparison->removed;
        TEXT_LIST_ADD(names, text_copy(all.list->row->kernel->name));
    } else {
        comparison->compared += compare_on_each_gpu(comparison, all);
        compare_targets(comparison, all);
    }
    for (size_t i = first_change; i < comparison->change_count; i++)
        if (comparison->changes[i].kind == BUILD_CODE)
            return;
    find_gaps(comparison, all);
}

void compare_builds(BuildComparison *comparison, const Audit *before, const Audit *after)
{
    comparison->request = &after->request;
    pairing_visit(before, after, &comparison->texts, compare_kernel, comparison);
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
    text_list_release(&comparison->added);
    text_list_release(&comparison->removed);
    free(comparison->changes);
}
