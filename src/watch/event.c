#include "watch/event.h"

#include <string.h>

const char *const act_names[ACT_COUNT] = {"launch",       "graph-node", "graph-instantiation",
                                          "graph-launch", "optin",      "load"};

size_t event_log_length(const char *driver_log)
{
    const char *address = strstr(driver_log, "0x");
    return address ? (size_t)(address - driver_log) : strlen(driver_log);
}
