#include "audit/launches.h"

#include "inspect/inspect.h"
#include "inspect/libraries.h"
#include "inspect/symbols.h"
#include "model/occupancy.h"

static bool is_wanted(const LaunchAudit *audit, const RecordedLaunch *recorded)
{
    return symbols_likeness(recorded->kernel, audit->files.request.name_part);
}

static bool is_nvidias(const RecordedLaunch *recorded)
{
    return library_is_nvidias(recorded->module) || library_is_nvidias(recorded->caller);
}

static bool read_file(LaunchAudit *audit, const char *path, const TextList *names, Error *error)
{
    InspectRequest request = audit->files.request;
    request.names = names;
    FoundKernels *kernels = audit_list_file(&audit->files, path);
    if (inspect_file(path, &request, kernels, error))
        return true;
    found_release(kernels);
    return false;
}

static bool read_files(LaunchAudit *audit, const char *const *files, size_t count, Error *error)
{
    SCOPED(TextList, text_list) names = {0};
    SCOPED(TextList, text_list) modules = {0};
    FOR_EACH (recorded, audit->record.list, audit->record.count) {
        if (!is_wanted(audit, recorded) || is_nvidias(recorded))
            continue;
        text_list_add_once(&names, recorded->kernel);
        /* No path in a record gets a compiler run on source. */
        if (*recorded->module == '/' && !text_ends_with(recorded->module, ".cu") &&
            launch_record_module_bytes(recorded->module) != UNKNOWN)
            text_list_add_once(&modules, recorded->module);
    }
    bool read = true;
    FOR_EACH (file, files, count)
        read = read && read_file(audit, *file, &names, error);
    audit->given_count = count;
    /* The launches of a module that cannot be read are left unjudged, and say so. */
    if (read)
        FOR_EACH (module, modules.list, modules.count)
            read_file(audit, *module, &names, IGNORE_ERROR);
    return read;
}

static Question question_of(const RecordedLaunch *recorded)
{
    /* With nothing given, the easiest launch that has this opt-in is judged. */
    Question question = {recorded->launch, recorded->is_only_optin ? 0 : ~KERNEL_FIELDS};
    question.launch.kernel = launch_smallest().kernel;
    if (recorded->optin_is_the_most)
        question.launch.optin_bytes = OPTIN_MAX;
    return question;
}

