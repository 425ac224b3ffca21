#include "kernels/target.h"

#include "base/memory.h"

#include <string.h>

int64_t kernel_target(int64_t capability, int64_t ptx_isa)
{
    /* No kernel here uses anything newer than sm_90, and later GPUs compile its PTX. */
    static const struct {
        int64_t target, first_isa;
    } targets[] = {{90, 78}, {80, 70}, {75, 63}, {70, 60}, {60, 50}};
    FOR_EACH (row, targets, COUNT_OF(targets))
        if (row->target <= capability && row->first_isa <= ptx_isa)
            return row->target;
    return 50;
}

int64_t kernel_default_isa(int64_t cuda_version)
{
    if (cuda_version >= 121)
        return 81;
    return cuda_version == 120 ? 80 : cuda_version - 40;
}

/* Only toolkit 13 lets architecture-specific code have more static shared memory. */
static bool needs_cuda_13(const KernelNeeds *needs)
{
    return needs->arch_specific || needs->blocks_are_clusters;
}

int64_t kernel_least_isa(const KernelNeeds *needs)
{
    if (needs_cuda_13(needs))
        return 90;
    return needs_declare_clusters(needs) ? 78 : 0;
}

void kernel_choose_isa(KernelNeeds *needs, int64_t default_isa)
{
    needs->ptx_isa = number_or(needs->ptx_isa, number_max(default_isa, kernel_least_isa(needs)));
}

bool kernel_is_supported(const KernelNeeds *needs, int64_t capability, int64_t cuda_version)
{
    return (kernel_least_isa(needs) == 0 || capability >= CLUSTER_TARGET) &&
           (!needs_cuda_13(needs) || cuda_version >= 130);
}

int kernel_spare_regs(int64_t capability, size_t attempt)
{
    static const int fewer[] = {3, 2, 4, 5, 6, 1, 7};
    static const int more[] = {5, 4, 6, 3, 7, 2, 8};
    if (attempt >= COUNT_OF(more))
        return 0;
    return capability < 70 || capability == 75 ? fewer[attempt] : more[attempt];
}

bool kernel_log_names_limit(const char *log)
{
    return strstr(log, "uses too much") || strstr(log, "parameter size larger than") ||
           strstr(log, "Barrier number");
}
