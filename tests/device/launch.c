/* Launching: the checks, the planted faults, and the report that a real kernel would write. */
#include "tests/device/device.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const TestKernel *kernel;
    const CUlaunchConfig *config;
    unsigned cluster[3];
    bool has_cluster, cooperative;
    double threads, blocks;
    long nodes, opted_in;
    bool takes_required_block;
} Request;

#define BUSY_MARKER "test-device-is-busy"

static bool hanging;

static bool differs(const unsigned *required, const unsigned *sides)
{
    return required[0] && memcmp(required, sides, 3 * sizeof *sides) != 0;
}

static CUresult check_declarations(const Request *request)
{
    const TestKernel *kernel = request->kernel;
    const unsigned *cluster = request->cluster;
    const CUlaunchConfig *config = request->config;
    if (differs(kernel->required_block,
                (unsigned[]){config->blockDimX, config->blockDimY, config->blockDimZ}))
        return CUDA_ERROR_INVALID_VALUE;
    if (differs(kernel->required_cluster, cluster) ||
        (kernel->explicit_cluster && !request->has_cluster &&
         !(state.capturing && *kernel->name)) ||
        (kernel->max_cluster && (long)cluster[0] * cluster[1] * cluster[2] > kernel->max_cluster))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return CUDA_SUCCESS;
}

