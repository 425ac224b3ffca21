#include "launch/launch.h"

Launch launch_smallest(void)
{
    return (Launch){
        .kernel = {KERNEL_CHECKING, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN},
        .block = {1, 1, 1},
        .grid = {1, 1, 1},
        .cluster = {UNKNOWN, UNKNOWN, UNKNOWN},
        .optin_bytes = UNKNOWN,
        .free_memory_bytes = UNKNOWN,
    };
}

bool launch_has_cluster(const Launch *launch)
{
    Shape cluster = launch->cluster;
    return cluster.x != UNKNOWN || cluster.y != UNKNOWN || cluster.z != UNKNOWN;
}

Shape launch_cluster(const Launch *launch)
{
    Shape cluster = launch->cluster;
    return (Shape){number_or(cluster.x, 1), number_or(cluster.y, 1), number_or(cluster.z, 1)};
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
    return a->kind == b->kind && a->regs == b->regs &&
           a->static_shared_bytes == b->static_shared_bytes && a->param_bytes == b->param_bytes &&
           a->args == b->args && a->local_bytes == b->local_bytes &&
           a->launch_bounds == b->launch_bounds && a->ptx_isa == b->ptx_isa;
}

void needs_fill(KernelNeeds *needs, const KernelNeeds *other)
{
    needs->launch_bounds = number_or(needs->launch_bounds, other->launch_bounds);
    needs->ptx_isa = number_or(needs->ptx_isa, other->ptx_isa);
    if (needs->kind != KERNEL_CHECKING)
        return;
    needs->regs = number_or(needs->regs, other->regs);
    needs->static_shared_bytes = number_or(needs->static_shared_bytes, other->static_shared_bytes);
    needs->local_bytes = number_or(needs->local_bytes, other->local_bytes);
    if (needs->param_bytes == UNKNOWN && needs->args == UNKNOWN) {
        needs->param_bytes = other->param_bytes;
        needs->args = other->args;
    }
}

int64_t needs_param_bytes(const KernelNeeds *needs)
{
    if (needs->args != UNKNOWN)
        return number_multiply(needs->args, ARGUMENT_BYTES);
    return number_or(needs->param_bytes, 0);
}
