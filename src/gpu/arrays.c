/* Textures and surfaces of one-byte elements. All sides but one are 1, so they take little memory.
 */
#include "gpu/experiments.h"

#include "gpu/driver.h"

/* Nothing reads the object, so the driver's word is all there is. */
static bool conclude(Job *job, CUresult status)
{
    job->cell =
        status ? cell_failed(OUTCOME_REJECTED, STAGE_CONFIGURE, status) : (Cell){OUTCOME_ACCEPTED};
    return true;
}

static CUresult make_texture(const CUDA_RESOURCE_DESC *resource)
{
    CUtexObject texture;
    CUresult status = driver.cuTexObjectCreate(
        &texture, resource, &(CUDA_TEXTURE_DESC){.flags = CU_TRSF_READ_AS_INTEGER}, NULL);
    return status ? status : driver.cuTexObjectDestroy(texture);
}

static CUresult make_surface(const CUDA_RESOURCE_DESC *resource)
{
    CUsurfObject surface;
    CUresult status = driver.cuSurfObjectCreate(&surface, resource);
    return status ? status : driver.cuSurfObjectDestroy(surface);
}

bool try_array(Context *context, Job *job)
{
    static const unsigned flags_of[] = {
        [ARRAY_LAYERED] = CUDA_ARRAY3D_LAYERED, [ARRAY_SURFACE] = CUDA_ARRAY3D_SURFACE_LDST};
    (void)context;
    const Experiment *experiment = &experiments[job->launch.experiment];
    unsigned flags = flags_of[experiment->kind];
    size_t sides[] = {1, experiment->dimensions > 1,
                      experiment->dimensions > 2 || flags == CUDA_ARRAY3D_LAYERED};
    sides[experiment->side] = (size_t)job->launch.amount;
    CUDA_ARRAY3D_DESCRIPTOR shape = {sides[0], sides[1], sides[2], CU_AD_FORMAT_UNSIGNED_INT8,
                                     1,        flags};
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY};
    CUresult status = driver.cuArray3DCreate(&resource.res.array.hArray, &shape);
    if (status)
        return conclude(job, status);
    status = flags == CUDA_ARRAY3D_SURFACE_LDST ? make_surface(&resource) : make_texture(&resource);
    driver.cuArrayDestroy(resource.res.array.hArray);
    return conclude(job, status);
}

/* This one needs all its memory. */
bool try_linear(Context *context, Job *job)
{
    (void)context;
    size_t bytes = (size_t)job->launch.amount;
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_LINEAR,
                                   .res.linear = {0, CU_AD_FORMAT_UNSIGNED_INT8, 1, bytes}};
    CUresult status = driver.cuMemAlloc(&resource.res.linear.devPtr, bytes);
    if (status)
        return conclude(job, status);
    status = make_texture(&resource);
    driver.cuMemFree(resource.res.linear.devPtr);
    return conclude(job, status);
}
