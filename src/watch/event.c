#include "watch/event.h"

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
