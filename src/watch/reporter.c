#include "watch/reporter.h"

#include "base/child.h"
#include "base/file.h"
#include "base/output.h"
#include "base/process.h"
#include "watch/wording.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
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
    IncidentList incidents;
    AddressCache cache;
} ReportWriter;

/* Each report is one write, so that the program's own messages do not cut into it. */
static void print(FILE *stream, Bytes *text)
{
    fclose(stream);
    file_write_descriptor(STDERR_FILENO, *text);
    free(text->data);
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
static void report(ReportWriter *writer, const Incident *incident)
{
    bool prints_text = !writer->reporter->prints_json;
    if (prints_text && incident->opens_report) {
        Bytes text;
        FILE *out = text_stream(&text);
        watch_write_incident(out, incident, &writer->cache);
        print(out, &text);
    }
    if (prints_text)
        shared_log_mark_reported(writer->incidents.shared, incident->event);
    if (writer->log >= 0 || !prints_text)
        write_record(writer, watch_incident_to_json(incident, &writer->cache));
}

static void report_new_events(ReportWriter *writer)
{
    size_t known = writer->incidents.count;
    for (const Event *event; (event = incident_list_advance(&writer->incidents));) {
        if (writer->incidents.count > known)
            report(writer, &writer->incidents.all[known++]);
        shared_log_mark_reported(writer->incidents.shared, event);
    }
}

static void await_event(SharedLog *shared)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + POLL_NS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + POLL_NS) % 1000000000;
    sem_timedwait(&shared->new_event, &until);
}

static void report_until_closed(ReportWriter *writer, int control_pipe)
{
    for (bool running = true; running;) {
        await_event(writer->incidents.shared);
        running = poll(&(struct pollfd){.fd = control_pipe, .events = POLLIN}, 1, 0) <= 0;
        report_new_events(writer);
    }
    write_record(writer, watch_summary_to_json(&writer->incidents));
    if (!writer->reporter->prints_json) {
        Bytes text;
        FILE *out = text_stream(&text);
        watch_write_summary(out, &writer->incidents);
        print(out, &text);
    }
    incident_list_release(&writer->incidents);
    address_cache_release(&writer->cache);
}

_Noreturn static void serve(SharedLog *shared, const Reporter *reporter, int log, int control_pipe)
{
    bool owns_log = log >= 0 && output_own_stream(reporter->log_path) < 0;
    child_ignore_signals();
    /* The other ends of the program's pipes must see it close them. */
    dup2(control_pipe, STDIN_FILENO);
    dup2(control_pipe, STDOUT_FILENO);
    /* An old log stays as it is if the program never starts. */
    char started;
    if (read(control_pipe, &started, 1) == 1 && owns_log)
        (void)!ftruncate(log, 0);
    ReportWriter writer = {reporter, log, .incidents.shared = shared};
    report_until_closed(&writer, control_pipe);
    _exit(writer.log_failed);
}

static int open_log(const char *path)
{
    int stream = output_own_stream(path);
    return stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, 0)
                       : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

bool reporter_start(Reporter *reporter, SharedLog *shared, Error *error)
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
        serve(shared, reporter, log, ends[0]);
    }
    close(log);
    close(ends[0]);
    reporter->control_pipe = ends[1];
    return true;
}

bool reporter_finish(const Reporter *reporter)
{
    int status = 0;
    close(reporter->control_pipe);
    waitpid(reporter->pid, &status, 0);
    if (WIFSIGNALED(status))
        reporter->complain("the reporting process died (%s), so failures may have gone unreported",
                           strsignal(WTERMSIG(status)));
    return status == 0;
}
