#include "watch/reporter.h"

#include "base/file.h"
#include "base/guest.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/process.h"
#include "watch/wording.h"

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
    const Reporter *reporter;
    int log; /* -1 for none */
    bool log_failed;
    Journal journal;
    AddressBook book;
} ReportWriter;

/* Each report is one write, so that the program's own messages do not cut into it. */
static void publish(ReportWriter *writer, Bytes text, json_t *record)
{
    AUTO_FREE char *compact = memory_require(json_dumps(record, JSON_COMPACT));
    AUTO_FREE char *line = text_format("%s\n", compact);
    Bytes json = {line, strlen(line)};
    if (writer->log >= 0 && !writer->log_failed && !file_write_descriptor(writer->log, json)) {
        writer->reporter->complain("cannot write %s: %s", writer->reporter->log_path,
                                   strerror(errno));
        writer->log_failed = true;
    }
    file_write_descriptor(STDERR_FILENO, writer->reporter->prints_json ? json : text);
    json_decref(record);
    free(text.data);
}

static void report_news(ReportWriter *writer)
{
    while (journal_advance(&writer->journal)) {
        size_t number = writer->journal.count;
        const Incident *incident = &writer->journal.incidents[number - 1];
        Callers callers = callers_find(&writer->book, incident->event);
        Bytes text;
        FILE *out = text_stream(&text);
        watch_write_incident(out, incident, number, &callers);
        fclose(out);
        publish(writer, text, watch_incident_to_json(incident, number, &callers));
        callers_release(&callers);
    }
}

static void report_until_closed(ReportWriter *writer, int lifeline)
{
    for (bool running = true; running;) {
        running = poll(&(struct pollfd){.fd = lifeline, .events = POLLIN}, 1, POLL_MS) <= 0;
        report_news(writer);
    }
    Bytes text;
    FILE *out = text_stream(&text);
    watch_write_summary(out, &writer->journal);
    fclose(out);
    publish(writer, text, watch_summary_to_json(&writer->journal));
    journal_release(&writer->journal);
    address_book_release(&writer->book);
}

_Noreturn static void serve(const Ledger *ledger, const Reporter *reporter, int log, int lifeline)
{
    bool owns_log = log >= 0 && output_own_stream(reporter->log_path) < 0;
    guest_ignore_signals();
    /* The other ends of the program's pipes must see it close them. */
    dup2(lifeline, STDIN_FILENO);
    dup2(lifeline, STDOUT_FILENO);
    /* An old log stays as it is if the program never starts. */
    char started;
    if (read(lifeline, &started, 1) == 1 && owns_log)
        (void)!ftruncate(log, 0);
    ReportWriter writer = {reporter, log, .journal.ledger = ledger};
    report_until_closed(&writer, lifeline);
    _exit(writer.log_failed);
}

static int open_log(const char *path)
{
    int stream = output_own_stream(path);
    return stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

bool reporter_start(Reporter *reporter, const Ledger *ledger, Error *error)
{
    int log = reporter->log_path ? open_log(reporter->log_path) : -1;
    if (reporter->log_path && log < 0)
        return FAIL_INPUT(error, "cannot write %s: %s", reporter->log_path, strerror(errno));
    int ends[2];
    reporter->pid = pipe2(ends, O_CLOEXEC) == 0 ? process_fork() : -1;
    if (reporter->pid < 0)
        return FAIL_UNAVAILABLE(error, "cannot start a process: %s", strerror(errno));
    if (reporter->pid == 0) {
        close(ends[1]);
        serve(ledger, reporter, log, ends[0]);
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
        reporter->complain("the reporting process died (%s), so failures may have gone unreported",
                           strsignal(WTERMSIG(status)));
    return status == 0;
}