static CUresult check_shape(const Request *request)
{
    const CUlaunchConfig *config = request->config;
    if (request->threads < 1 || request->threads > (double)settings.threads ||
        config->blockDimZ > 64 || request->blocks < 1 || config->gridDimX > INT32_MAX ||
        config->gridDimY > settings.grid_y || config->gridDimZ > 65535)
        return (CUresult)settings.shape_error;
    if (request->kernel->bounds && request->threads > (double)request->kernel->bounds)
        return CUDA_ERROR_INVALID_VALUE;

    CUresult declared = settings.ignores_declarations ? CUDA_SUCCESS : check_declarations(request);
    if (declared)
        return declared;

    const unsigned *cluster = request->cluster;
    int largest;
    cuOccupancyMaxPotentialClusterSize(&largest, (CUfunction)request->kernel, config);
    unsigned size = cluster[0] * cluster[1] * cluster[2];
    if (size == 0 || size > (unsigned)largest || config->gridDimX % cluster[0] ||
        config->gridDimY % cluster[1] || config->gridDimZ % cluster[2])
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;

    /* A real graph checks the shared size first, and counts the room by the block as given. */
    bool is_users_node = state.capturing && *request->kernel->name;
    bool is_over_shared = config->sharedMemBytes > request->kernel->dynamic_limit;
    long threads = is_users_node && request->takes_required_block ? 1 : (long)request->threads;
    long resident =
        settings.sms * kernel_blocks_per_sm(request->kernel, threads, config->sharedMemBytes);
    if (request->cooperative && request->blocks > (double)resident &&
        !(is_users_node && is_over_shared))
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return is_over_shared ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static CUresult claim_resources(const Request *request)
{
    size_t frame = (size_t)request->kernel->local_bytes;
    if (frame > device_largest_frame())
        return CUDA_ERROR_INVALID_VALUE;
    if (request->threads > (double)kernel_max_threads(request->kernel))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    size_t needed = frame > state.stack_limit ? frame : state.stack_limit;
    if (needed == state.stack_bytes)
        return CUDA_SUCCESS;
    /* As the real driver does, it frees the old stack before it tries for the new. */
    state.stack_bytes = 0;
    if (device_free_bytes(needed) < 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    device_note_stack(needed);
    state.stack_limit = state.stack_bytes = needed;
    return CUDA_SUCCESS;
}

static bool planted(const Request *request, long threads)
{
    return request->threads == (double)threads &&
           (settings.only_device < 0 || settings.only_device == state.device);
}

/* True once in the working folder, whichever process asks. */
static bool first_time(void)
{
    int marker = open("test-device-has-faltered", O_CREAT | O_EXCL, 0600);
    return marker >= 0 && close(marker) == 0;
}

static void write_report(const Request *request, void **arguments)
{
    const TestKernel *kernel = request->kernel;
    const CUlaunchConfig *config = request->config;
    uint32_t *report;
    uint32_t token;
    memcpy(&report, arguments[0], sizeof report);
    memcpy(&token,
           kernel->args > 1 ? arguments[kernel->args - 1]
                            : (char *)arguments[0] + kernel->param_bytes - 4,
           sizeof token);
    timing_launch(token);
    if (!(token & 1)) {
        residency_write(kernel, config,
                        (long)request->cluster[0] * request->cluster[1] * request->cluster[2],
                        token, report);
        return;
    }
    const uint32_t words[] = {
        request->blocks <= 16384
            ? (uint32_t)(int64_t)(request->blocks * request->threads * (double)request->nodes)
            : 0,
        token,
        config->blockDimX,
        config->blockDimY,
        config->blockDimZ,
        config->gridDimX,
        config->gridDimY,
        config->gridDimZ,
        config->sharedMemBytes,
        kernel->static_bytes ? token & 0xff : 0,
        config->sharedMemBytes && !(token & 4) ? token & 0xff : 0,
        kernel->local_bytes && !kernel->is_debug_sample ? token & 0xff : 0,
    };
    /* Touching shared memory beyond the opt-in is a bug in the product. */
    if (config->sharedMemBytes > request->opted_in && !(token & 4))
        abort();
    memcpy(report, words, sizeof words);
    if (kernel->sees_cluster)
        memcpy(report + sizeof words / sizeof *words, request->cluster, sizeof request->cluster);
    report[0] -= planted(request, settings.wrong);
    /* With a block missing, the others wait for it in vain. */
    long per_sm = kernel_blocks_per_sm(kernel, (long)request->threads, config->sharedMemBytes);
    if (token & 2 && settings.weak_sm >= 0 && !settings.mps && per_sm > 1 &&
        request->blocks >= (double)(settings.sms * per_sm))
        report[0] += 0x40000000;
}

static CUresult run(const Request *request, void **arguments)
{
    /* On a real GPU this would run for too long, so being asked to is a bug in the product. */
    bool harmful =
        request->blocks * 0.6e-9 * 132 / (double)settings.sms > (settings.watchdog ? 0.3 : 4);
    /* So is running a user's kernel. */
    harmful = harmful || *request->kernel->name;
    if (request->kernel->work && !harmful) {
        work_run(request->kernel, request->config, arguments[0]);
        return CUDA_SUCCESS;
    }
    if (harmful || planted(request, settings.crash) ||
        (planted(request, settings.fluke) && first_time()))
        abort();
    if (planted(request, settings.hole) || (planted(request, settings.flake) && first_time()))
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    if (planted(request, settings.sticky))
        state.sticky_error = CUDA_ERROR_ILLEGAL_ADDRESS;
    if (planted(request, settings.hang))
        hanging = true;
    if (planted(request, settings.slow))
        close(creat(BUSY_MARKER, 0600));

    if (request->kernel->param_bytes)
        write_report(request, arguments);
    else
        timing_launch(1);
    return CUDA_SUCCESS;
}

/* Changes the configuration to what the kernel's declarations make of it. */
static Request read_request(const TestKernel *kernel, CUlaunchConfig *config)
{
    Request request = {kernel, config, {1, 1, 1}, kernel->required_cluster[0] > 0};
    request.opted_in = kernel->dynamic_limit;
    if (request.has_cluster)
        memcpy(request.cluster, kernel->required_cluster, sizeof request.cluster);
    if (kernel->counts_clusters) {
        config->gridDimX *= request.cluster[0];
        config->gridDimY *= request.cluster[1];
        config->gridDimZ *= request.cluster[2];
    }
    if (kernel->required_block[0] && config->blockDimX == 1 && config->blockDimY == 1 &&
        config->blockDimZ == 1) {
        request.takes_required_block = true;
        config->blockDimX = kernel->required_block[0];
        config->blockDimY = kernel->required_block[1];
        config->blockDimZ = kernel->required_block[2];
    }
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
            memcpy(request.cluster, &config->attrs[i].value.clusterDim, sizeof request.cluster);
            request.has_cluster = true;
        }
        request.cooperative |= config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    }
    request.threads = (double)config->blockDimX * config->blockDimY * config->blockDimZ;
    request.blocks = (double)config->gridDimX * config->gridDimY * config->gridDimZ;
    return request;
}

