#include "launch/launch.h"

#include <string.h>

bool launch_equal(const Launch *a, const Launch *b)
{
    Launch pair[] = {*a, *b};
    /* A side of a cluster that is not given is 1. */
    for (int i = 0; i < 2; i++)
        if (launch_has_cluster(&pair[i]))
            pair[i].cluster = launch_cluster(&pair[i]);
    return memcmp(&pair[0], &pair[1], sizeof *pair) == 0;
}

Shape launch_effective_cluster(const Launch *launch)
{
    Shape cluster = launch_cluster(launch);
    return cluster.x || cluster.y || cluster.z ? cluster : (Shape){1, 1, 1};
}

int64_t launch_shared_bytes(const Launch *launch)
{
    return number_add(number_or(launch->kernel.static_shared_bytes, 0),
                      launch->dynamic_shared_bytes);
}

static bool fits_32_bits(Shape shape)
{
    return shape.x <= UINT32_MAX && shape.y <= UINT32_MAX && shape.z <= UINT32_MAX;
}

bool launch_is_expressible(const Launch *launch, bool by_runtime)
{
    return fits_32_bits(launch->block) && fits_32_bits(launch->grid) &&
           fits_32_bits(launch->cluster) && launch->optin_bytes <= INT32_MAX &&
           (by_runtime || launch->dynamic_shared_bytes <= UINT32_MAX);
}

bool needs_equal(const KernelNeeds *a, const KernelNeeds *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

int64_t needs_param_bytes(const KernelNeeds *needs)
{
    if (needs->args != UNKNOWN)
        return number_multiply(needs->args, ARGUMENT_BYTES);
    return number_or(needs->param_bytes, 0);
}
