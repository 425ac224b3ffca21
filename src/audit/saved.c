#include "audit/saved.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "inspect/settle.h"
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

/* A row without figures is of use only for its own GPU. */
static bool add_for_its_gpu(json_t *row, FoundKernel kernel, const InspectRequest *request,
                            FoundKernels *kernels, Error *error)
{
    if (text_equal(json_text_at(row, "cause"), cause_names[CAUSE_NO_KERNEL_IMAGE]))
        kernel.load_error = (LoadError){CAUSE_NO_KERNEL_IMAGE, CODE_NO_KERNEL_IMAGE,
                                        found_keep(kernels, "%s", json_text_at(row, "reason")), ""};
    else
        kernel.unjudged_reason = "the saved audit has no figures for it";
    FOR_EACH (gpu, request->gpus, request->gpu_count) {
        kernel.gpu = gpu;
        if (text_equal(json_text_at(row, "model"),
                       value_text(gpu->device.capability, UNIT_VERSION).text) &&
            !found_add(kernels, &kernel, error))
            return false;
    }
    return true;
}

static bool read_row(json_t *row, const char *path, const InspectRequest *request,
                     FoundKernels *kernels, Error *error)
{
    char *symbol;
    int64_t largest_block;
    if (!json_read(row, error, "{ss}", "symbol", &symbol) ||
        !json_read_number(row, "largest_block", 0, INT64_MAX, &largest_block, error))
        return false;
    FoundKernel kernel = found_blank(symbol, ORIGIN_AUDIT);
    Targets own = targets_in(json_text_at(row, "target"));
    Targets all = targets_in(json_text_at(row, "targets"));
    kernel.file = found_keep(kernels, "%s:%s", path, json_text_at(row, "file"));
    kernel.target = own.count ? own.list[0] : NO_TARGET;
    kernel.targets = all.count ? found_keep_targets(kernels, &all) : NULL;
    kernel.image = (Image)number_max(text_find(image_names, IMAGE_COUNT, json_text_at(row, "code")),
                                     IMAGE_NATIVE);
    if (largest_block == UNKNOWN)
        return add_for_its_gpu(row, kernel, request, kernels, error);
    return read_needs(row, &kernel, error) && found_add(kernels, &kernel, error);
}

bool saved_read(const char *path, const InspectRequest *request, FoundKernels *kernels,
                Error *error)
{
    *kernels = (FoundKernels){0};
    Bytes text;
    if (!file_read_text(path, SAVED_LIMIT_BYTES, &text, error))
        return false;
    json_error_t problem;
    json_t *root = json_loads(text.data, 0, &problem);
    free(text.data);
    json_t *rows = json_object_get(root, "kernels");
    bool read = root ? json_array_size(rows) > 0 ||
                           FAIL_INPUT(error, "it is not the JSON of an audit, which lists kernels; "
                                             "of Triton's cache, give the cubin or the folder")
                     : FAIL_INPUT(error, "line %d: %s", problem.line, problem.text);
    for (size_t i = 0; read && i < json_array_size(rows); i++)
        read = read_row(json_array_get(rows, i), path, request, kernels, error) ||
               FAIL_WITHIN(error, "row %zu", i + 1);
    json_decref(root);
    return (settle_kernels(kernels, request, error) && read) || FAIL_WITHIN(error, "%s", path);
}