CUresult launch_captured(const CUlaunchConfig *config, CUfunction function, void **arguments,
                         long nodes)
{
    CUlaunchConfig copy = *config;
    Request request = read_request((const TestKernel *)function, &copy);
    request.nodes = nodes;
    CUresult status = claim_resources(&request);
    return status ? status : run(&request, arguments);
}

CUresult launch_instantiate(const CUlaunchConfig *config, CUfunction function)
{
    CUlaunchConfig copy = *config;
    Request request = read_request((const TestKernel *)function, &copy);
    if ((size_t)request.kernel->local_bytes > device_largest_frame())
        return CUDA_ERROR_UNKNOWN;
    if (planted(&request, settings.crash))
        abort();
    return planted(&request, settings.hole) ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
                                            : claim_resources(&request);
}

/* The host is told only of a stack that cannot grow. */
static CUresult launch_child(const TestKernel *child, const uint32_t *order)
{
    uint32_t *report;
    memcpy(&report, order + 8, sizeof report);
    char *parameters = calloc(1, (size_t)child->param_bytes + 12);
    memcpy(parameters, &report, sizeof report);
    memcpy(parameters + (child->param_bytes ? child->param_bytes - 4 : 8), order + 7, 4);
    TestKernel lax = *child;
    lax.args = 1;
    bool is_raised = child->dynamic_limit + child->static_bytes > 49152;
    if (!settings.keeps_optin)
        lax.dynamic_limit = (is_raised ? settings.optin : 49152) - child->static_bytes;
    CUlaunchConfig config = {order[0], order[1], order[2], order[4], order[5], order[6], order[3]};
    Request request = read_request(&lax, &config);
    request.nodes = 1;
    request.opted_in = child->dynamic_limit;
    state.is_marked = true;
    CUresult refusal = check_shape(&request);
    if (request.threads > (double)kernel_max_threads(child) ||
        request.threads > (double)settings.device_threads ||
        child->param_bytes > settings.device_params)
        refusal = CUDA_ERROR_INVALID_VALUE;
    CUresult status = refusal ? CUDA_SUCCESS : claim_resources(&request);
    if (!status && !refusal)
        refusal = run(&request, (void *[]){parameters});
    if (refusal)
        report[15] = refusal == CUDA_ERROR_INVALID_CLUSTER_SIZE ? refusal : 9;
    free(parameters);
    return status;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra)
{
    if (((const TestKernel *)function)->child)
        return launch_child(((const TestKernel *)function)->child, arguments[0]);
    CUlaunchConfig copy = *config;
    Request request = read_request((const TestKernel *)function, &copy);
    CUresult status = state.sticky_error ? state.sticky_error : check_shape(&request);
    if (!status && state.capturing)
        graph_add_node(config, function, arguments);
    return status || state.capturing ? status : launch_captured(config, function, arguments, 1);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned dynamic_bytes, CUstream stream, void **arguments, void **extra)
{
    CUlaunchConfig config = {grid_x, grid_y, grid_z, block_x, block_y, block_z, dynamic_bytes};
    return cuLaunchKernelEx(&config, function, arguments, extra);
}

CUresult cuCtxSynchronize(void)
{
    while (hanging)
        pause();
    residency_end();
    timing_drain();
    if (settings.busy_us)
        usleep((unsigned)settings.busy_us);
    if (settings.slow >= 0 && access(BUSY_MARKER, F_OK) == 0) {
        sleep(1);
        unlink(BUSY_MARKER);
    }
    return state.sticky_error;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    *stream = (CUstream)&state;
    return CUDA_SUCCESS;
}
