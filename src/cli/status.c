#include "cli/status.h"

#include "base/escape.h"

#include <unistd.h>

Status status_worse(Status a, Status b)
{
    static const int rank[] = {
        [STATUS_FINE] = 0, [STATUS_UNMEASURED] = 1, [STATUS_FINDING] = 2, [STATUS_USAGE] = 3};
    return rank[a] > rank[b] ? a : b;
}

Status status_report(const Error *error)
{
    if (error->kind != ERROR_UNREAD)
        status_say("%s", error->message);
    return error->kind == ERROR_INPUT ? STATUS_USAGE : STATUS_UNMEASURED;
}

Status status_of_verdict(Verdict conclusion)
{
    static const Status statuses[] = {[VERDICT_PASS] = STATUS_FINE,
                                      [VERDICT_INCOMPLETE] = STATUS_UNMEASURED,
                                      [VERDICT_FAIL] = STATUS_FINDING};
    return statuses[conclusion];
}

Status status_of_results(const Results *results)
{
    if (results_tally(results).faults)
        return STATUS_FINDING;
    return results->complete ? STATUS_FINE : STATUS_UNMEASURED;
}

static Phrase subject;

void status_set_subject(const char *text)
{
    subject = phrase("%s", text);
}

void status_say(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    text_fit(line, sizeof line, format, arguments);
    va_end(arguments);
    escape_controls(line);
    fprintf(stderr, "shmoo: %s%s\n", subject.text, line);
}

enum {
    BAR_WIDTH = 30,
    LINE_WIDTH = 56
};

void status_show_progress(const char *activity, size_t done, size_t total)
{
    if (!isatty(STDERR_FILENO) || total == 0)
        return;
    int filled = (int)(done * BAR_WIDTH / total);
    fprintf(stderr, "\r[%-*.*s] %3zu%% %-16.16s", BAR_WIDTH, filled,
            "##############################", done * 100 / total, activity);
}

void status_clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
}
