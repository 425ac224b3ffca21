#include "audit/wording.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "cli/target.h"

static Status run(const Options *options, Error *error)
{
    Setup models[MODEL_LIMIT];
    Audit audit = {{options->launch, options->given},
                   options->kernel,
                   models,
                   options->model_count,
                   options->sms};
    bool audited =
        options->word_count > 0 || FAIL_INPUT(error, "audit needs a binary or a build log");
    for (size_t i = 0; audited && i < options->model_count; i++)
        audited = target_describe_model(options, options->models[i], &models[i], error);
    FOR_EACH (path, options->words, options->word_count)
        audited = audited && audit_add_file(&audit, *path, error);
    audited = audited &&
              (audit.rows || FAIL_INPUT(error, "no kernel has '%s' in its name", options->kernel));
    Document document = audited ? audit_document(&audit) : (Document){0};
    audit_release(&audit);
    return audited ? show_conclusion(&document, options, NULL) : status_report(error);
}

const Subcommand audit_command = {
    .name = "audit",
    .summary = "predict the largest block of every kernel in a binary or build log",
    .arguments = "FILE...",
    .help =
        "For each kernel and target: the largest block that launches, what limits it, and how near "
        "the next cliff is. Exits with 1 if a kernel cannot launch as the flags say. It needs no "
        "GPU. Each kernel is judged for its own target, or for each --model, which may repeat."
        "\vExample: shmoo audit libmine.so --block 256 --model 8.6 --model 9.0",
    .own_flags = (const CommandFlag[]){{"kernel", "NAME", INTO(text, kernel), HELP_GENERAL,
                                        "Only kernels with this in their name"},
                                       {0}},
    .groups = GROUP_LAUNCH | GROUP_MODEL,
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(CSV) | FORMAT_BIT(JSON) | FORMAT_BIT(JUNIT),
    .run = run,
};
