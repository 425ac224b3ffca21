/* The process that explains a watched program's failures as they come. It is apart from the one
 * that waits for the program, so that its crash costs neither the program nor its exit code. */
#pragma once

#include "inspect/launch_record.h"
#include "watch/shared_log.h"

#include <sys/types.h>

/* The caller fills in the first three. */
typedef struct {
    const char *log_path; /* NULL for none */
    bool prints_json;
    void (*complain)(const char *format, ...); /* of reports that are lost */
    pid_t pid;
    int control_pipe; /* a byte says that the program runs, and closing it asks for the summary */
} Reporter;

/* Opens the log, if there is one. */
bool reporter_start(Reporter *reporter, SharedLog *shared, Error *error);

/* Waits for the last reports and the summary. False, after a message, if any were lost. */
bool reporter_finish(const Reporter *reporter);

/* The shared log's launches that worked, and the opt-ins that no launch used. */
LaunchRecord recording_of(const SharedLog *shared, bool program_failed);
