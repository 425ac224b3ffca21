/* The nvcc route: kernels compiled to cubins, side by side and cached. */
#pragma once

#include "kernels/generate.h"

typedef struct {
    char *program;
    char version[32];     /* "13.0.88" */
    int64_t cuda_version; /* 130 */
    char *targets;        /* as `nvcc --list-gpu-code` prints them */
    char *cache_folder;
} Nvcc;

/* Looks in $CUDA_HOME if that is set, else on PATH and in /usr/local/cuda. Release it either way.
 */
bool nvcc_find(Nvcc *nvcc, Error *error);
void nvcc_release(Nvcc *nvcc);

/* Whether its cubins would load on this GPU under this driver. If not, the error says why. */
bool nvcc_suits(const Nvcc *nvcc, int64_t capability, int64_t driver_cuda, Error *error);

typedef enum {
    BUILD_DONE,
    BUILD_OVER_LIMIT,
    BUILD_FAILED,
} BuildStatus;

typedef struct {
    Recipe recipe;
    BuildStatus status;
    Bytes product; /* the cubin, or else the compiler's message; the caller frees it */
} Build;

bool nvcc_build(const Nvcc *nvcc, Build *builds, size_t count, Error *error);
