#include "watch/inject/calls.h"

#include "gpu/driver.h"
#include "gpu/query.h"
#include "launch/codes.h"
#include "watch/inject/handles.h"
#include "watch/inject/python.h"
#include "watch/inject/slots.h"
#include "watch/inject/stack.h"
#include "watch/inject/suspects.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Either kind of handle as a function of the current context, or NULL. */
static CUfunction function_of(void *handle)
{
    CUfunction function;
    if (handle && driver.cuKernelGetFunction(&function, handle) == CUDA_SUCCESS)
        return function;
    return query_attribute(handle, CU_FUNC_ATTRIBUTE_NUM_REGS) == UNKNOWN ? NULL : handle;
}

static void read_node_attributes(CUgraphNode node, Asked *asked)
{
    static const int ids[] = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                              CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, LAUNCH_CLUSTER_MODE,
                              LAUNCH_SHARED_MODE};
    CUlaunchAttributeValue value;
    /* One that was never set reads as zero. */
    FOR_EACH (id, ids, COUNT_OF(ids))
        if (!driver.cuGraphKernelNodeGetAttribute(node, *id, &value) && value.clusterDim.x > 0)
            asked_take_attribute(asked, *id, &value);
}

static bool has_too_many_threads(const Attempt *attempt)
{
    int64_t most =
        query_attribute(function_of(attempt->handle), CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    return most != UNKNOWN && shape_volume(attempt->asked.block) > most;
}

/* `named` is a node's address, or 0 to go by the threads. */
static bool take_if_refused(CUgraphNode node, uintptr_t named, Attempt *attempt)
{
    CUDA_KERNEL_NODE_PARAMS parameters;
    Attempt candidate = blank_attempt;
    if (driver.cuGraphKernelNodeGetParams(node, &parameters))
        return false;
    attempt_read_node(&parameters, &candidate);
    if (named ? (uintptr_t)node != named : !has_too_many_threads(&candidate))
        return false;
    read_node_attributes(node, &candidate.asked);
    *attempt = candidate;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): graphs nest. */
static bool search_graph(CUgraph graph, uintptr_t named, Attempt *attempt)
{
    size_t count = 0;
    driver.cuGraphGetNodes(graph, NULL, &count);
    CUgraphNode *nodes = calloc(count + 1, sizeof(CUgraphNode));
    if (!nodes || driver.cuGraphGetNodes(graph, nodes, &count))
        count = 0;
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUgraph child;
        driver.cuGraphNodeGetType(nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            found = take_if_refused(nodes[i], named, attempt);
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                 !driver.cuGraphChildGraphNodeGetGraph(nodes[i], &child))
            found = search_graph(child, named, attempt);
    }
    free(nodes);
    return found;
}

/* Fills the attempt from the kernel node that kept its graph from being instantiated: the one that
 * the driver's log names, or else one with more threads than its kernel takes. */
static void find_refused_node(const char *driver_log, Attempt *attempt)
{
    const char *address = strstr(driver_log, " 0x");
    if (!address || !search_graph(attempt->graph, strtoull(address, NULL, 16), attempt))
        search_graph(attempt->graph, 0, attempt);
}

static void describe_device(Device *device)
{
    CUdevice ordinal;
    if (driver.cuCtxGetDevice(&ordinal) == CUDA_SUCCESS)
        query_device(phrase("%d", ordinal).text, device, IGNORE_ERROR);
}

/* A launch's own mode comes before its kernel's. */
static void query_kernel(void *handle, Resources *resources, Asked *asked)
{
    CUfunction function = function_of(handle);
    *resources = query_resources(function);
    if (function && asked->shared_mode == MODE_DEFAULT)
        asked->shared_mode =
            number_or(query_attribute(function, (CUfunction_attribute)FUNCTION_SHARED_MODE), 0);
}

static void query_driver(void *handle, Event *event)
{
    /* The memory comes first, because asking about a kernel can load it. */
    describe_device(&event->setup.device);
    event->setup.device.free_memory_bytes = query_free_bytes();
    event->setup.device.stack_bytes = query_stack_bytes();
    query_versions(&event->setup);
    query_kernel(handle, &event->resources, &event->asked);
}

static const char *name_of(void *handle)
{
    const char *name;
    CUfunction function = driver.get_name ? function_of(handle) : NULL;
    return function && driver.get_name(&name, function) == CUDA_SUCCESS ? name : "";
}

/* For a handle that is no kernel's, and in the call that starts CUDA, CUPTI's name is stray bytes.
 */
static const char *trusted_name(const FinishedCall *finished)
{
    const char *name = finished->data->symbolName;
    if (finished->call->action != ACTION_LAUNCH || !name ||
        name == finished->attempt.host_function || finished->error == CODE_INVALID_HANDLE ||
        finished->error == CODE_INVALID_FUNCTION)
        return "";
    return name_is_plausible(name) ? name : "";
}

