/* What watch must say of the programs in tests/programs, live or from a recording. */
#include "tests/support/support.h"

const Slip slips[] = {
    {"registers", "hog(float volatile*)", "registers", "--block 22x23 (predicted)"},
    {"swapped", "scale(float*, float)", "block-threads", "Grid and block may be swapped"},
    {"shared-twice", "reverse(float*)", "shared-optin", "Pass 0 as the launch's shared size"},
    {"debug-stack", "smooth(float*)", "local-memory", "build without -G"},
    {"zero-grid", "void fill<int>(int*, int, int)", "zero-dim", "round a count of blocks up"},
};

const Slip calls[] = {
    {"block", "hog(", "block-threads", "has 103 registers"},
    {"bounds", "bounded()", "launch-bounds", "declares at most 128"},
    {"declared-cluster", "clustered()", "cluster", "Clusters of 4 do not divide a grid of 6"},
    {"plain", "hog(", "registers", "cudaLaunchKernel"},
    {"extended", "empty()", "cluster", "cudaLaunchKernelExC"},
    {"cooperative", "empty()", "cooperative", "cudaLaunchCooperativeKernel"},
    {"driver", "hog(", "registers", "(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)"},
    {"driver-kernel", "hog(", "registers", "cuLaunchKernel"},
    {"driver-extended", "empty()", "cooperative", "cuLaunchKernelEx"},
    {"driver-cooperative", "empty()", "cooperative", "cuLaunchCooperativeKernel"},
    {"optin", "hog(", "shared-memory", "an opt-in to 300000 bytes"},
    {"driver-optin", "hog(", "shared-memory", "cuFuncSetAttribute"},
    {"node", "hog(", "block-threads", "cudaGraphAddKernelNode"},
    {"node-registers", "hog(", "registers", "cudaGraphInstantiate"},
    {"node-update", "hog(", "block-threads", "cudaGraphExecKernelNodeSetParams"},
    {"node-update-registers", "hog(", "registers", "grid 1, block 600"},
    {"driver-node", "empty()", "grid-dim", "Grid y can be 65535, not 70000"},
    {"captured", "hog(", "block-threads", "block 2000"},
    {"captured-registers", "hog(", "registers", "cudaGraphInstantiate"},
    {"beside-capture", "hog(", "registers", "block 600"},
    {"buffer", "hog(", "unexplained", "64 bytes in the parameter buffer"},
    {"no-kernel", "an unknown kernel", "unexplained", "CUDA_ERROR_INVALID_HANDLE"},
    {"no-config", "empty()", "unexplained", "CUDA_ERROR_INVALID_VALUE"},
    {"host-function", "an unknown kernel", "unexplained", "cudaErrorInvalidResourceHandle"},
    {"low-optin", "hog(", "shared-optin", "the kernel's attribute allows 60000"},
};

const Slip broken_declarations[] = {
    {"required-block", "declared", "required-block", "--block 16x8 (predicted)"},
    {"required-cluster", "declared", "cluster", "--cluster 2 (predicted)"},
    {"explicit-cluster", "declared", "cluster", "must be launched in clusters"},
    {"max-cluster", "declared", "cluster", "the kernel declares at most 2"},
    {"future-ptx", "", "no-kernel-image", "in memory, with compute_90"},
};

const Slip framework_slips[] = {
    {"attention", "pytorch_flash::flash_fwd_kernel<...>(...)\n at ", "grid-dim",
     "torch's. What you can do:\n A dimension of 70000 is over 65535: split the call"},
    {"pdist", "at::native::pdist_kernel", "grid-dim", "Grid x can be 2147483647, not 2449965000"},
    {"cupy", "touch\n at ", "shared-optin", "kernel.max_dynamic_shared_size_bytes = 65536"},
    {"numba", "__main__::numba_kernel", "shared-optin",
     "numba has no call of its own for the opt-in"},
    {"triton", "nothing\n at ", "grid-dim", "Move the large count to grid x"},
    {"backward", "...reflection_pad1d_backward_out_kernel<", "grid-dim",
     "this thread has no Python frames"},
};

void expect_slip_reported(const Slip *slip)
{
    EXPECT_MESSAGE(phrase("#1 FAILED %s", slip->kernel).text);
    EXPECT_MESSAGE(phrase("Cause: %s", slip->cause).text);
    EXPECT_MESSAGE(slip->words);
    EXPECT_MESSAGE(phrase("#1 1 x %s", slip->cause).text);
    EXPECT_NOT_IN(last_messages, "shmoo: #2");
}
