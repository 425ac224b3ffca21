#include "launch/codes.h"

#include "base/memory.h"

static const struct {
    int code;
    const char *names[API_COUNT];
} codes[] = {
    {0, {"", ""}},
    {1, {"cudaErrorInvalidValue", "CUDA_ERROR_INVALID_VALUE"}},
    {2, {"cudaErrorMemoryAllocation", "CUDA_ERROR_OUT_OF_MEMORY"}},
    {9, {"cudaErrorInvalidConfiguration", NULL}},
    {209, {"cudaErrorNoKernelImageForDevice", "CUDA_ERROR_NO_BINARY_FOR_GPU"}},
    {214, {"cudaErrorECCUncorrectable", "CUDA_ERROR_ECC_UNCORRECTABLE"}},
    {218, {"cudaErrorInvalidPtx", "CUDA_ERROR_INVALID_PTX"}},
    {222, {"cudaErrorUnsupportedPtxVersion", "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"}},
    {400, {"cudaErrorInvalidResourceHandle", "CUDA_ERROR_INVALID_HANDLE"}},
    {700, {"cudaErrorIllegalAddress", "CUDA_ERROR_ILLEGAL_ADDRESS"}},
    {701, {"cudaErrorLaunchOutOfResources", "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"}},
    {702, {"cudaErrorLaunchTimeout", "CUDA_ERROR_LAUNCH_TIMEOUT"}},
    {714, {"cudaErrorHardwareStackError", "CUDA_ERROR_HARDWARE_STACK_ERROR"}},
    {715, {"cudaErrorIllegalInstruction", "CUDA_ERROR_ILLEGAL_INSTRUCTION"}},
    {716, {"cudaErrorMisalignedAddress", "CUDA_ERROR_MISALIGNED_ADDRESS"}},
    {719, {"cudaErrorLaunchFailure", "CUDA_ERROR_LAUNCH_FAILED"}},
    {720, {"cudaErrorCooperativeLaunchTooLarge", "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE"}},
    {801, {"cudaErrorNotSupported", "CUDA_ERROR_NOT_SUPPORTED"}},
    {912, {"cudaErrorInvalidClusterSize", "CUDA_ERROR_INVALID_CLUSTER_SIZE"}},
    {999, {"cudaErrorUnknown", "CUDA_ERROR_UNKNOWN"}},
};

Phrase code_name(int code, Api api)
{
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (codes[i].code == code && codes[i].names[api])
            return phrase("%s", codes[i].names[api]);
    return phrase("%d", code);
}

const char *code_message(int code)
{
    switch (code) {
    case CODE_INVALID_VALUE:
        return "invalid argument";
    case CODE_OUT_OF_MEMORY:
        return "out of memory";
    case CODE_INVALID_CONFIGURATION:
        return "invalid configuration argument";
    case CODE_INVALID_PTX:
        return "a PTX JIT compilation failed";
    case CODE_OUT_OF_RESOURCES:
        return "too many resources requested for launch";
    case CODE_COOPERATIVE_TOO_LARGE:
        return "too many blocks in cooperative launch";
    case CODE_INVALID_CLUSTER_SIZE:
        return "a kernel launch error has occurred due to cluster misconfiguration";
    default:
        return "another error";
    }
}
