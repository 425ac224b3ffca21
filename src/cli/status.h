/* Exit codes, and what goes to standard error. */
#pragma once

#include "base/verdict.h"
#include "results/results.h"

typedef enum {
    STATUS_FINE,
    STATUS_FINDING,
    STATUS_USAGE,
    STATUS_UNMEASURED,
} Status;

/* Bad usage outranks a finding, and a finding outranks not having measured everything. */
Status status_worse(Status a, Status b);

/* Prints the message, and gives the code for its kind. */
Status status_report(const Error *error);

Status status_of_verdict(Verdict conclusion);
Status status_of_results(const Results *results);

/* Prints "shmoo: " and a line to stderr. */
__attribute__((format(printf, 1, 2))) void status_say(const char *format, ...);

/* Starts each later message with `text`, to tell apart processes that share stderr. */
void status_set_subject(const char *text);

/* A progress bar on stderr, drawn only if that is a terminal. */
void status_show_progress(const char *activity, size_t done, size_t total);
void status_clear_progress(void);
