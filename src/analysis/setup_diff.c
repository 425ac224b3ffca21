#include "analysis/setup_diff.h"

#include "base/memory.h"

typedef struct {
    SetupChange *list;
    size_t count;
} SetupChanges;

static void compare_text(SetupChanges *changes, const char *what, const char *old, const char *new)
{
    if (!text_equal(old, new))
        *ARRAY_PUSH(changes->list, changes->count) = (SetupChange){
            what, phrase("%s", *old ? old : "none"), phrase("%s", *new ? new : "none")};
}

static void compare_number(SetupChanges *changes, const char *what, int64_t old, int64_t new,
                           Unit unit)
{
    compare_text(changes, what, old == UNKNOWN ? "" : value_text(old, unit).text,
                 new == UNKNOWN ? "" : value_text(new, unit).text);
}

static void compare_switch(SetupChanges *changes, const char *what, bool old, bool new)
{
    compare_text(changes, what, old ? "on" : "off", new ? "on" : "off");
}

SetupChange *setup_diff(const Setup *old, const Setup *new, size_t *count)
{
    SetupChanges changes = {0};
    const Device *before = &old->device;
    const Device *after = &new->device;
    compare_text(&changes, "source", setup_source(old), setup_source(new));
    compare_text(&changes, "GPU", before->name, after->name);
    compare_number(&changes, "compute capability", before->capability, after->capability,
                   UNIT_VERSION);
    compare_text(&changes, "kernel driver", old->kernel_driver, new->kernel_driver);
    compare_text(&changes, "user-mode driver", old->user_driver, new->user_driver);
    compare_number(&changes, "driver's CUDA version", old->driver_cuda, new->driver_cuda,
                   UNIT_VERSION);
    compare_number(&changes, "runtime", old->runtime_cuda, new->runtime_cuda, UNIT_VERSION);
    compare_text(&changes, "compiler", old->compiler, new->compiler);
    compare_text(&changes, "route", route_names[old->route], route_names[new->route]);
    compare_text(&changes, "API", api_names[old->api], api_names[new->api]);
    compare_number(&changes, "PTX ISA", old->ptx_isa, new->ptx_isa, UNIT_VERSION);
    compare_text(&changes, "compute mode", before->compute_mode, after->compute_mode);
    compare_switch(&changes, "MIG", before->mig, after->mig);
    compare_switch(&changes, "MPS", before->mps, after->mps);
    compare_switch(&changes, "watchdog", before->watchdog, after->watchdog);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        if (before->reported.of[limit] != after->reported.of[limit])
            compare_number(&changes, limit_names[limit], before->reported.of[limit],
                           after->reported.of[limit], UNIT_COUNT);
    compare_text(&changes, "shmoo", old->shmoo, new->shmoo);
    *count = changes.count;
    return changes.list;
}

static bool behaviour_changed(const Diff *diff)
{
    for (size_t i = 0; i < diff->change_count; i++)
        if (change_result(&diff->changes[i], true) == RESULT_FAIL)
            return true;
    return false;
}

Phrase setup_diff_suspect(const Diff *diff)
{
    if (!behaviour_changed(diff))
        return (Phrase){""};
    if (diff->only_runtime_errors && diff->old.runtime_cuda != diff->new.runtime_cuda)
        return phrase(
            "The changed errors point at the runtime (%s to %s): the same launches get the "
            "same answers as before through the driver API.",
            value_text(diff->old.runtime_cuda, UNIT_VERSION).text,
            value_text(diff->new.runtime_cuda, UNIT_VERSION).text);
    size_t count;
    AUTO_FREE SetupChange *changes = setup_diff(&diff->old, &diff->new, &count);
    if (count == 0)
        return phrase(
            "Nothing recorded differs in the set-up, so suspect the device or its state.");
    if (count == 1)
        return phrase("This points at the %s (%s to %s), the only difference in the set-up.",
                      changes->what, changes->old.text, changes->new.text);
    return phrase("Several things differ in the set-up; change one at a time to find the cause.");
}
