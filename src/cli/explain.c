#include "base/interrupt.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/measure.h"
#include "cli/target.h"
#include "explain/wording.h"

static Status status_of(const Explanation *explanation)
{
    if (!explain_launches(explanation))
        return status_of_conclusion(explain_conclusion(explanation));
    return explanation->tried && cell_is_missing(*explanation->tried) ? STATUS_UNMEASURED
                                                                      : STATUS_FINE;
}

static Status run(const Options *options, Error *error)
{
    bool one_device =
        !measure_wants_all(options) || FAIL_INPUT(error, "explain takes one device, not all");
    Backend *backend = one_device ? target_open(options, error) : NULL;
    if (!backend)
        return status_report(error);
    Question question;
    if (!from_resolve(options, backend->setup.device.capability, &question, error)) {
        backend_close(backend);
        return status_report(error);
    }
    interrupt_catch();
    Explanation explanation = explain_question(&backend->setup, &question);
    bool explained = backend->setup.predicted || explain_try(&explanation, backend, error);
    FOR_EACH (note, backend->notes.list, backend->notes.count)
        status_say("%s", *note);
    backend_close(backend);
    interrupt_release();

    if (explained && options->format == FORMAT_JSON)
        json_print_new(explanation_to_json(&explanation), stdout);
    else if (explained)
        explanation_write_text(stdout, &explanation);
    Status status = explained ? status_of(&explanation) : status_report(error);
    explanation_release(&explanation);
    return status;
}

const Subcommand explain_command = {
    .name = "explain",
    .summary = "say why a launch fails, and what would make it work",
    .help =
        "Name each limit that the launch breaks, with the arithmetic and with fixes; or show "
        "the headroom of one that works. On a GPU, the launch and each fix are also tried on a "
        "generated stand-in. Exits with 1 if the launch fails, and with 3 if that cannot be judged."
        "\vExample: shmoo explain --block 23x23 --regs 103 --model 'RTX 4090'",
    .groups = GROUP_LAUNCH | GROUP_FROM | GROUP_TOOLCHAIN | GROUP_DEVICE | GROUP_MODEL,
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON),
    .run = run,
};
