/* Many devices' differences in words. Devices that differ alike share one account of it. */
#pragma once

#include "diff/waivers.h"
#include "report/document.h"

/* A path is NULL where the device has no file on that side. */
typedef struct {
    Phrase name;
    char *older_path, *newer_path;
} ComparedDevice;

typedef struct {
    Diff diff;
    char *against; /* what the devices were compared with; empty if each has its own old run */
    ComparedDevice *devices;
    size_t device_count;
} DeviceGroup;

/* Starts zeroed but for the first three. */
typedef struct {
    Waivers waivers;
    bool strict;
    bool of_one_pair;
    DeviceGroup *list;
    size_t count;
    DeviceGroup unpaired;
} DeviceGroups;

/* Takes the diff over. */
void device_groups_add(DeviceGroups *groups, Diff diff, const char *older_path,
                       const char *newer_path, const char *against);
/* A device with a file on one side only. One that has gone is no longer measured. */
void device_groups_add_unpaired(DeviceGroups *groups, const char *name, const char *older_path,
                                const char *newer_path);

/* Adds sections, test cases and JSON to the document. */
void device_groups_describe(const DeviceGroups *groups, Document *document);
void device_groups_release(DeviceGroups *groups);
