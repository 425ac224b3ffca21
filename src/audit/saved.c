#include "audit/saved.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "inspect/symbols.h"
#include "launch/flags.h"

enum {
    SAVED_LIMIT_BYTES = 1 << 29,
    HEAD_BYTES = 4096
};

/* As flags, less those that have a column of their own. */
static char *declarations_of(const AuditRow *row)
{
    Launch declared = launch_smallest();
    Launch base = declared;
    declared.kernel = row->needs;
    base.kernel.regs = row->needs.regs;
    base.kernel.static_shared_bytes = row->needs.static_shared_bytes;
    base.kernel.param_bytes = row->needs.param_bytes;
    base.kernel.local_bytes = row->needs.local_bytes;
    base.kernel.launch_bounds = row->needs.launch_bounds;
    return flags_difference(&base, &declared);
}

/* These are the columns of CSV too, so a new one goes last. */
json_t *saved_row(const AuditRow *row)
{
    const FoundKernel *kernel = row->kernel;
    AUTO_FREE char *file = escape_copy(kernel->file);
    AUTO_FREE char *name = symbols_demangle(kernel->name);
    AUTO_FREE char *targets = kernel->targets ? targets_text(kernel->targets) : text_copy("");
    AUTO_FREE char *declarations = declarations_of(row);
    const JsonField fields[] = {
        {"file", json_text(file)},
        {"kernel", json_text(name)},
        {"symbol", json_text(kernel->name)},
        {"target",
         json_text_or_null(kernel->image == IMAGE_NONE ? "" : target_text(kernel->target).text)},
        {"model", json_text_or_null(row->capability == UNKNOWN
                                        ? ""
                                        : value_text(row->capability, UNIT_VERSION).text)},
        {"regs", json_number_or_null(row->needs.regs)},
        {"static_shared_bytes", json_number_or_null(row->needs.static_shared_bytes)},
        {"param_bytes", json_number_or_null(row->needs.param_bytes)},
        {"local_bytes", json_number_or_null(row->needs.local_bytes)},
        {"launch_bounds", json_number_or_null(row->needs.launch_bounds)},
        {"largest_block", json_number_or_null(row->largest_block)},
        {"limited_by", json_text_or_null(cause_names[row->limiter])},
        {"regs_to_cliff", json_number_or_null(row->regs_to_cliff)},
        {"block_after_cliff", json_number_or_null(row->after_cliff)},
        {"outcome", json_text(outcome_names[row->cell.outcome])},
        {"cause", json_text_or_null(cause_names[row->cell.cause])},
        {"source", json_text("predicted")},
        {"caveat", json_text_or_null(row->caveat ? row->caveat : "")},
        {"declarations", json_text_or_null(declarations)},
        {"reason", json_text_or_null(row->reason ? row->reason : "")},
        {"not_checked", unchecked_to_json(&row->unchecked)},
        {"code", json_text(image_names[kernel->image])},
        {"targets", json_text_or_null(targets)},
        {"dynamic_shared_bytes", json_number_or_null(kernel->dynamic_shared_bytes)},
        {"occupancy", json_number_or_null(row->occupancy_percent)},
    };
    return json_of_fields(fields, COUNT_OF(fields));
}

bool saved_is_audit(const char *path)
{
    char head[HEAD_BYTES] = "";
    FILE *file = file_is_special(path) ? NULL : fopen(path, "re");
    if (!file)
        return false;
    View start = view_past_mark((View){head, fread(head, 1, sizeof head - 1, file)});
    fclose(file);
    return view_starts_with(start, "{") &&
           (strstr(head, "\"kernels\"") || text_ends_with(path, ".json"));
}

static bool read_needs(json_t *row, FoundKernel *kernel, Error *error)
{
    Launch declared;
    if (!flags_parse(json_text_at(row, "declarations"), &declared, error))
        return false;
    kernel->needs = declared.kernel;
    const struct {
        const char *key;
        int64_t *value;
    } columns[] = {{"regs", &kernel->needs.regs},
                   {"static_shared_bytes", &kernel->needs.static_shared_bytes},
                   {"param_bytes", &kernel->needs.param_bytes},
                   {"local_bytes", &kernel->needs.local_bytes},
                   {"launch_bounds", &kernel->needs.launch_bounds},
                   {"dynamic_shared_bytes", &kernel->dynamic_shared_bytes}};
    FOR_EACH (column, columns, COUNT_OF(columns))
        if (!json_read_number(row, column->key, 0, INT64_MAX, column->value, error))
            return false;
    kernel->known = kernel->needs.launch_bounds == UNKNOWN ? 0 : KERNEL_FIELDS;
    return true;
}

typedef struct {
    const char *path;
    const InspectRequest *request;
    bool asks_the_same; /* so every recorded failure stands */
    bool hides_needs;   /* its flags replaced figures of the kernels' own */
    json_t *served;     /* the set of kernels and GPUs that have a row */
    FoundKernels *kernels;
} SavedAudit;

static Cause cause_at(json_t *row)
{
    return (Cause)number_max(text_find(cause_names, CAUSE_COUNT, json_text_at(row, "cause")),
                             CAUSE_NONE);
}

static bool is_for(json_t *row, const Setup *gpu)
{
    return text_equal(json_text_at(row, "model"),
                      value_text(gpu->device.capability, UNIT_VERSION).text);
}

