#include "tests/device/device.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Settings settings;

#define SETTING(name, usual)                                                                       \
    {                                                                                              \
#name, &settings.name, usual                                                               \
    }

static const struct {
    const char *name;
    long *value;
    long usual;
} known[] = {
    SETTING(devices, 1),      SETTING(driver, 12040),
    SETTING(capability, 90),  SETTING(sms, 132),
    SETTING(mig, 0),          SETTING(slow, -1),
    SETTING(watchdog, 0),     SETTING(free_mib, 80000),
    SETTING(clusters, 1),     SETTING(serial, 0),
    SETTING(threads, 1024),   SETTING(reported_threads, 1024),
    SETTING(grid_y, 65535),   SETTING(optin, 232448),
    SETTING(reg_unit, 256),   SETTING(granularity, 4),
    SETTING(shape_error, 1),  SETTING(hog_overhead, 5),
    SETTING(hole, -1),        SETTING(wrong, -1),
    SETTING(crash, -1),       SETTING(sticky, -1),
    SETTING(hang, -1),        SETTING(flake, -1),
    SETTING(fluke, -1),       SETTING(crash_loading, -1),
    SETTING(only_device, -1), SETTING(busy, -1),
    SETTING(broken, 0),       SETTING(stack_factor, 1),
};

static void apply(const char *name, const char *value)
{
    for (size_t i = 0; value && i < sizeof known / sizeof *known; i++) {
        if (strcmp(known[i].name, name) == 0) {
            *known[i].value = strtol(value, NULL, 10);
            return;
        }
    }
    fprintf(stderr, "test device: unknown setting %s\n", name);
    abort();
}

void settings_read(void)
{
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        *known[i].value = known[i].usual;
    char words[1024];
    const char *given = getenv("TEST_DEVICE");
    snprintf(words, sizeof words, "%s", given ? given : "");
    char *rest;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const char *name = strsep(&word, "=");
        apply(name, word);
    }
}