/* Finds the handle that the call's arguments lack, and returns the kernel's name, or "". */
static const char *identify_kernel(FinishedCall *finished)
{
    Attempt *attempt = &finished->attempt;
    const char *name = attempt->loading.name ? attempt->loading.name : trusted_name(finished);
    if (attempt->graph)
        find_refused_node(finished->driver_log, attempt);
    if (finished->error == CODE_INVALID_HANDLE)
        attempt->handle = NULL;
    else if (!attempt->handle && !code_is_missing_image(finished->error))
        attempt->handle = *name ? handles_find(name, finished->data->context) : finished->loaded;
    const char *refused = handles_noted(attempt->host_function, NOTE_NAME);
    if (*name)
        return name;
    return refused && code_is_missing_image(finished->error) ? refused : name_of(attempt->handle);
}

static const LoadedCode *code_of(const Attempt *attempt)
{
    if (attempt->loading.made)
        return handles_code_of(&attempt->loading);
    return handles_noted(attempt->handle ? attempt->handle : attempt->host_function, NOTE_CODE);
}

/* Calls `work` where it may query the driver, and read what the program passed. */
static bool run_queries(void (*work)(void *context), void *context)
{
    /* In any other mode, a question to the driver could spoil a stream capture. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool relaxed = driver.cuThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;
    bool survived = guard_run(work, context);
    if (relaxed)
        driver.cuThreadExchangeStreamCaptureMode(&mode);
    return survived;
}

typedef struct {
    FinishedCall *finished;
    Stack stack;
    PythonStack python;
    const char *kernel;
    bool is_guarded; /* so the interpreter's memory may be read */
    Event *event;    /* NULL for a repeat */
} FailedCall;

static uint64_t error_key(int error)
{
    const uint64_t words[] = {(uint64_t)getpid(), (uint64_t)error};
    return XXH64(words, sizeof words, 0);
}

/* The name counts as well as the handle, which an unloaded kernel passes on to the next. */
static uint64_t failure_key(const FailedCall *failed)
{
    const FinishedCall *finished = failed->finished;
    const Attempt *attempt = &finished->attempt;
    uint64_t key = error_key(finished->error);
    /* After a kernel's fault every call fails alike, and one report says it all. */
    if (code_is_sticky(finished->error))
        return key;
    const void *addresses[] = {finished->call, attempt->handle};
    key = XXH64(addresses, sizeof addresses, key + attempt->asked.cooperative);
    key = XXH64(failed->kernel, strlen(failed->kernel), key);
    key = XXH64(finished->driver_log, event_log_length(finished->driver_log), key);
    key = XXH64(&attempt->asked, offsetof(Asked, cooperative), key);
    /* The interpreter's own frames change as it optimises a line. */
    if (failed->python.count)
        return XXH64(failed->python.list, failed->python.count * sizeof *failed->python.list, key);
    return XXH64(failed->stack.returns, sizeof failed->stack.returns, key);
}

/* As torchrun, Open MPI, MPICH and Slurm give it. One launcher may run inside a later one. */
static int64_t rank_of_process(void)
{
    static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "SLURM_PROCID"};
    FOR_EACH (variable, variables, COUNT_OF(variables)) {
        const char *digits = getenv(*variable);
        if (digits && *digits && !digits[strspn(digits, "0123456789")])
            return strtoll(digits, NULL, 10);
    }
    return UNKNOWN;
}

static void fill_event(const FailedCall *failed, Event *event)
{
    const FinishedCall *finished = failed->finished;
    event->action = finished->call->action;
    event->error = finished->error;
    event->blocking = launches_block();
    event->is_from_log = !finished->data;
    event->process = getpid();
    event->rank = rank_of_process();
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    event->time_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    event->asked = finished->attempt.asked;
    event->setup = setup_blank();
    event->setup.api =
        finished->call->domain == CUPTI_CB_DOMAIN_RUNTIME_API ? API_RUNTIME : API_DRIVER;
    SET_TEXT(event->call, finished->name);
    SET_TEXT(event->program, program_invocation_short_name);
    SET_TEXT(event->kernel, failed->kernel);
    SET_TEXT(event->driver_log, finished->driver_log);
    /* While it writes to its log the driver may hold a lock, so it is asked nothing. */
    if (event->is_from_log)
        event->resources = query_resources(NULL);
    else
        query_driver(finished->attempt.handle, event);
    if (code_is_sticky(event->error) && !finished->shared->is_light)
        suspects_describe(&event->suspects);
    const LoadedCode *code = code_of(&finished->attempt);
    if (code)
        event->code = *code;
    event->frame_count = stack_describe(&failed->stack, event->frames, EVENT_FRAME_LIMIT);
    if (failed->is_guarded)
        python_describe(&failed->python, &event->python);
}

