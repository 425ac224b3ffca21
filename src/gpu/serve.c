#include "gpu/worker.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "gpu/group.h"
#include "gpu/observe.h"
#include "gpu/query.h"
#include "gpu/visible.h"

#include <sys/resource.h>
#include <unistd.h>

static bool answer(Context *context, Request request)
{
    Channel *channel = context->channel;
    switch (request) {
    case REQUEST_LIST:
        visible_narrow(channel->selector);
        return driver_open(&channel->error) &&
               query_devices(channel->devices, &channel->device_count, &channel->error);
    case REQUEST_OPEN:
        return context_open(context, &channel->error);
    case REQUEST_LOAD:
        return context_load(context, &channel->error);
    case REQUEST_RUN:
        return groups_run(context);
    case REQUEST_INSPECT:
        return observe_job(context);
    }
    return false;
}

_Noreturn void serve_requests(Channel *channel, int socket)
{
    interrupt_ignore();
    /* Standard output is for the supervisor's results. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    /* A crash is an outcome here, and may happen many times. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    Context *context = memory_zeroed(1, sizeof *context);
    context->channel = channel;
    for (unsigned char byte; read(socket, &byte, 1) == 1;) {
        byte = answer(context, (Request)byte);
        if (write(socket, &byte, 1) != 1)
            break;
    }
    _exit(0);
}
