/* What a kernel's source and build must know about the GPU and the compiler. */
#pragma once

#include <stddef.h>

#include "launch/launch.h"

/* The newest PTX target that both the GPU and the ISA version know. */
int64_t kernel_target(int64_t capability, int64_t ptx_isa);

/* The default ISA: the first with large parameters, or the newest that an older CUDA reads. */
int64_t kernel_default_isa(int64_t cuda_version);

/* The oldest ISA in which such a kernel can be written, or 0. */
int64_t kernel_least_isa(const KernelNeeds *needs);

/* Gives needs without an ISA the default, or a later one if they call for it. */
void kernel_choose_isa(KernelNeeds *needs, int64_t default_isa);

/* Whether a GPU of this capability, and a compiler of this CUDA version, have all that they ask
 * for. */
bool kernel_is_supported(const KernelNeeds *needs, int64_t capability, int64_t cuda_version);

/* The values of spare_regs worth trying, likeliest first; 0 after the last. */
int kernel_spare_regs(int64_t capability, size_t attempt);

/* Whether a compiler's message says that the kernel is over a limit. */
bool kernel_log_names_limit(const char *log);

enum {
    IMAGE_LIMIT_BYTES = 8 << 20, /* of one kernel, as PTX or as a cubin */
    CLUSTER_TARGET = 90,         /* PTX for an older target cannot see its cluster */
};
