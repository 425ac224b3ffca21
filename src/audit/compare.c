#include "audit/compare.h"

#include "model/documented.h"

const char *const build_change_names[BUILD_CHANGE_COUNT] = {
    "regs", "stack", "shared", "block", "occupancy", "target", "code", "gap", KERNEL_KIND};

const char *const build_figure_labels[BUILD_FIGURE_COUNT] = {"regs", "stack", "shared",
                                                             "largest block", "occupancy %"};

int64_t compare_figure(const AuditRow *row, BuildChangeKind kind)
{
    const KernelNeeds *needs = &row->needs;
    int64_t dynamic = number_max(row->kernel->dynamic_shared_bytes, 0);
    bool never_loads =
        row->reason && (row->cell.stage == STAGE_COMPILE || row->cell.stage == STAGE_LOAD);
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

static Phrase change_text(const BuildChange *change)
{
    Phrase place = compare_place(change);
    if (change->kind == BUILD_TARGET)
        return phrase("%s vanished; every GPU still has code", place.text);
    if (change->kind == BUILD_GAP)
        return phrase("there is no kernel image for %s, though the baseline lacked none",
                      place.text);
    if (change->kind == BUILD_CODE)
        return phrase("%s vanished, which leaves no kernel image for %s", place.text,
                      change->lost_gpus);
    return phrase("the %s %s from %ld to %ld", build_figure_labels[change->kind],
                  change->to < change->from ? "fell" : "rose", change->from, change->to);
}

static void add_change(BuildComparison *comparison, BuildChange change, BuildRows kernel)
{
    const char *symbol = change.row->kernel->name;
    bool is_figure = build_change_is_figure(change.kind);
    bool is_of_gpu = change.target.capability == UNKNOWN;
    AUTO_FREE char *id = text_format("%s/%s", symbol, compare_place(&change).text);
    Phrase text = change_text(&change);
    const char *harmless_heading = is_figure ? NULL : "Targets";
    change.stem = kernel.list->stem;
    change.check = checks_add(
        comparison->checks,
        (Check){build_change_names[change.kind], id, text.text,
                is_of_gpu ? audit_model_of(change.row, comparison->checks) : NULL,
                change.is_worse ? VERDICT_FAIL : VERDICT_PASS, .symbol = symbol,
                .heading = change.is_worse ? "Worse" : harmless_heading, .has_figures = is_figure,
                .from = (double)change.from, .to = (double)change.to});
    *ARRAY_PUSH(comparison->changes, comparison->change_count) = change;
}

static void add_uncompared(BuildComparison *comparison, const AuditRow *row, const char *why)
{
    audit_add_check(comparison->after, row,
                    (Check){.text = why, .heading = "Could not be compared"}, comparison->checks);
    comparison->not_compared++;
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
            return *kind == BUILD_BLOCK || *kind == BUILD_OCCUPANCY ? excess < 0 : excess > 0;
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
                            BuildRows kernel)
{
    bool is_hidden = hides_block(rows[0], rows[1]) || hides_block(rows[1], rows[0]);
    if (is_hidden)
        add_uncompared(comparison, rows[1], "a log does not show the block that it declares");
    for (BuildChangeKind kind = 0; kind < BUILD_FIGURE_COUNT; kind++) {
        if (is_hidden && (kind == BUILD_BLOCK || kind == BUILD_OCCUPANCY))
            continue;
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
static bool had_native_code(BuildRows all, int64_t capability)
{
    FOR_EACH (entry, all.list, all.count) {
        const Targets *targets = entry->row->kernel->targets;
        if (entry->is_new || !targets)
            continue;
        FOR_EACH (target, targets->list, targets->count)
            if (!target->is_ptx && target->capability == capability)
                return true;
    }
    return false;
}

static bool compare_on_each_gpu(BuildComparison *comparison, BuildRows all)
{
    bool compared = false;
    for (BuildRows rest = all; rest.count;) {
        BuildRows on_gpu = pairing_take_gpu(&rest);
        const AuditRow *rows[2] = {NULL, NULL};
        FOR_EACH (entry, on_gpu.list, on_gpu.count)
            if (is_worse_row(entry->row, rows[entry->is_new]))
                rows[entry->is_new] = entry->row;
        if (!rows[0] && rows[1] && had_native_code(all, rows[1]->capability))
            add_uncompared(comparison, rows[1], "the baseline was saved for other GPUs");
        if (!rows[0] || !rows[1])
            continue;
        if (rows[0]->kernel->unjudged_reason || rows[1]->kernel->unjudged_reason)
            add_uncompared(comparison, rows[1], "one build gives no final figures for it");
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
    AUTO_FREE char *list = NULL;
    for (int64_t capability = vanished.capability;
         capability <=
         number_max(documented_gpus[documented_count - 1].capability, vanished.capability);
         capability++)
        if (target_runs_on(vanished, capability) && !targets_serve(left, capability) &&
            is_asked_for(&comparison->after->request, capability) &&
            (documented_find(capability) || capability == vanished.capability))
            text_append(&list, "%s%s", list ? ", " : "", value_text(capability, UNIT_VERSION).text);
    return list ? found_keep(&comparison->texts, "%s", list) : NULL;
}

static void compare_targets(BuildComparison *comparison, BuildRows all)
{
    Targets sides[2] = {{.count = 0}, {.count = 0}};
    const AuditRow *row = all.list->row;
    FOR_EACH (entry, all.list, all.count) {
        const Targets *targets = entry->row->kernel->targets;
        if (!targets)
            continue;
        FOR_EACH (target, targets->list, targets->count)
            targets_add(&sides[entry->is_new], *target);
        row = entry->is_new ? entry->row : row;
    }
    /* A log does not show PTX, and some show no target. */
    bool shows_ptx = !origin_is_log(row->kernel->origin);
    if (sides[1].count == 0)
        return;
    FOR_EACH (target, sides[0].list, sides[0].count) {
        if (targets_have(&sides[1], *target) || (target->is_ptx && !shows_ptx))
            continue;
        const char *lost = find_lost_gpus(comparison, *target, &sides[1]);
        add_change(comparison,
                   (BuildChange){lost ? BUILD_CODE : BUILD_TARGET, row, UNKNOWN, UNKNOWN, *target,
                                 lost, lost != NULL},
                   all);
    }
}

static bool lacks_code(const AuditRow *row)
{
    return row->kernel->load_error.error == CODE_NO_KERNEL_IMAGE;
}

/* Whether a change since `first` tells of the row's failure, so that its waiver must be enough. */
static bool is_told(const BuildComparison *comparison, size_t first, const AuditRow *row)
{
    FOR_EACH (change, comparison->changes + first, comparison->change_count - first)
        if (lacks_code(row) ? change->kind == BUILD_CODE
                            : change->kind == BUILD_BLOCK && change->is_worse &&
                                  change->row == row && row->cell.cause == row->limiter)
            return true;
    return false;
}

/* What each new row on one GPU comes to by itself. A failure that the baseline had too is a note.
 */
static void judge_alone(BuildComparison *comparison, BuildRows on_gpu, size_t first_change)
{
    size_t old_failures[2] = {0, 0}; /* of rows with code, and without */
    FOR_EACH (entry, on_gpu.list, on_gpu.count)
        old_failures[lacks_code(entry->row)] += !entry->is_new && entry->row->reason;
    FOR_EACH (entry, on_gpu.list, on_gpu.count) {
        const AuditRow *row = entry->row;
        if (!entry->is_new || (row->reason && is_told(comparison, first_change, row)))
            continue;
        BuildChange change = {
            BUILD_GAP, row, UNKNOWN, UNKNOWN, NO_TARGET, .is_worse = true, .stem = entry->stem};
        if (!row->reason) {
            audit_add_check(comparison->after, row, (Check){0}, comparison->checks);
        } else if (old_failures[lacks_code(row)] > 0) {
            old_failures[lacks_code(row)]--;
            Check note = {.heading = "Cannot launch, as in the baseline", .is_note = true};
            audit_add_check(comparison->after, row, note, comparison->checks);
        } else if (lacks_code(row)) {
            add_change(comparison, change, on_gpu);
        } else {
            change.kind = BUILD_FAILURE;
            change.check = audit_add_check(comparison->after, row, (Check){0}, comparison->checks);
            *ARRAY_PUSH(comparison->changes, comparison->change_count) = change;
        }
    }
}

static void compare_kernel(void *context, BuildRows all)
{
    BuildComparison *comparison = context;
    size_t first_change = comparison->change_count;
    size_t new_count = 0;
    const AuditRow *unread = NULL;
    FOR_EACH (entry, all.list, all.count) {
        unread = kernel_is_unread_file(entry->row->kernel) ? entry->row : unread;
        new_count += entry->is_new;
    }
    if (unread) {
        add_uncompared(comparison, unread, "it could not be read");
    } else if (new_count == 0 || new_count == all.count) {
        TextList *names = new_count ? &comparison->added : &comparison->removed;
        TEXT_LIST_ADD(names, text_copy(all.list->row->kernel->name));
    } else {
        comparison->compared += compare_on_each_gpu(comparison, all);
        compare_targets(comparison, all);
    }
    for (BuildRows rest = all; rest.count;)
        judge_alone(comparison, pairing_take_gpu(&rest), first_change);
}

void compare_builds(BuildComparison *comparison, const Audit *before, const Audit *after)
{
    comparison->after = after;
    audit_check_files(after, comparison->checks);
    pairing_visit(before, after, &comparison->texts, compare_kernel, comparison);
    size_t count = comparison->compared;
    Phrase compared =
        phrase("%zu kernel%s compared, with %zu change%s; %zu new, %zu gone", count,
               text_plural(count), comparison->change_count, text_plural(comparison->change_count),
               comparison->added.count, comparison->removed.count);
    comparison->summary = phrase("%s.", compared.text);
    checks_add(
        comparison->checks,
        (Check){
            "baseline", "all",
            count ? compared.text
                  : "nothing was compared, as the builds have no kernel with code for the same GPU",
            .verdict = count ? VERDICT_PASS : VERDICT_INCOMPLETE, .title = "The baseline",
            .is_firm = true});
}

void compare_release(BuildComparison *comparison)
{
    found_release(&comparison->texts);
    text_list_release(&comparison->added);
    text_list_release(&comparison->removed);
    free(comparison->changes);
}
