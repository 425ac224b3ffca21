#include "audit/compare_wording.h"
#include "audit/launches_wording.h"
#include "cli/commands.h"
#include "cli/from.h"
#include "cli/show.h"
#include "cli/target.h"

#include <unistd.h>

static AuditDetail detail_of(const Options *options)
{
    if (options->format == FORMAT_TEXT)
        return options->lists_all ? DETAIL_ALL : DETAIL_BRIEF;
    return options->format == FORMAT_JUNIT ? DETAIL_CASES : DETAIL_ROWS;
}

static bool read_files(Audit *audit, const char *const *paths, size_t count, Error *error)
{
    bool read = true;
    FOR_EACH (path, paths, count)
        read = read && audit_add_file(audit, *path, error);
    status_clear_progress();
    return read;
}

static Status compare(const Audit *after, const Options *options, Error *error)
{
    Audit before = {after->question, after->request, after->sms};
    BuildComparison comparison = {options->strict};
    bool read = compare_load_waivers(&comparison, options->allow, error) &&
                read_files(&before, &options->baseline, 1, error);
    if (read)
        compare_builds(&comparison, &before, after);
    Document document =
        read ? compare_document(&comparison, &before, after, detail_of(options)) : (Document){0};
    Status status = read ? show_conclusion(&document, options, NULL) : status_report(error);
    compare_release(&comparison);
    audit_release(&before);
    return status;
}

static Status judge_launches(const InspectRequest *request, size_t file_count,
                             const Options *options, Error *error)
{
    LaunchAudit audit = {*request};
    bool audited = launches_audit(&audit, options->launches, options->words, file_count, error);
    status_clear_progress();
    if (audited && options->format == FORMAT_CSV && *launches_gap_in(&audit.record).text)
        status_say("%s", launches_gap_in(&audit.record).text);
    Document document = audited ? launches_document(&audit, detail_of(options)) : (Document){0};
    Status status = audited ? show_conclusion(&document, options, NULL) : status_report(error);
    launches_release(&audit);
    return status;
}

static bool check_flags(const Options *options, Error *error)
{
    if (!options->baseline && (options->allow || options->strict))
        return FAIL_INPUT(error, "--allow and --strict go with --baseline");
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
    Audit audit = {{options->launch, options->given},
                   from_request(options, models, options->model_count),
                   options->sms};
    size_t file_count = count_files(options);
    audit.request.flag_count = options->word_count - file_count;
    audit.request.compiler_flags = audit.request.flag_count ? options->words + file_count : NULL;
    bool audited = check_flags(options, error);
    for (size_t i = 0; audited && i < options->model_count; i++)
        audited = target_describe_model(options, options->models[i], &models[i], error);
    if (audited && options->launches)
        return judge_launches(&audit.request, file_count, options, error);
    audited = audited && read_files(&audit, options->words, file_count, error) &&
              (audit.rows || FAIL_INPUT(error, "no kernel has '%s' in its name",
                                        options->kernel ? options->kernel : ""));
    Status status;
    if (!audited) {
        status = status_report(error);
    } else if (options->baseline) {
        status = compare(&audit, options, error);
    } else {
        Document document = audit_document(&audit, detail_of(options));
        status = show_conclusion(&document, options, NULL);
    }
    audit_release(&audit);
    return status;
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
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(CSV) | FORMAT_BIT(JSON) | FORMAT_BIT(JUNIT),
    .run = run,
};
