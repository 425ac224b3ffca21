/* The worker's side of dry launches. */
#include "base/file.h"
#include "gpu/group.h"
#include "gpu/query.h"
#include "launch/codes.h"
#include "model/predict.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool read_image(Context *context, Error *error)
{
    const ModuleLoad *module = &context->channel->module;
    int descriptor = open(module->path, O_RDONLY | O_CLOEXEC);
    context->user_image = memory_take(module->bytes);
    bool whole = pread(descriptor, context->user_image, module->bytes, (off_t)module->offset) ==
                     (ssize_t)module->bytes ||
                 FAIL_UNAVAILABLE(error, "cannot read %s: %s", module->path, strerror(errno));
    close(descriptor);
    return whole;
}

static CUresult add_kernel(Context *context, CUkernel handle, FILE *list)
{
    Kernel *kernel = ARRAY_PUSH(context->kernels, context->kernel_count);
    *kernel = (Kernel){.kernel = handle, .api = context->channel->setup.api};
    const char *name;
    CUresult status = driver.cuKernelGetFunction(&kernel->function, handle);
    if (status || (status = driver.get_name(&name, kernel->function)))
        return status;
    kernel->measures = query_resources(kernel->function);
    fwrite(&kernel->measures, sizeof kernel->measures, 1, list);
    fwrite(name, strlen(name) + 1, 1, list);
    context_beat(context);
    return CUDA_SUCCESS;
}

static CUresult load_kernels(Context *context, FILE *list)
{
    unsigned count = 0;
    CUresult status =
        context_load_library(context->user_image, &context->channel->load, &context->user_library);
    if (status || (status = driver.count_kernels(&count, context->user_library)))
        return status;
    /* A module that does not load lists no kernel, and only this call tells why. */
    if (count == 0)
        return driver.cuLibraryGetModule(&(CUmodule){NULL}, context->user_library);
    AUTO_FREE CUkernel *handles = memory_zeroed(count, sizeof(CUkernel));
    status = driver.list_kernels(handles, count, context->user_library);
    for (unsigned i = 0; !status && i < count; i++)
        status = add_kernel(context, handles[i], list);
    return status;
}

bool dry_load_module(Context *context, Error *error)
{
    Channel *channel = context->channel;
    if (!driver.count_kernels || !driver.list_kernels || !driver.get_name)
        return FAIL_UNAVAILABLE(error, "--via dry needs a driver for CUDA 12.4 or later, which can "
                                       "list the kernels of a module");
    if (context->user_library)
        driver.cuLibraryUnload(context->user_library);
    free(context->user_image);
    free(context->kernels);
    context->kernels = NULL;
    context->kernel_count = 0;
    if (!read_image(context, error))
        return false;
    AUTO_FREE Bytes list;
    FILE *out = text_stream(&list);
    channel->load = (Load){.jit_max_regs = UNKNOWN};
    channel->load.error = (int)load_kernels(context, out);
    fclose(out);
    int descriptor = channel->module.list_descriptor;
    return (ftruncate(descriptor, 0) == 0 && lseek(descriptor, 0, SEEK_SET) == 0 &&
            file_write_descriptor(descriptor, list)) ||
           FAIL_UNAVAILABLE(error, "cannot pass on the list of kernels: %s", strerror(errno));
}

/* Capture alone checks all but the registers and the frame, and reserves nothing. */
static Cell try_without_stack(Context *context, const Job *job)
{
    CUgraph graph;
    int status = graph_capture(context, job, &graph);
    if (status)
        return cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, status);
    driver.cuGraphDestroy(graph);
    return cell_skipped(REMARK_LARGE_FRAME);
}

/* A launch puts the kernel's required block in place of 1x1x1 before it counts the room for a
 * cooperative grid. A graph counts first, and would accept too many blocks. */
static Cell try_with_required_block(Context *context, Job *job)
{
    Shape asked = job->launch.block;
    if (job->launch.cooperative)
        job->launch.block = launch_as_run(&job->launch).block;
    Cell cell = submit_as_graph_node(context, job);
    job->launch.block = asked;
    return cell;
}

/* A graph gives the answer of a launch, but for what is corrected here. */
static Cell try_launch(Context *context, Job *job)
{
    const Resources *kernel = &context->kernels[job->slot].measures;
    bool is_over_limit = kernel->local_bytes > context->model.limits.of[LIMIT_LOCAL];
    int64_t stack_bytes =
        number_multiply(kernel->local_bytes, model_resident_threads(&context->model));
    if (!is_over_limit && kernel->local_bytes > context->device.stack_bytes &&
        stack_bytes > context->channel->module.memory_bound_bytes)
        return try_without_stack(context, job);

    Cell cell = try_with_required_block(context, job);
    int expected_error = model_predict(&context->model, &job->launch).error;
    bool lacks_cluster =
        kernel->explicit_cluster && kernel->cluster.x <= 0 && !launch_sets_cluster(&job->launch);
    if (lacks_cluster && (cell_works(cell) || expected_error == CODE_INVALID_CLUSTER_SIZE))
        return cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, CODE_INVALID_CLUSTER_SIZE);
    if (is_over_limit && cell.error == CUDA_ERROR_UNKNOWN)
        cell.error = CODE_INVALID_VALUE;
    /* A launch finds no room for a block that does not fit, before it looks at the reason. */
    if (!cell_works(cell) && expected_error == CODE_COOPERATIVE_TOO_LARGE)
        cell.error = CODE_COOPERATIVE_TOO_LARGE;
    cell.remark = cell_works(cell) ? REMARK_DRY : REMARK_NONE;
    return cell;
}

void dry_attempt(const JobGroup *group)
{
    FOR_EACH (job, group->jobs, group->count)
        job->cell = try_launch(group->context, job);
}
