#include "gpu/context.h"

#include <cuda_runtime_api.h>

#if CUDART_VERSION < 12080
#error "shmoo needs CUDA Toolkit 12.8 or later, whose runtime launches kernels loaded from memory"
#endif

#define XYZ(shape) (unsigned)(shape).x, (unsigned)(shape).y, (unsigned)(shape).z

int64_t api_runtime_cuda(void)
{
    return setup_cuda_version(CUDART_VERSION);
}

bool api_start_runtime(int device_index, Error *error)
{
    cudaError_t status = cudaSetDevice(device_index);
    return status == cudaSuccess ||
           FAIL_UNAVAILABLE(error,
                            "the CUDA runtime did not start: %s (error %d); use --api driver",
                            cudaGetErrorString(status), status);
}

int api_set_attribute(const Kernel *kernel, CUfunction_attribute attribute, int value)
{
    _Static_assert((int)cudaFuncAttributeMaxDynamicSharedMemorySize ==
                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                       (int)cudaFuncAttributeNonPortableClusterSizeAllowed ==
                           CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED &&
                       (int)cudaFuncAttributePreferredSharedMemoryCarveout ==
                           CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                   "both APIs give the attributes the same numbers");
    if (kernel->api == API_RUNTIME)
        return cudaFuncSetAttribute(kernel->kernel, (enum cudaFuncAttribute)attribute, value);
    return driver.cuFuncSetAttribute(kernel->function, attribute, value);
}

static unsigned fill_attributes(const Launch *launch, CUlaunchAttribute attributes[2])
{
    _Static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute),
                   "both APIs lay out and number launch attributes alike");
    unsigned count = 0;
    if (launch_has_cluster(launch))
        attributes[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                .value.clusterDim = {XYZ(launch_cluster(launch))}};
    if (launch->cooperative)
        attributes[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    return count;
}

int64_t api_blocks_per_sm(const Kernel *kernel, const Launch *launch)
{
    int blocks;
    int threads = (int)shape_volume(launch_as_run(launch).block);
    return driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
               &blocks, kernel->function, threads, (unsigned)launch->dynamic_shared_bytes) ||
                   blocks < 0
               ? UNKNOWN
               : blocks;
}

int64_t api_resident_clusters(const Kernel *kernel, const Launch *launch)
{
    Launch run = launch_as_run(launch);
    run.cooperative = false;
    CUlaunchAttribute attributes[2];
    CUlaunchConfig config = {XYZ(run.grid), XYZ(run.block), (unsigned)run.dynamic_shared_bytes,
                             NULL,          attributes,     fill_attributes(&run, attributes)};
    int clusters;
    return driver.cuOccupancyMaxActiveClusters(&clusters, kernel->function, &config) ? UNKNOWN
                                                                                     : clusters;
}

int api_launch(const Kernel *kernel, const Launch *launch, void **arguments, CUstream stream)
{
    CUlaunchAttribute attributes[2];
    unsigned count = fill_attributes(launch, attributes);
    size_t shared = (size_t)launch->dynamic_shared_bytes;
    if (kernel->api == API_RUNTIME) {
        cudaLaunchConfig_t config = {{XYZ(launch->grid)},
                                     {XYZ(launch->block)},
                                     shared,
                                     stream,
                                     (cudaLaunchAttribute *)attributes,
                                     count};
        if (count > 0)
            return cudaLaunchKernelExC(&config, kernel->kernel, arguments);
        return cudaLaunchKernel(kernel->kernel, config.gridDim, config.blockDim, arguments, shared,
                                stream);
    }
    CUlaunchConfig config = {
        XYZ(launch->grid), XYZ(launch->block), (unsigned)shared, stream, attributes, count};
    if (count > 0)
        return driver.cuLaunchKernelEx(&config, kernel->function, arguments, NULL);
    return driver.cuLaunchKernel(kernel->function, XYZ(launch->grid), XYZ(launch->block),
                                 (unsigned)shared, stream, arguments, NULL);
}
