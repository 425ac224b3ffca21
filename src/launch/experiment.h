/* Limits that are no field of a launch. Each is searched, stored and compared like any edge. */
#pragma once

#include <stdint.h>

/* Its name and title; the function of the worker that tries one value; which side of what kind of
 * array it varies; and the attribute that reports its limit. */
/* clang-format off */
#define EXPERIMENTS(X) \
    X(GRIDS, "resident-grids", "Resident grids", grids, ARRAY_PLAIN, 0, 0, "") \
    X(TEXTURE_1D, "texture-1d-width", "1D texture width", array, ARRAY_PLAIN, 1, 0, "maximum_texture1d_width") \
    X(LINEAR, "texture-1d-linear", "1D linear texture width", linear, ARRAY_PLAIN, 1, 0, "maximum_texture1d_linear_width") \
    X(TEXTURE_2D_X, "texture-2d-width", "2D texture width", array, ARRAY_PLAIN, 2, 0, "maximum_texture2d_width") \
    X(TEXTURE_2D_Y, "texture-2d-height", "2D texture height", array, ARRAY_PLAIN, 2, 1, "maximum_texture2d_height") \
    X(TEXTURE_3D_X, "texture-3d-width", "3D texture width", array, ARRAY_PLAIN, 3, 0, "maximum_texture3d_width") \
    X(TEXTURE_3D_Y, "texture-3d-height", "3D texture height", array, ARRAY_PLAIN, 3, 1, "maximum_texture3d_height") \
    X(TEXTURE_3D_Z, "texture-3d-depth", "3D texture depth (alternate)", array, ARRAY_PLAIN, 3, 2, "maximum_texture3d_depth_alternate") \
    X(LAYERED_1D_X, "layered-1d-width", "1D layered texture width", array, ARRAY_LAYERED, 1, 0, "maximum_texture1d_layered_width") \
    X(LAYERED_1D_Z, "layered-1d-layers", "1D layered texture layers", array, ARRAY_LAYERED, 1, 2, "maximum_texture1d_layered_layers") \
    X(LAYERED_2D_X, "layered-2d-width", "2D layered texture width", array, ARRAY_LAYERED, 2, 0, "maximum_texture2d_layered_width") \
    X(LAYERED_2D_Y, "layered-2d-height", "2D layered texture height", array, ARRAY_LAYERED, 2, 1, "maximum_texture2d_layered_height") \
    X(LAYERED_2D_Z, "layered-2d-layers", "2D layered texture layers", array, ARRAY_LAYERED, 2, 2, "maximum_texture2d_layered_layers") \
    X(SURFACE_1D, "surface-1d-width", "1D surface width", array, ARRAY_SURFACE, 1, 0, "maximum_surface1d_width") \
    X(SURFACE_2D_X, "surface-2d-width", "2D surface width", array, ARRAY_SURFACE, 2, 0, "maximum_surface2d_width") \
    X(SURFACE_2D_Y, "surface-2d-height", "2D surface height", array, ARRAY_SURFACE, 2, 1, "maximum_surface2d_height") \
    X(SURFACE_3D_X, "surface-3d-width", "3D surface width", array, ARRAY_SURFACE, 3, 0, "maximum_surface3d_width") \
    X(SURFACE_3D_Y, "surface-3d-height", "3D surface height", array, ARRAY_SURFACE, 3, 1, "maximum_surface3d_height") \
    X(SURFACE_3D_Z, "surface-3d-depth", "3D surface depth", array, ARRAY_SURFACE, 3, 2, "maximum_surface3d_depth")

#define EXPERIMENT_CONSTANT(id, ...) EXPERIMENT_##id,
typedef enum {
    EXPERIMENT_NONE,
    EXPERIMENTS(EXPERIMENT_CONSTANT)
    EXPERIMENT_COUNT,
    EXPERIMENT_FIRST_EXTENT = EXPERIMENT_TEXTURE_1D,
} ExperimentId;
/* clang-format on */

typedef enum {
    ARRAY_PLAIN,
    ARRAY_LAYERED,
    ARRAY_SURFACE,
} ArrayKind;

typedef struct {
    const char *title;
    ArrayKind kind;
    int dimensions, side;
    const char *attribute;
} Experiment;

extern const char *const experiment_names[EXPERIMENT_COUNT + 1];
extern const Experiment experiments[EXPERIMENT_COUNT];
