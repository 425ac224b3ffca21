#include "model/model.h"

#include "model/documented.h"

enum {
    USUAL_STACK_BYTES = 1024,
    USUAL_PTX_ISA = 81,
    USUAL_RUNTIME_CUDA = 130
};

Model model_for_setup(const Setup *setup)
{
    const Device *device = &setup->device;
    Model model = {
        .capability = device->capability,
        .limits = documented_nearest(device->capability)->limits,
        .mig = device->mig,
        .api = setup->api,
        .route = setup->route,
        .ptx_isa = number_or(setup->ptx_isa, USUAL_PTX_ISA),
        .runtime_cuda = number_or(setup->runtime_cuda, USUAL_RUNTIME_CUDA),
        .total_memory_bytes = device->total_memory_bytes,
        .free_memory_bytes = device->free_memory_bytes,
        .stack_bytes = number_or(device->stack_bytes, USUAL_STACK_BYTES),
    };
    limits_overlay(&model.limits, &device->reported);
    return model;
}

bool model_documented(const Setup *setup, Model *model)
{
    const Documented *documented = documented_find(setup->device.capability);
    if (!documented)
        return false;
    *model = model_for_setup(setup);
    model->by_the_book = true;
    model->limits = documented->limits;
    model->limits.of[LIMIT_SM_COUNT] = setup->device.reported.of[LIMIT_SM_COUNT];
    return true;
}

int64_t model_resident_threads(const Model *model)
{
    const int64_t *limit = model->limits.of;
    if (limit[LIMIT_SM_COUNT] == UNKNOWN)
        return UNKNOWN;
    return number_multiply(limit[LIMIT_SM_COUNT], limit[LIMIT_SM_THREADS]);
}
