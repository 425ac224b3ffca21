/* Whether the driver and the runtime keep to their own interfaces. No kernel runs. */
#include "gpu/group.h"

#include <cuda_runtime_api.h>

/* Each name and version in the toolkit's cudaTypedefs.h, which the Makefile lists. */
static const struct {
    const char *name;
    int version;
    bool is_per_thread; /* it is the variant for a default stream in each thread */
} entry_points[] = {
#include <entry_points.inc>
};

/* A driver may lack a function altogether. One that it exports, it must find at each version that
 * it is new enough to know. */
static void check_entry_points(const JobGroup *group)
{
    int driver_version = 0;
    size_t found = 0;
    CHECKED(group, cuDriverGetVersion, &driver_version);
    FOR_EACH (entry, entry_points, COUNT_OF(entry_points)) {
        if (entry->version > driver_version || !driver_exports(entry->name))
            continue;
        void *address = NULL;
        int status = driver.cuGetProcAddress(entry->name, &address, entry->version,
                                             entry->is_per_thread
                                                 ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                                                 : CU_GET_PROC_ADDRESS_LEGACY_STREAM,
                                             NULL);
        if (status || !address)
            checked_conclude(group,
                             cell_failed(OUTCOME_REJECTED, STAGE_CONFIGURE,
                                         status ? status : CUDA_ERROR_NOT_FOUND),
                             "%s is not found at version %d", entry->name, entry->version);
        found++;
    }
    void *address = NULL;
    int answer = 0;
    if (CHECKED(group, cuGetProcAddress, "cuDriverGetVersion", &address, driver_version, 0, NULL) &&
        address)
        (*(__typeof__(driver.cuDriverGetVersion) *)&address)(&answer);
    checked_compare(group, driver_version, answer,
                    "the version from the function that was looked up");
    checked_conclude(group, (Cell){OUTCOME_PASS}, "%zu names and versions", found);
}

EXPERIMENT(480, "entry-points", "Entry points by version", .check = check_entry_points,
           .is_feature = true);

/* Those that toolkits 12.8 and 13 both have. */
/* clang-format off */
#define PROPERTIES(X) \
    X(major, COMPUTE_CAPABILITY_MAJOR) X(minor, COMPUTE_CAPABILITY_MINOR) X(warpSize, WARP_SIZE) \
    X(multiProcessorCount, MULTIPROCESSOR_COUNT) X(maxThreadsPerBlock, MAX_THREADS_PER_BLOCK) \
    X(maxThreadsDim[0], MAX_BLOCK_DIM_X) X(maxThreadsDim[1], MAX_BLOCK_DIM_Y) \
    X(maxThreadsDim[2], MAX_BLOCK_DIM_Z) X(maxGridSize[0], MAX_GRID_DIM_X) \
    X(maxGridSize[1], MAX_GRID_DIM_Y) X(maxGridSize[2], MAX_GRID_DIM_Z) \
    X(regsPerBlock, MAX_REGISTERS_PER_BLOCK) X(regsPerMultiprocessor, MAX_REGISTERS_PER_MULTIPROCESSOR) \
    X(sharedMemPerBlock, MAX_SHARED_MEMORY_PER_BLOCK) \
    X(sharedMemPerBlockOptin, MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) \
    X(sharedMemPerMultiprocessor, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) \
    X(reservedSharedMemPerBlock, RESERVED_SHARED_MEMORY_PER_BLOCK) \
    X(maxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR) \
    X(maxBlocksPerMultiProcessor, MAX_BLOCKS_PER_MULTIPROCESSOR) \
    X(totalConstMem, TOTAL_CONSTANT_MEMORY) X(l2CacheSize, L2_CACHE_SIZE) \
    X(persistingL2CacheMaxSize, MAX_PERSISTING_L2_CACHE_SIZE) X(memoryBusWidth, GLOBAL_MEMORY_BUS_WIDTH) \
    X(ECCEnabled, ECC_ENABLED) X(integrated, INTEGRATED) X(pciBusID, PCI_BUS_ID) \
    X(unifiedAddressing, UNIFIED_ADDRESSING) X(concurrentKernels, CONCURRENT_KERNELS) \
    X(cooperativeLaunch, COOPERATIVE_LAUNCH) X(clusterLaunch, CLUSTER_LAUNCH) \
    X(memoryPoolsSupported, MEMORY_POOLS_SUPPORTED)
/* clang-format on */

static void check_properties(const JobGroup *group)
{
    Context *context = group->context;
    struct cudaDeviceProp properties = {0};
    int index = (int)context->device.index;
    if (!api_start_runtime(index, IGNORE_ERROR))
        checked_conclude(group, cell_skipped(REMARK_UNSUPPORTED),
                         "the runtime does not start on this driver");
    if (!checked_passes(group) || !checked_call(group, "cudaGetDeviceProperties",
                                                cudaGetDeviceProperties(&properties, index)))
        return;
#define PAIR(member, attribute)                                                                    \
    {#member, (int64_t)properties.member, CU_DEVICE_ATTRIBUTE_##attribute},
    const struct {
        const char *name;
        int64_t value;
        CUdevice_attribute attribute;
    } pairs[] = {PROPERTIES(PAIR)};
    const Details *details = &context->channel->setup.details;
    size_t compared = 0;
    FOR_EACH (pair, pairs, COUNT_OF(pairs))
        if (details->has_attribute[pair->attribute])
            compared +=
                checked_compare(group, details->attributes[pair->attribute], pair->value,
                                "the runtime's %s, against the driver's attribute", pair->name);
    checked_compare(group, context->device.total_memory_bytes, (int64_t)properties.totalGlobalMem,
                    "the runtime's totalGlobalMem, against the driver's figure");
    checked_conclude(group, (Cell){OUTCOME_PASS}, "%zu properties equal the driver's figures",
                     compared + 1);
}

EXPERIMENT(490, "runtime-properties", "The runtime's properties", .check = check_properties,
           .is_feature = true);
