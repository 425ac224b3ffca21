/* Blocks on SMs, and kernels side by side. */
#include "tests/device/device.h"

static long grids_running;

static long blocks_per_sm(const TestKernel *kernel, const CUlaunchConfig *config)
{
    return kernel_blocks_per_sm(kernel,
                                (long)config->blockDimX * config->blockDimY * config->blockDimZ,
                                config->sharedMemBytes);
}

/* Its SMs are in groups as large as its largest cluster, and a cluster stays within one. */
static long sms_in_use(long cluster_size)
{
    long group = settings.largest_cluster;
    return settings.sms / group * (group - group % cluster_size) +
           settings.sms % group / cluster_size * cluster_size;
}

static long resident_clusters(const TestKernel *kernel, const CUlaunchConfig *config,
                              long cluster_size)
{
    return sms_in_use(cluster_size) / cluster_size * blocks_per_sm(kernel, config);
}

void residency_write(const TestKernel *kernel, const CUlaunchConfig *config, long cluster_size,
                     uint32_t token, uint32_t *counts)
{
    long blocks = (long)config->gridDimX * config->gridDimY * config->gridDimZ;
    long sms = sms_in_use(cluster_size);
    long per_sm = blocks_per_sm(kernel, config) + settings.bonus_blocks;
    long resident = 0;
    for (long sm = 0; sm < sms; sm++) {
        long room = per_sm - (sm == settings.weak_sm && per_sm > 1);
        long share = (blocks + sms - 1 - sm) / sms;
        counts[3 + 2 * sm] = (uint32_t)(share < room ? share : room);
        resident += counts[3 + 2 * sm];
    }
    /* Loading a kernel waits for those that run. */
    if ((!kernel->is_loaded && !settings.eager) || settings.blocks)
        residency_end();
    if (token & 0xffe && grids_running < settings.resident_grids)
        grids_running++;
    long together = blocks == 1 ? grids_running : resident / cluster_size;
    if (token & 0xffe && together > counts[1])
        counts[1] = (uint32_t)together;
}

void residency_end(void)
{
    grids_running = 0;
}

CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function,
                                      const CUlaunchConfig *config)
{
    const CUlaunchAttributeValue *size = &config->attrs->value;
    *clusters =
        (int)resident_clusters((const TestKernel *)function, config,
                               (long)size->clusterDim.x * size->clusterDim.y * size->clusterDim.z);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
    *mode = settings.eager ? CU_MODULE_EAGER_LOADING : CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}
