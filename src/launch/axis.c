#include "launch/axis.h"

#include "base/memory.h"

#define FIELD(member) offsetof(Launch, member)

const Axis axes[] = {
    {"threads", "threads per block", UNIT_COUNT, ROLE_START, FIELD(block.x)},
    {"block.x", "block x", UNIT_COUNT, ROLE_START, FIELD(block.x)},
    {"block.y", "block y", UNIT_COUNT, ROLE_START, FIELD(block.y)},
    {"block.z", "block z", UNIT_COUNT, ROLE_START, FIELD(block.z)},
    {"grid.x", "grid x", UNIT_COUNT, ROLE_START, FIELD(grid.x)},
    {"grid.y", "grid y", UNIT_COUNT, ROLE_START, FIELD(grid.y)},
    {"grid.z", "grid z", UNIT_COUNT, ROLE_START, FIELD(grid.z)},
    {"cluster.x", "cluster x", UNIT_COUNT, ROLE_START, FIELD(cluster.x)},
    {"cluster.y", "cluster y", UNIT_COUNT, ROLE_START, FIELD(cluster.y)},
    {"cluster.z", "cluster z", UNIT_COUNT, ROLE_START, FIELD(cluster.z)},
    {"regs", "registers per thread", UNIT_COUNT, ROLE_DEMAND, FIELD(kernel.regs)},
    {"static-shared", "static shared memory (bytes)", UNIT_BYTES, ROLE_DEMAND,
     FIELD(kernel.static_shared_bytes)},
    {"dynamic-shared", "dynamic shared memory (bytes)", UNIT_BYTES, ROLE_START,
     FIELD(dynamic_shared_bytes)},
    {"optin", "dynamic shared memory opted in to (bytes)", UNIT_BYTES, ROLE_START,
     FIELD(optin_bytes)},
    {"params", "parameters as one struct (bytes)", UNIT_BYTES, ROLE_DEMAND,
     FIELD(kernel.param_bytes)},
    {"args", "separate four-byte arguments", UNIT_COUNT, ROLE_DEMAND, FIELD(kernel.args)},
    {"local", "local frame per thread (bytes)", UNIT_BYTES, ROLE_DEMAND, FIELD(kernel.local_bytes)},
    {"launch-bounds", "launch bounds (threads)", UNIT_COUNT, ROLE_BUILD,
     FIELD(kernel.launch_bounds)},
    {"ptx-isa", "PTX ISA version", UNIT_VERSION, ROLE_BUILD, FIELD(kernel.ptx_isa)},
    {"free-memory", "free GPU memory (bytes)", UNIT_BYTES, ROLE_START, FIELD(free_memory_bytes)},
};
const size_t axis_count = COUNT_OF(axes);

const Axis *axis_find(const char *name)
{
    for (size_t i = 0; i < axis_count; i++)
        if (text_equal(axes[i].name, name))
            return &axes[i];
    return NULL;
}

bool axis_parse(const char *name, const Axis **axis, Error *error)
{
    *axis = axis_find(name);
    return *axis || FAIL_INPUT(error, "unknown axis '%s'; 'shmoo list axes' names them", name);
}

int64_t axis_get(const Axis *axis, const Launch *launch)
{
    return *(const int64_t *)((const char *)launch + axis->offset);
}

static bool sets_parameters(const Axis *axis)
{
    return axis->offset == FIELD(kernel.param_bytes) || axis->offset == FIELD(kernel.args);
}

void axis_set(const Axis *axis, Launch *launch, int64_t value)
{
    if (axis->role == ROLE_DEMAND)
        launch->kernel.kind = KERNEL_CHECKING;
    if (sets_parameters(axis))
        launch->kernel.param_bytes = launch->kernel.args = UNKNOWN;
    *(int64_t *)((char *)launch + axis->offset) = value;
}

bool axis_conflict(const Axis *a, const Axis *b)
{
    return a->offset == b->offset || (sets_parameters(a) && sets_parameters(b));
}
