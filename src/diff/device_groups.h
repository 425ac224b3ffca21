/* Many devices' differences in words. Devices that differ alike share one account of it. */
#pragma once

#include "diff/drivers.h"
#include "diff/hosts.h"
#include "diff/pairing.h"
#include "diff/waivers.h"
#include "report/document.h"
#include "verify/expect.h"

/* A path is NULL where the device has no file on that side. */
typedef struct {
    Phrase name;
    char *older_path, *newer_path;
} ComparedDevice;

typedef struct {
    Diff diff;
    char *against; /* what the devices were compared with; empty if each has its own old run */
    Pair files;    /* of its first device, if the caller keeps their names */
    ComparedDevice *devices;
    size_t device_count;
} DeviceGroup;

/* Starts zeroed but for the first five. */
typedef struct {
    Waivers waivers;
    bool strict;
    double tolerance_percent;
    bool of_one_pair;
    HealthCheck health; /* of the newer runs */
    Drivers drivers;
    Hosts hosts;
    DeviceGroup *list;
    size_t count;
    DeviceGroup unpaired, lone;
} DeviceGroups;

/* Takes the diff over. */
void device_groups_add(DeviceGroups *groups, Diff diff, const char *older_path,
                       const char *newer_path, const char *against);
/* A device with a file on one side only. One that has gone is no longer measured. */
void device_groups_add_unpaired(DeviceGroups *groups, const Setup *setup, const char *older_path,
                                const char *newer_path);

/* A fleet's only device of its kind. */
void device_groups_add_lone(DeviceGroups *groups, const Setup *setup, const char *path);

/* Adds sections, test cases and JSON to the document. */
void device_groups_describe(DeviceGroups *groups, Document *document);
void device_groups_release(DeviceGroups *groups);
