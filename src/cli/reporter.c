#include "cli/reporter.h"

#include "base/file.h"
#include "base/guest.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/process.h"
#include "plots/watch_json.h"
#include "plots/watch_text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 20
};

typedef struct {
    const Options *options;
    int log; /* -1 for none */
    bool log_failed;
    Journal journal;
    AddressBook book;
} Desk;

/* Each report is one write, so that the program's own messages do not cut into it. */
static void publish(Desk *desk, Bytes text, json_t *record)
{
    AUTO_FREE char *compact = memory_require(json_dumps(record, JSON_COMPACT));
    AUTO_FREE char *line = text_format("%s\n", compact);
    Bytes json = {line, strlen(line)};
    if (desk->log >= 0 && !desk->log_failed && !file_write_descriptor(desk->log, json)) {
        status_say("cannot write %s: %s", desk->options->log, strerror(errno));
        desk->log_failed = true;
    }
    file_write_descriptor(STDERR_FILENO, desk->options->format == FORMAT_JSON ? json : text);
    json_decref(record);
    free(text.data);
}

static void report_news(Desk *desk)
{
    while (journal_advance(&desk->journal)) {
        size_t number = desk->journal.count;
        const Incident *incident = &desk->journal.incidents[number - 1];
        Callers callers = callers_find(&desk->book, incident->event);
        Bytes text;
        FILE *out = text_stream(&text);
        watch_write_incident(out, incident, number, &callers);
        fclose(out);
        publish(desk, text, watch_incident_to_json(incident, number, &callers));
        callers_release(&callers);
    }
}

static void report_until_closed(Desk *desk, int lifeline)
{
    for (bool running = true; running;) {
        running = poll(&(struct pollfd){.fd = lifeline, .events = POLLIN}, 1, POLL_MS) <= 0;
        report_news(desk);
    }
    Bytes text;
    FILE *out = text_stream(&text);
    watch_write_summary(out, &desk->journal);
    fclose(out);
    publish(desk, text, watch_summary_to_json(&desk->journal));
    journal_release(&desk->journal);
    address_book_release(&desk->book);
}

_Noreturn static void serve(const Ledger *ledger, const Options *options, int log, int lifeline)
{
    bool owns_log = log >= 0 && output_own_stream(options->log) < 0;
    guest_ignore_signals();
    /* The other ends of the program's pipes must see it close them. */
    dup2(lifeline, STDIN_FILENO);
    dup2(lifeline, STDOUT_FILENO);
    /* An old log stays as it is if the program never starts. */
    char started;
    if (read(lifeline, &started, 1) == 1 && owns_log)
        (void)!ftruncate(log, 0);
    Desk desk = {options, log, .journal.ledger = ledger};
    report_until_closed(&desk, lifeline);
    _exit(desk.log_failed ? STATUS_UNMEASURED : STATUS_FINE);
}

static int open_log(const char *path)
{
    int stream = output_own_stream(path);
    return stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

bool reporter_start(Reporter *reporter, const Ledger *ledger, const Options *options, Error *error)
{
    int log = options->log ? open_log(options->log) : -1;
    if (options->log && log < 0)
        return FAIL_INPUT(error, "cannot write %s: %s", options->log, strerror(errno));
    int ends[2];
    reporter->pid = pipe2(ends, O_CLOEXEC) == 0 ? process_fork() : -1;
    if (reporter->pid < 0)
        return FAIL_UNAVAILABLE(error, "cannot start a process: %s", strerror(errno));
    if (reporter->pid == 0) {
        close(ends[1]);
        serve(ledger, options, log, ends[0]);
    }
    close(log);
    close(ends[0]);
    reporter->lifeline = ends[1];
    return true;
}

bool reporter_finish(const Reporter *reporter)
{
    int status = 0;
    close(reporter->lifeline);
    waitpid(reporter->pid, &status, 0);
    if (WIFSIGNALED(status))
        status_say("the reporting process died (%s), so failures may have gone unreported",
                   strsignal(WTERMSIG(status)));
    return status == 0;
}
