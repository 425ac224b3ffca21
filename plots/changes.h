/* Comparisons in words. Devices whose differences are the same share one account of them. */
#pragma once

#include "analysis/waivers.h"
#include "plots/document.h"

typedef struct {
    Diff diff;
    char *against; /* what the devices were compared with; empty if each has its own old run */
    json_t *devices;
} ChangeGroup;

/* Starts zeroed but for the first three. */
typedef struct {
    Waivers *waivers;
    bool strict;
    bool of_one_pair;
    ChangeGroup *groups;
    size_t group_count;
    json_t *unpaired;
} Changes;

/* Takes the diff over. `old_path` and `new_path` name its files. */
void changes_add(Changes *changes, Diff diff, const char *old_path, const char *new_path,
                 const char *against);

/* A device with a file on one side only. One that has gone is no longer measured. */
void changes_add_unpaired(Changes *changes, const char *device, const char *path, bool is_new);

/* Adds sections, test cases and JSON to the document, and releases the changes. */
void changes_finish(Changes *changes, Document *document);
