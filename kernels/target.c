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

int kernel_spare_regs(int64_t capability, size_t attempt)
{
    static const int older[] = {3, 2, 4, 5, 6, 1, 7};
    static const int newer[] = {5, 4, 6, 3, 7, 2, 8};
    if (attempt >= COUNT_OF(newer))
        return 0;
    return capability < 80 ? older[attempt] : newer[attempt];
}

bool kernel_log_names_limit(const char *log)
{
    return strstr(log, "uses too much") || strstr(log, "parameter size larger than");
}
