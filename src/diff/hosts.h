/* A fleet at a glance: one row for each host. */
#pragma once

#include "diff/diff.h"
#include "report/document.h"

typedef struct {
    char *name;
    TextList gpu_names, drivers, parts; /* the last are those that did not pass */
    size_t device_count;
    Verdict conclusion;
    bool was_compared, lacks_values;
} Host;

/* Starts zeroed. */
typedef struct {
    Host *list;
    size_t count;
} Hosts;

/* `diff` is NULL for a device that was not compared. One that has gone is INCOMPLETE. */
void hosts_add(Hosts *hosts, const Setup *setup, const Diff *diff, Verdict conclusion);

/* Adds a section, the worst hosts first, and returns the same as JSON. */
json_t *hosts_describe(const Hosts *hosts, Document *document);

void hosts_release(Hosts *hosts);
