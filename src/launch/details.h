/* The rest of a set-up: every attribute of the device, and the settings that change what CUDA does.
 */
#pragma once

#include "base/text.h"

enum {
    ATTRIBUTE_LIMIT = 256
};

/* clang-format off */
#define VARIABLES(X) \
    X(CUDA_LAUNCH_BLOCKING) X(CUDA_SCALE_LAUNCH_QUEUES) X(CUDA_DEVICE_MAX_CONNECTIONS) \
    X(CUDA_DEVICE_MAX_COPY_CONNECTIONS) X(CUDA_MODULE_LOADING) X(CUDA_MODULE_DATA_LOADING) \
    X(CUDA_FORCE_PRELOAD_LIBRARIES) X(CUDA_FORCE_PTX_JIT) X(CUDA_FORCE_JIT) X(CUDA_DISABLE_PTX_JIT) \
    X(CUDA_DISABLE_JIT) X(CUDA_CACHE_DISABLE) X(CUDA_AUTO_BOOST) X(CUDA_DISABLE_PERF_BOOST) \
    X(CUDA_DEVICE_WAITS_ON_EXCEPTION) X(CUDA_ENABLE_COREDUMP_ON_EXCEPTION) X(CUDA_INJECTION64_PATH) \
    X(CUDA_GRAPHS_USE_NODE_PRIORITY) X(CUDA_MANAGED_FORCE_DEVICE_ALLOC) \
    X(CUDA_DEVICE_DEFAULT_PERSISTING_L2_CACHE_PERCENTAGE_LIMIT) X(CUDA_MPS_ACTIVE_THREAD_PERCENTAGE) \
    X(CUDA_MPS_PINNED_DEVICE_MEM_LIMIT) X(CUDA_MPS_CLIENT_PRIORITY)

#define VARIABLE_CONSTANT(name) VARIABLE_##name,
typedef enum {
    VARIABLES(VARIABLE_CONSTANT)
    VARIABLE_COUNT,
} Variable;
/* clang-format on */

extern const char *const variable_names[VARIABLE_COUNT];

/* Starts zeroed. A text is empty where it is not known or not set. */
typedef struct {
    bool were_recorded; /* false for a prediction, and in files of the first release */
    bool has_attribute[ATTRIBUTE_LIMIT];
    int32_t attributes[ATTRIBUTE_LIMIT]; /* by CUDA's number */
    char variables[VARIABLE_COUNT][64];
    char module_loading[16], kernel_module[16], ecc[8], vbios[40];
    char cpu[96];
    bool busy; /* another job kept the GPU busy when measuring began */
} Details;

/* As in cuda.h, in lower case and without its prefix; "attribute_151" for one that is newer. */
Phrase attribute_name(int number);
/* -1 for an unknown name. */
int attribute_number(const char *name);
/* What a comparison makes of an attribute, as the table's last column says. */
typedef enum {
    ATTRIBUTE_SHOWS,      /* a change is shown with the set-up, as that of a deprecated one is */
    ATTRIBUTE_CAPABILITY, /* each of its bits is something that the GPU can do */
    ATTRIBUTE_HOSTED,     /* the same, if its host's kernel or links allow it */
    ATTRIBUTE_SPEED,      /* less of it makes programs slower */
    ATTRIBUTE_PLACE,      /* it only says where the device is plugged in */
    ATTRIBUTE_ELSEWHERE,  /* it has another name in a comparison */
} AttributeRole;

AttributeRole attribute_role(int number);

/* UNKNOWN if it was not reported. */
int64_t details_attribute(const Details *details, const char *name);
