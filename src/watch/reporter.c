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
#include <time.h>
#include <unistd.h>

enum {
    POLL_NS = 20000000
};

typedef struct {
    const Reporter *reporter;
    int log; /* -1 for none */
    bool log_failed;
    Journal journal;
    AddressBook book;
} ReportWriter;

/* Each report is one write, so that the program's own messages do not cut into it. */
static void print(Bytes text)
{
    file_write_descriptor(STDERR_FILENO, text);
    free(text.data);
}

static void write_record(ReportWriter *writer, json_t *record)
{
    AUTO_FREE char *compact = memory_require(json_dumps(record, JSON_COMPACT));
    AUTO_FREE char *line = text_format("%s\n", compact);
    Bytes json = {line, strlen(line)};
    if (writer->log >= 0 && !writer->log_failed && !file_write_descriptor(writer->log, json)) {
        writer->reporter->complain("cannot write %s: %s", writer->reporter->log_path,
                                   strerror(errno));
        writer->log_failed = true;
    }
    if (writer->reporter->prints_json)
        file_write_descriptor(STDERR_FILENO, json);
    json_decref(record);
}

/* Native frames take long to look up in a large library, so the text does not wait for the log. */
static void report_latest(ReportWriter *writer)
{
    size_t number = writer->journal.count;
    const Incident *incident = &writer->journal.incidents[number - 1];
    if (!writer->reporter->prints_json && journal_leads_report(&writer->journal, incident)) {
        Bytes text;
        FILE *out = text_stream(&text);
        watch_write_incident(out, incident, &writer->book);
        fclose(out);
        print(text);
    }
    if (!writer->reporter->prints_json)
        ledger_mark_reported(writer->journal.ledger, incident->event);
    if (writer->log >= 0 || writer->reporter->prints_json)
        write_record(writer, watch_incident_to_json(incident, number, &writer->book));
}

static void report_news(ReportWriter *writer)
{
    size_t known = writer->journal.count;
    for (const Event *event; (event = journal_advance(&writer->journal));) {
        if (writer->journal.count > known)
            report_latest(writer);
        known = writer->journal.count;
        ledger_mark_reported(writer->journal.ledger, event);
    }
}

static void await_news(Ledger *ledger)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + POLL_NS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + POLL_NS) % 1000000000;
    sem_timedwait(&ledger->news, &until);
}

static void report_until_closed(ReportWriter *writer, int lifeline)
{
    for (bool running = true; running;) {
        await_news(writer->journal.ledger);
        running = poll(&(struct pollfd){.fd = lifeline, .events = POLLIN}, 1, 0) <= 0;
        report_news(writer);
    }
    write_record(writer, watch_summary_to_json(&writer->journal));
    if (!writer->reporter->prints_json) {
        Bytes text;
        FILE *out = text_stream(&text);
        watch_write_summary(out, &writer->journal);
        fclose(out);
        print(text);
    }
    journal_release(&writer->journal);
    address_book_release(&writer->book);
}

_Noreturn static void serve(Ledger *ledger, const Reporter *reporter, int log, int lifeline)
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

bool reporter_start(Reporter *reporter, Ledger *ledger, Error *error)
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
