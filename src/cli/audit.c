#include "cli/commands.h"
#include "cli/show.h"
#include "cli/target.h"
#include "inspect/inspect.h"
#include "plots/audit_report.h"

static bool audit_own_targets(AuditReport *report, const char *path, const Options *options,
                              Error *error)
{
    FoundKernels kernels;
    bool audited = inspect_file(path, UNKNOWN, &kernels, error);
    Setup setup = setup_blank();
    for (size_t i = 0; audited && i < kernels.count; i++) {
        setup.device.capability = kernels.list[i].capability;
        audited = setup.device.capability != UNKNOWN ||
                  FAIL_INPUT(error, "%s names no target; give --model", path);
        if (audited && inspect_has_part(&kernels.list[i], options->kernel))
            audit_report_add(report, path, &kernels.list[i], &setup, true);
    }
    found_release(&kernels);
    return audited;
}

static void add_for_model(AuditReport *report, const char *path, const FoundKernels *kernels,
                          const Setup *setup, const char *part)
{
    bool has_code = false;
    for (size_t i = 0; i < kernels->count; i++) {
        const FoundKernel *kernel = &kernels->list[i];
        if (!inspect_has_part(kernel, part))
            continue;
        bool runs = inspect_runs_on(kernels, kernel, setup->device.capability);
        bool last_of_name = i + 1 == kernels->count || !text_equal(kernel[1].name, kernel->name);
        if (runs || (last_of_name && !has_code))
            audit_report_add(report, path, kernel, setup, runs);
        has_code = !last_of_name && (has_code || runs);
    }
}

static bool audit_models(AuditReport *report, const char *path, const Options *options,
                         Error *error)
{
    FoundKernels kernels = {0};
    bool audited = true;
    for (size_t i = 0; audited && i < options->model_count; i++) {
        Options one = *options;
        one.model = options->models[i];
        Setup setup;
        audited = target_describe_model(&one, &setup, error);
        /* PTX is compiled anew for each model; anything else is read once, as it may be a pipe. */
        if (audited && (i == 0 || kernels.from_ptx)) {
            found_release(&kernels);
            audited = inspect_file(path, setup.device.capability, &kernels, error);
        }
        if (audited)
            add_for_model(report, path, &kernels, &setup, options->kernel);
    }
    found_release(&kernels);
    return audited;
}

static Status run(const Options *options)
{
    Error error = {0};
    AuditReport report = {&options->launch};
    bool audited =
        options->word_count > 0 || FAIL_INPUT(&error, "audit needs a binary or a build log");
    for (size_t i = 0; audited && i < options->word_count; i++)
        audited = (options->model ? audit_models : audit_own_targets)(&report, options->words[i],
                                                                      options, &error);
    audited = audited && (report.rows ||
                          FAIL_INPUT(&error, "no kernel has '%s' in its name", options->kernel));

    Document document = audit_report_document(&report);
    if (audited && options->format != FORMAT_CSV)
        return show_conclusion(&document, options, NULL);
    if (audited)
        audit_report_write_csv(stdout, &document);
    Status status = audited ? status_of_result(document.result) : status_report(&error);
    document_release(&document);
    return status;
}

static const struct argp_option flags[] = {
    {"kernel", KEY_KERNEL, "NAME", 0, "Only kernels with this in their name", 1},
    {0},
};

const Subcommand audit_command = {
    .name = "audit",
    .summary = "predict the largest block of every kernel in a binary or build log",
    .arguments = "FILE...",
    .help =
        "For each kernel and target: the largest block that launches, what limits it, and how near "
        "the next cliff is. Exits with 1 if a kernel cannot launch as the flags say. It needs no "
        "GPU. Each kernel is judged for its own target, or for each --model, which may repeat."
        "\vExample: shmoo audit libmine.so --block 256 --model 8.6 --model 9.0",
    .own_flags = flags,
    .groups = GROUP_LAUNCH | GROUP_MODEL,
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(CSV) | FORMAT_BIT(JSON) | FORMAT_BIT(JUNIT),
    .run = run,
};
