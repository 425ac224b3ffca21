#include "audit/compare.h"
#include "audit/launches.h"
#include "audit/saved.h"
#include "cli/commands.h"
#include "cli/from.h"
#include "cli/measure.h"
#include "cli/show.h"

#include <unistd.h>

static void add_kinds(TextList *kinds)
{
    text_list_add_once(kinds, "file");
    FOR_EACH (name, build_change_names, BUILD_CHANGE_COUNT)
        text_list_add_once(kinds, *name);
}

static bool read_files(Audit *audit, const char *const *paths, size_t count, Error *error)
{
    bool read = true;
    FOR_EACH (path, paths, count)
        read =
            read && (saved_is_audit(*path) ? saved_add_file : audit_add_file)(audit, *path, error);
    status_clear_progress();
    return read;
}

static Status compare(const Audit *after, const Options *options, Document *document, Error *error)
{
    SCOPED(Audit, audit) before = {after->question, after->request, after->own_gpu,
                                   .is_compared = true};
    if (!read_files(&before, &options->baseline, 1, error))
        return status_report(error);
    SCOPED(BuildComparison, compare) comparison = {options->strict, &document->checks};
    compare_builds(&comparison, &before, after);
    compare_describe(&comparison, &before, document);
    return show_verdict(document, options, NULL);
}

static Status judge_launches(const InspectRequest *request, size_t file_count,
                             const Options *options, Document *document, Error *error)
{
    SCOPED(LaunchAudit, launches) audit = {.files.request = *request};
    bool audited = launches_audit(&audit, options->launches, options->words, file_count, error);
    status_clear_progress();
    if (!audited)
        return status_report(error);
    if (options->format == FORMAT_CSV && *launches_missing_from(&audit.record).text)
        status_say("%s", launches_missing_from(&audit.record).text);
    launches_describe(&audit, document);
    return show_verdict(document, options, NULL);
}

static Status judge_builds(Audit *audit, size_t file_count, const Options *options,
                           Document *document, Error *error)
{
    if (!read_files(audit, options->words, file_count, error))
        return status_report(error);
    if (!audit->rows) {
        error_set(error, ERROR_INPUT, "no kernel has '%s' in its name",
                  options->kernel ? options->kernel : "");
        return status_report(error);
    }
    if (options->baseline)
        return compare(audit, options, document, error);
    audit_describe(audit, document);
    return show_verdict(document, options, NULL);
}

static bool check_flags(const Options *options, Error *error)
{
    if (!options->baseline && options->strict)
        return FAIL_INPUT(error, "--strict goes with --baseline");
    if (options->launches && (options->baseline || options->given))
        return FAIL_INPUT(error,
                          "--launches goes with neither --baseline nor the flags of a launch");
    if (options->launches)
        return options->model_count > 0 ||
               FAIL_INPUT(error, "--launches needs a GPU to judge them for, such as --model T4");
    return options->word_count > 0 || FAIL_INPUT(error, "audit needs a binary or a build log");
}

/* After "--", a word with a dash may still be a file. */
static size_t count_files(const Options *options)
{
    size_t count = 0;
    for (const char *const *word = options->words; count < options->word_count; word++, count++)
        if (count > 0 && **word == '-' && (*word)[1] && access(*word, F_OK) != 0)
            break;
    return count;
}

static Status run(const Options *options, Error *error)
{
    Setup models[MODEL_LIMIT] = {0};
    SCOPED(Audit, audit) audit = {{options->launch, options->given},
                                  from_request(options, models, options->model_count),
                                  setup_blank(),
                                  options->baseline != NULL};
    audit.own_gpu.device.reported.of[LIMIT_SM_COUNT] = options->sms;
    size_t file_count = count_files(options);
    audit.request.flag_count = options->word_count - file_count;
    audit.request.compiler_flags = audit.request.flag_count ? options->words + file_count : NULL;
    SCOPED(Document,
           document) document = {.is_brief = !options->lists_all || options->format != FORMAT_TEXT};
    bool ready = check_flags(options, error) &&
                 checks_load_waivers(&document.checks, options->allow, add_kinds, error);
    for (size_t i = 0; ready && i < options->model_count; i++)
        ready = target_describe_model(options, options->models[i], &models[i], error);
    if (!ready)
        return status_report(error);
    if (options->launches)
        return judge_launches(&audit.request, file_count, options, &document, error);
    return judge_builds(&audit, file_count, options, &document, error);
}

const Subcommand audit_command = {
    .name = "audit",
    .summary = "predict whether each kernel of a build runs on a GPU, and how large",
    .arguments = "FILE... [-- COMPILER-FLAG...]",
    .help =
        "Read binaries, wheels, folders, Triton caches, PTX or build logs. For each kernel: "
        "whether a GPU has code for it, the largest block that launches, and how near "
        "the next cliff is. Exits with 1 if a kernel cannot launch as the flags say. It needs no "
        "GPU. Each kernel is judged for its own target, or for each --model, which may repeat."
        "\vExample: shmoo audit libmine.so --block 256 --model 8.6 --model 9.0\n"
        "Example: shmoo audit new/libmine.so --baseline old/libmine.so\n"
        "Example: shmoo audit --launches launches.json --model T4",
    .own_flags =
        (const CommandFlag[]){
            {"kernel", "NAME", INTO(text, kernel), HELP_GENERAL,
             "Only kernels with this in their name"},
            {"all", NULL, INTO(switch, lists_all), HELP_GENERAL,
             "List every kernel, not only what fails or is near a cliff"},
            {"baseline", "OLD", INTO(text, baseline), HELP_GENERAL,
             "Show only what changed since this build, or since its audit's JSON"},
            {"launches", "FILE", INTO(text, launches), HELP_GENERAL,
             "Judge the launches that 'watch --record' saved, for each --model"},
            {"strict", NULL, INTO(switch, strict), HELP_GENERAL,
             "With --baseline, fail on less occupancy and more stack too"},
            {0}},
    .groups = GROUP_LAUNCH | GROUP_MODEL | GROUP_WAIVERS,
    .formats = VERDICT_FORMATS | FORMAT_BIT(CSV),
    .run = run,
};