/* Kernels of one name may differ, and the record does not say which it was. The worst counts. */
static void judge_namesakes(const FoundKernels *kernels, LaunchRow *row)
{
    size_t first = 0;
    for (size_t end = kernels->count; first < end;) {
        size_t middle = (first + end) / 2;
        if (strcmp(kernels->list[middle].name, row->recorded->kernel) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    FOR_EACH (kernel, kernels->list + first, kernels->count - first) {
        if (!text_equal(kernel->name, row->recorded->kernel))
            break;
        /* What was compiled at run time would be compiled again, for that GPU. */
        bool is_for_another = kernel->image == IMAGE_NONE && !*row->recorded->module;
        if (kernel->gpu != row->gpu || is_for_another ||
            (kernel->unjudged_reason && !kernel->load_error.cause))
            continue;
        AuditRow judged = audit_kernel(row->gpu, kernel, question_of(row->recorded));
        Verdict earlier = audit_row_verdict(&row->judged);
        bool is_worse =
            !row->has_own_needs || verdict_worse(earlier, audit_row_verdict(&judged)) != earlier;
        audit_row_release(is_worse ? &row->judged : &judged);
        row->judged = is_worse ? judged : row->judged;
        row->has_own_needs = true;
    }
}

/* What only that GPU's code could settle, if the launch passes with the recorded needs. */
static const char *unjudged_reason_of(const LaunchRow *row)
{
    const RecordedLaunch *recorded = row->recorded;
    Model model = model_for_setup(row->gpu);
    if (recorded->launch.kernel.regs == UNKNOWN)
        return "the driver did not tell what its kernel needs";
    if (recorded->capability == model.capability)
        return NULL;
    if (*recorded->module)
        return launch_record_module_bytes(recorded->module) == UNKNOWN
                   ? "its module is not on this machine, and may have no code for that GPU. Give "
                     "the file after the flags"
                   : "its code for that GPU could not be read from its module. 'shmoo audit' on "
                     "that file says why";
    Targets targets = targets_in(recorded->targets);
    if (targets.count == 0)
        return "its loading was not seen, so its module is unknown. Give that file after the flags";
    if (targets.count > 1 && !targets_serve(&targets, model.capability))
        return "it was loaded from memory, with code for several GPUs but none for that one";
    int64_t sure_threads = occupancy_threads_for_regs(&model, model.limits.of[LIMIT_THREAD_REGS]);
    if (shape_volume(recorded->launch.block) > sure_threads || recorded->launch.cooperative ||
        row->judged.cell.cause == CAUSE_REGISTERS)
        return "it is in no file, as it was compiled at run time, and its registers on that GPU "
               "decide whether this launch fits. Give its source or PTX after the flags";
    return NULL;
}

static void judge_as_recorded(LaunchRow *row)
{
    const RecordedLaunch *recorded = row->recorded;
    bool is_same_kind = recorded->capability == row->gpu->device.capability;
    row->stand_in = memory_take(sizeof *row->stand_in);
    *row->stand_in = found_blank(recorded->kernel, ORIGIN_AUDIT);
    row->stand_in->needs = recorded->launch.kernel;
    row->stand_in->known = KERNEL_FIELDS;
    row->stand_in->file = recorded->module;
    if (is_nvidias(recorded) && !is_same_kind)
        row->stand_in->unjudged_reason =
            "NVIDIA's libraries choose their kernels for each GPU, so these "
            "launches say nothing of another";
    row->judged = audit_kernel(row->gpu, row->stand_in, question_of(recorded));
    /* The registers of another GPU's code prove no failure either. */
    if (!is_same_kind && row->judged.cell.cause == CAUSE_REGISTERS) {
        free(row->judged.reason);
        row->judged.reason = NULL;
    }
    if (!row->judged.reason)
        row->unjudged_reason = row->stand_in->unjudged_reason ? row->stand_in->unjudged_reason
                                                              : unjudged_reason_of(row);
}

static void add_row(LaunchAudit *audit, const RecordedLaunch *recorded, const Setup *gpu)
{
    LaunchRow *row = ARRAY_PUSH(audit->rows, audit->row_count);
    *row = (LaunchRow){recorded, gpu};
    for (size_t i = 0; i < audit->files.paths.count; i++)
        if (i < audit->given_count || text_equal(audit->files.paths.list[i], recorded->module))
            judge_namesakes(&audit->files.found[i], row);
    if (!row->has_own_needs)
        judge_as_recorded(row);
    if (!row->unjudged_reason && audit_row_verdict(&row->judged) == VERDICT_INCOMPLETE)
        row->unjudged_reason =
            row->judged.caveat ? row->judged.caveat : "it is not device-linked yet";
}

bool launches_audit(LaunchAudit *audit, const char *path, const char *const *files, size_t count,
                    Error *error)
{
    const InspectRequest *request = &audit->files.request;
    audit->path = path;
    if (!launch_record_load(path, &audit->record, error) || !read_files(audit, files, count, error))
        return false;
    FOR_EACH (gpu, request->gpus, request->gpu_count)
        FOR_EACH (recorded, audit->record.list, audit->record.count)
            if (is_wanted(audit, recorded))
                add_row(audit, recorded, gpu);
    return audit->row_count || !audit->record.count ||
           FAIL_INPUT(error, "no kernel has '%s' in its name", request->name_part);
}

Verdict launch_row_verdict(const LaunchRow *row)
{
    return row->unjudged_reason ? VERDICT_INCOMPLETE : audit_row_verdict(&row->judged);
}

void launches_release(LaunchAudit *audit)
{
    FOR_EACH (row, audit->rows, audit->row_count) {
        audit_row_release(&row->judged);
        free(row->stand_in);
    }
    audit_release(&audit->files);
    launch_record_release(&audit->record);
    free(audit->rows);
}
