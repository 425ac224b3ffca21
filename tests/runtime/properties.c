/* The runtime is linked in, so the test device cannot stand in for it. Linked with --wrap, these
 * two calls take its place: they answer from the test device's attributes. */
#include "gpu/driver.h"

#include <cuda_runtime_api.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
cudaError_t __wrap_cudaSetDevice(int device UNUSED)
{
    return cudaSuccess;
}

static int attribute(CUdevice_attribute number)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, number, 0);
    return value;
}

#define OF(name) attribute(CU_DEVICE_ATTRIBUTE_##name)

cudaError_t __wrap_cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    *properties = (struct cudaDeviceProp){
        .major = OF(COMPUTE_CAPABILITY_MAJOR),
        .minor = OF(COMPUTE_CAPABILITY_MINOR),
        .warpSize = OF(WARP_SIZE),
        .multiProcessorCount = OF(MULTIPROCESSOR_COUNT),
        .maxThreadsPerBlock = OF(MAX_THREADS_PER_BLOCK),
        .maxThreadsDim = {OF(MAX_BLOCK_DIM_X), OF(MAX_BLOCK_DIM_Y), OF(MAX_BLOCK_DIM_Z)},
        .maxGridSize = {OF(MAX_GRID_DIM_X), OF(MAX_GRID_DIM_Y), OF(MAX_GRID_DIM_Z)},
        .regsPerBlock = OF(MAX_REGISTERS_PER_BLOCK),
        .regsPerMultiprocessor = OF(MAX_REGISTERS_PER_MULTIPROCESSOR),
        .sharedMemPerBlock = OF(MAX_SHARED_MEMORY_PER_BLOCK),
        .sharedMemPerBlockOptin = OF(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .sharedMemPerMultiprocessor = OF(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .reservedSharedMemPerBlock = OF(RESERVED_SHARED_MEMORY_PER_BLOCK),
        .maxThreadsPerMultiProcessor = OF(MAX_THREADS_PER_MULTIPROCESSOR),
        .maxBlocksPerMultiProcessor = OF(MAX_BLOCKS_PER_MULTIPROCESSOR),
        .totalConstMem = OF(TOTAL_CONSTANT_MEMORY),
        .l2CacheSize = OF(L2_CACHE_SIZE),
        .ECCEnabled = OF(ECC_ENABLED),
        .cooperativeLaunch = OF(COOPERATIVE_LAUNCH),
        .clusterLaunch = OF(CLUSTER_LAUNCH),
        .memoryPoolsSupported = OF(MEMORY_POOLS_SUPPORTED),
    };
    driver.cuDeviceTotalMem(&properties->totalGlobalMem, device);
    if (getenv("TEST_RUNTIME_IS_MIXED"))
        properties->sharedMemPerBlockOptin = (UINT64_C(1) << 32) + 1;
    return cudaSuccess;
}

/* Its name in toolkit 12. */
cudaError_t __wrap_cudaGetDeviceProperties_v2(struct cudaDeviceProp *properties, int device)
{
    return __wrap_cudaGetDeviceProperties(properties, device);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
