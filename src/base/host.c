#include "base/host.h"

#include "base/escape.h"
#include "base/file.h"

#include <unistd.h>

static char *read_or_empty(const char *path)
{
    Bytes text;
    return file_read(path, 16 * MIB, &text, IGNORE_ERROR) ? text.data : text_copy("");
}

Phrase host_cpu_name(void)
{
    AUTO_FREE char *text = read_or_empty("/proc/cpuinfo");
    /* Arm has only a part number. */
    const char *line =
        strstr(text, "model name") ? strstr(text, "model name") : strstr(text, "CPU part");
    const char *value = line ? strstr(line, ": ") : NULL;
    Phrase name = value ? phrase("%.*s", (int)strcspn(value + 2, "\n"), value + 2) : (Phrase){""};
    escape_controls(name.text);
    return name;
}

HostTicks host_ticks(void)
{
    enum {
        IDLE = 3,
        IO_WAIT = 4,
        COLUMNS = 8
    };
    AUTO_FREE char *text = read_or_empty("/proc/stat");
    HostTicks ticks = {.processors = sysconf(_SC_NPROCESSORS_ONLN)};
    char *at = text + strcspn(text, " ");
    for (int column = 0; column < COLUMNS; column++) {
        int64_t count = strtoll(at, &at, 10);
        ticks.total += count;
        ticks.busy += column == IDLE || column == IO_WAIT ? 0 : count;
    }
    return ticks;
}

bool host_was_loaded(HostTicks before, HostTicks after)
{
    const double own = 1.25; /* with the driver's threads */
    double processors = (double)after.processors;
    double share =
        (double)(after.busy - before.busy) / (double)number_max(after.total - before.total, 1);
    return share * processors - own > processors / 4;
}
