#include "watch/event.h"

#include <string.h>

const char *const act_names[ACT_COUNT] = {"launch", "graph-node", "graph-instantiation",
                                          "graph-launch", "optin"};

bool act_is_launch(Act act)
{
    return act == ACT_LAUNCH || act == ACT_GRAPH_LAUNCH;
}

bool asked_is_truncated(Act act, const Asked *asked)
{
    return act == ACT_LAUNCH && (uint64_t)asked->shared_bytes > UINT32_MAX;
}

size_t event_log_length(const char *driver_log)
{
    const char *address = strstr(driver_log, "0x");
    return address ? (size_t)(address - driver_log) : strlen(driver_log);
}
