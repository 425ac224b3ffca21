/* Textures and surfaces of one-byte elements. All sides but one are 1, so they take little memory.
 */
#include "gpu/group.h"

#include "gpu/driver.h"

typedef struct {
    unsigned flags;
    int dimensions;
    int varied_side; /* 0 for the width, 1 for the height, 2 for the depth or the layers */
} ArrayShape;

/* Not checked: no kernel reads the object, so the driver's acceptance is the outcome. */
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

static bool try_array(const JobGroup *group)
{
    Job *job = group->jobs;
    const ArrayShape *array = launch_experiment(&job->launch)->variant;
    unsigned flags = array->flags;
    size_t sides[] = {1, array->dimensions > 1,
                      array->dimensions > 2 || flags == CUDA_ARRAY3D_LAYERED};
    sides[array->varied_side] = (size_t)job->launch.amount;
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

/* Unlike an array, a texture over linear memory needs an allocation of its whole extent. */
static bool try_linear(const JobGroup *group)
{
    Job *job = group->jobs;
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

#define LAYERED CUDA_ARRAY3D_LAYERED
#define SURFACE CUDA_ARRAY3D_SURFACE_LDST
#define EXTENT(order, name, title, reported_as, ...)                                               \
    EXPERIMENT(order, name, title, try_array, &(const ArrayShape){__VA_ARGS__},                    \
               .cause = CAUSE_EXTENT, .attribute = (reported_as))

/* clang-format off */
EXTENT(200, "texture-1d-width", "1D texture width", "maximum_texture1d_width", 0, 1, 0);
EXPERIMENT(201, "texture-1d-linear", "1D linear texture width", try_linear, .cause = CAUSE_EXTENT, .attribute = "maximum_texture1d_linear_width",
    .deviation = "the driver takes a longer linear texture than it reports; the search ends at twice that");
EXTENT(202, "texture-2d-width", "2D texture width", "maximum_texture2d_width", 0, 2, 0);
EXTENT(203, "texture-2d-height", "2D texture height", "maximum_texture2d_height", 0, 2, 1);
EXTENT(204, "texture-3d-width", "3D texture width", "maximum_texture3d_width", 0, 3, 0);
EXTENT(205, "texture-3d-height", "3D texture height", "maximum_texture3d_height", 0, 3, 1);
EXTENT(206, "texture-3d-depth", "3D texture depth (alternate)", "maximum_texture3d_depth_alternate", 0, 3, 2);
EXTENT(207, "layered-1d-width", "1D layered texture width", "maximum_texture1d_layered_width", LAYERED, 1, 0);
EXTENT(208, "layered-1d-layers", "1D layered texture layers", "maximum_texture1d_layered_layers", LAYERED, 1, 2);
EXTENT(209, "layered-2d-width", "2D layered texture width", "maximum_texture2d_layered_width", LAYERED, 2, 0);
EXTENT(210, "layered-2d-height", "2D layered texture height", "maximum_texture2d_layered_height", LAYERED, 2, 1);
EXTENT(211, "layered-2d-layers", "2D layered texture layers", "maximum_texture2d_layered_layers", LAYERED, 2, 2);
EXTENT(212, "surface-1d-width", "1D surface width", "maximum_surface1d_width", SURFACE, 1, 0);
EXTENT(213, "surface-2d-width", "2D surface width", "maximum_surface2d_width", SURFACE, 2, 0);
EXTENT(214, "surface-2d-height", "2D surface height", "maximum_surface2d_height", SURFACE, 2, 1);
EXTENT(215, "surface-3d-width", "3D surface width", "maximum_surface3d_width", SURFACE, 3, 0);
EXTENT(216, "surface-3d-height", "3D surface height", "maximum_surface3d_height", SURFACE, 3, 1);
EXTENT(217, "surface-3d-depth", "3D surface depth", "maximum_surface3d_depth", SURFACE, 3, 2);
/* clang-format on */