/* Its figures cannot bring back a failed build, missing code or a file that was not read. */
static void keep_verdict(const SavedAudit *saved, json_t *row, bool has_figures, bool is_same_gpu,
                         FoundKernel *kernel)
{
    Cause cause = cause_at(row);
    bool is_of_code = !has_figures || cause == CAUSE_UNEXPLAINED ||
                      cause == CAUSE_NO_KERNEL_IMAGE || cause == CAUSE_TENSOR_MEMORY;
    if (cause && (is_of_code || (saved->asks_the_same && is_same_gpu)))
        kernel->load_error =
            (LoadError){cause, cause == CAUSE_NO_KERNEL_IMAGE ? CODE_NO_KERNEL_IMAGE : 0,
                        found_keep(saved->kernels, "%s", json_text_at(row, "reason")), ""};
    if (text_equal(json_text_at(row, "outcome"), outcome_names[OUTCOME_SKIPPED]))
        kernel->unjudged_reason = found_keep(saved->kernels, "%s", json_text_at(row, "caveat"));
    else if (saved->hides_needs)
        kernel->unjudged_reason = "the audit was saved with flags that replace its own figures";
    else if (!has_figures && kernel->image != IMAGE_NONE)
        kernel->unjudged_reason = "the saved audit has no figures for it";
}

static char *served_key(json_t *row, const Setup *gpu)
{
    return text_format("%p %s %s %s", (const void *)gpu, json_text_at(row, "targets"),
                       json_text_at(row, "symbol"), json_text_at(row, "file"));
}

static bool read_kernel(const SavedAudit *saved, json_t *row, FoundKernel *kernel, Error *error)
{
    char *symbol;
    if (!json_read(row, error, "{ss}", "symbol", &symbol))
        return false;
    *kernel = found_blank(symbol, ORIGIN_AUDIT);
    Targets own = targets_in(json_text_at(row, "target"));
    Targets all = targets_in(json_text_at(row, "targets"));
    if (all.count == 0)
        all = own;
    kernel->file = found_keep(saved->kernels, "%s:%s", saved->path, json_text_at(row, "file"));
    kernel->target = own.count ? own.list[0] : NO_TARGET;
    kernel->targets = found_keep_targets(saved->kernels, &all);
    kernel->image = (Image)number_max(
        text_find(image_names, IMAGE_COUNT, json_text_at(row, "code")), IMAGE_NATIVE);
    return true;
}

/* A row speaks for its own GPU, and for any that would take the same cubin. */
static bool read_row(const SavedAudit *saved, json_t *row, Error *error)
{
    FoundKernel kernel;
    int64_t largest_block;
    if (!read_kernel(saved, row, &kernel, error) || !read_needs(row, &kernel, error) ||
        !json_read_number(row, "largest_block", 0, INT64_MAX, &largest_block, error))
        return false;
    const InspectRequest *request = saved->request;
    if (request->gpu_count == 0) {
        keep_verdict(saved, row, largest_block != UNKNOWN, true, &kernel);
        Error unnamed = {0};
        if (kernel.target.capability == UNKNOWN)
            value_parse(json_text_at(row, "model"), UNIT_VERSION, &kernel.target.capability,
                        &unnamed);
        return found_add(saved->kernels, &kernel, error);
    }
    FOR_EACH (gpu, request->gpus, request->gpu_count) {
        Target taken = targets_choose(kernel.targets, gpu->device.capability);
        bool takes_it = kernel.image == IMAGE_NATIVE && target_order(taken, kernel.target) == 0;
        if (!is_for(row, gpu) && !takes_it)
            continue;
        FoundKernel copy = kernel;
        copy.gpu = gpu;
        keep_verdict(saved, row, largest_block != UNKNOWN, is_for(row, gpu), &copy);
        AUTO_FREE char *key = served_key(row, gpu);
        json_object_set_new(saved->served, key, json_true());
        if (!found_add(saved->kernels, &copy, error))
            return false;
    }
    return true;
}

static bool add_unserved(const SavedAudit *saved, json_t *row, Error *error)
{
    FOR_EACH (gpu, saved->request->gpus, saved->request->gpu_count) {
        AUTO_FREE char *key = served_key(row, gpu);
        if (json_object_get(saved->served, key))
            continue;
        FoundKernel kernel;
        if (!read_kernel(saved, row, &kernel, error))
            return false;
        kernel.gpu = gpu;
        kernel.target = NO_TARGET;
        kernel.image = IMAGE_NONE;
        kernel.unjudged_reason = "the saved audit has no figures for this GPU";
        if (!found_add(saved->kernels, &kernel, error))
            return false;
    }
    return true;
}

static bool read_document(json_t *root, const Audit *audit, SavedAudit *saved, Error *error)
{
    json_t *rows = json_object_get(root, "kernels");
    Launch then;
    if (json_array_size(rows) == 0)
        return FAIL_INPUT(error, "it is not the JSON of an audit, which lists kernels; of Triton's "
                                 "cache, give the cubin or the folder");
    if (!flags_parse(json_text_at(root, "launch"), &then, error))
        return false;
    const Question *now = &audit->question;
    KernelNeeds none = launch_smallest().kernel;
    saved->asks_the_same =
        !audit->is_baseline && (!now->given || launch_equal(&then, &now->launch));
    saved->hides_needs =
        !needs_equal(&then.kernel, &none) && !needs_equal(&then.kernel, &now->launch.kernel);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!read_row(saved, json_array_get(rows, i), error))
            return FAIL_WITHIN(error, "row %zu", i + 1);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!add_unserved(saved, json_array_get(rows, i), error))
            return false;
    return true;
}

bool saved_read(const char *path, const Audit *audit, FoundKernels *kernels, Error *error)
{
    *kernels = (FoundKernels){0};
    json_t *root = json_parse_file(path, SAVED_LIMIT_BYTES, error);
    if (!root)
        return false;
    SavedAudit saved = {path, &audit->request, .served = json_object(), .kernels = kernels};
    bool read = read_document(root, audit, &saved, error);
    json_decref(saved.served);
    json_decref(root);
    found_list(kernels);
    return read || FAIL_WITHIN(error, "%s", path);
}