static void publish_failure(void *context)
{
    FailedCall *failed = context;
    SharedLog *shared = failed->finished->shared;
    uint64_t key = failure_key(failed);
    Event *event = shared_log_repeat(shared, key) ? NULL : shared_log_claim(shared);
    if (!event)
        return;
    fill_event(failed, event);
    /* A thread that did not get the guard may have published the same in the meantime. */
    if (shared_log_repeat(shared, key))
        return;
    shared_log_publish(shared, event, key);
    failed->event = event;
}

static void log_failure(void *context)
{
    FailedCall *failed = context;
    FinishedCall *finished = failed->finished;
    /* A call that returns a fault says nothing of its own kernel, unless it has waited for it. */
    bool has_waited = launches_block() && finished->call->action == ACTION_LAUNCH;
    if (finished->data && (has_waited || !code_is_sticky(finished->error)))
        failed->kernel = identify_kernel(finished);
    failed->is_guarded = true;
    python_capture(&failed->python);
    publish_failure(failed);
}

bool facts_log_failure(FinishedCall *finished)
{
    if (code_is_sticky(finished->error)) {
        if (shared_log_repeat(finished->shared, error_key(finished->error)))
            return true;
        suspects_await_launches();
    }
    FailedCall failed = {finished, stack_capture(), .kernel = ""};
    /* The thread in the guard may be asking the driver, and so waiting to write to this log. */
    bool survived = finished->data ? run_queries(log_failure, &failed)
                                   : guard_run_or(log_failure, publish_failure, &failed);
    if (failed.event)
        shared_log_await_report(finished->shared, failed.event);
    return survived;
}

typedef struct {
    FinishedCall *finished;
    Stack stack;
    LaunchTally *tally;
} WorkedCall;

/* A grid is kept only as the largest. Where all blocks must be resident, their number matters too.
 */
static uint64_t hash_asked(const Asked *asked, uint64_t seed)
{
    const int64_t words[] = {asked->block.x,
                             asked->block.y,
                             asked->block.z,
                             asked->cluster.x,
                             asked->cluster.y,
                             asked->cluster.z,
                             asked->shared_bytes,
                             asked->shared_mode,
                             asked->cluster_mode,
                             asked->cooperative ? asked->grid.x : 0,
                             asked->cooperative ? asked->grid.y << 32 | asked->grid.z : 0};
    return XXH64(words, sizeof words, seed);
}

/* Unlike a handle, this key is the same in every process. */
static uint64_t success_key(const Success *success)
{
    const Resources *has = &success->resources;
    uint64_t key = hash_asked(&success->asked, 2 * success->device.capability + has->nonportable);
    key = XXH64(has, offsetof(Resources, nonportable), key);
    key = XXH64(success->code.path, strlen(success->code.path), key);
    return XXH64(success->kernel, strlen(success->kernel), key) | 1;
}

static void log_success(void *context)
{
    /* Too large for every thread's stack, and only one is here at a time. */
    static Success success;
    static Frame caller;
    WorkedCall *worked = context;
    Attempt *attempt = &worked->finished->attempt;
    SET_TEXT(success.kernel, identify_kernel(worked->finished));
    const LoadedCode *code = code_of(attempt);
    success.code = code ? *code : (LoadedCode){.path = ""};
    SET_TEXT(success.caller, stack_describe(&worked->stack, &caller, 1) ? caller.module : "");
    success.asked = attempt->asked;
    query_kernel(attempt->handle, &success.resources, &success.asked);
    success.device = setup_blank().device;
    describe_device(&success.device);
    worked->tally =
        shared_log_enter_success(worked->finished->shared, &success, success_key(&success));
}

bool facts_log_success(FinishedCall *finished)
{
    static Slots seen;
    static LaunchTally without_room;
    const Attempt *attempt = &finished->attempt;
    const void *handles[] = {attempt->handle, attempt->host_function, finished->data->context,
                             handles_noted(attempt->handle, NOTE_VERSION)};
    uint64_t key = hash_asked(&attempt->asked, XXH64(handles, sizeof handles, 0));
    Slot *slot = slots_find(&seen, key);
    LaunchTally *tally = slot ? slot->value : NULL;

    if (!tally) {
        WorkedCall worked = {finished, stack_capture()};
        if (!run_queries(log_success, &worked))
            return false;
        tally = worked.tally ? worked.tally : &without_room;
        slot = slots_claim(&seen, key, &(bool){false});
        if (slot)
            slot->value = tally;
    }
    if (tally == &without_room)
        finished->shared->unrecorded++;
    else
        launch_tally_add(tally, attempt->asked.grid);
    return true;
}
