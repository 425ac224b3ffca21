// Makes the launches that its arguments name, and prints what CUDA told it.
#include "hog.cuh"

#include <cstdio>
#include <cuda.h>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

// Through the runtime, so that building needs no libcuda.
#define DRIVER(name) ((decltype(&name))driver_function(#name))

__global__ void empty()
{
}

__global__ void __launch_bounds__(128) bounded()
{
}

#if __CUDA_ARCH__ >= 900 || !defined(__CUDA_ARCH__)
#define CLUSTERS_OF(size) __cluster_dims__(size)
#else
#define CLUSTERS_OF(size)
#endif

__global__ void CLUSTERS_OF(4) clustered()
{
}

static float *data;
static void *arguments[] = {&data};

static void *driver_function(const char *name)
{
    void *function = nullptr;
    cudaGetDriverEntryPointByVersion(name, &function, 12080, cudaEnableDefault, nullptr);
    return function;
}

template <typename Kernel> static CUfunction function_of(Kernel kernel)
{
    CUfunction function = nullptr;
    cudaGetFuncBySymbol(&function, (const void *)kernel);
    return function;
}

static int chevrons(dim3 grid, dim3 block, size_t shared_bytes = 0)
{
    hog<<<grid, block, shared_bytes>>>(data);
    return cudaPeekAtLastError();
}

static int runtime_extended(unsigned cluster)
{
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {cluster, 1, 1};
    cudaLaunchConfig_t config = {dim3(32), dim3(32), 0, nullptr, &attribute, 1};
    return cudaLaunchKernelEx(&config, empty);
}

static int driver_plain(CUfunction function, unsigned threads)
{
    return DRIVER(cuLaunchKernel)(function, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
}

static int driver_with_kernel_handle()
{
    cudaKernel_t kernel;
    cudaGetKernel(&kernel, hog);
    return driver_plain((CUfunction)kernel, 600);
}

static int driver_extended()
{
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
    attribute.value.cooperative = 1;
    CUlaunchConfig config = {100000, 1, 1, 32, 1, 1, 0, nullptr, &attribute, 1};
    return DRIVER(cuLaunchKernelEx)(&config, function_of(empty), nullptr, nullptr);
}

static int wrong_parameter_buffer()
{
    float *buffer[8] = {data};
    size_t size = sizeof buffer;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    return DRIVER(cuLaunchKernel)(function_of(hog), 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, extra);
}

static int run_graph(cudaGraph_t graph)
{
    cudaGraphExec_t ready;
    cudaError_t status = cudaGraphInstantiate(&ready, graph);
    return status ? status : cudaGraphLaunch(ready, nullptr);
}

static int graph_node(unsigned threads, unsigned later_threads = 0)
{
    cudaGraph_t graph;
    cudaGraphNode_t first, second;
    cudaKernelNodeParams fine = {(void *)empty, dim3(1), dim3(1024)};
    cudaKernelNodeParams node = {(void *)hog, dim3(1), dim3(threads), 0, arguments};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &fine);
    cudaError_t status = cudaGraphAddKernelNode(&second, graph, &first, 1, &node);
    if (status || !later_threads)
        return status ? status : run_graph(graph);
    cudaGraphExec_t ready;
    cudaGraphInstantiate(&ready, graph);
    node.blockDim.x = later_threads;
    status = cudaGraphExecKernelNodeSetParams(ready, second, &node);
    return status ? status : cudaGraphLaunch(ready, nullptr);
}

static int driver_graph_node()
{
    cudaGraph_t graph;
    CUgraphNode node;
    CUgraphNodeParams general = {CU_GRAPH_NODE_TYPE_KERNEL};
    general.kernel = {function_of(empty), 1, 70000, 1, 32, 1, 1};
    cudaGraphCreate(&graph, 0);
    using AddNode = CUresult(CUgraphNode *, CUgraph, void *, void *, size_t, CUgraphNodeParams *);
    return ((AddNode *)driver_function("cuGraphAddNode"))(&node, graph, nullptr, nullptr, 0,
                                                          &general);
}

static int captured(unsigned threads, size_t shared_bytes)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    hog<<<1, threads, shared_bytes, stream>>>(data);
    cudaError_t status = cudaStreamEndCapture(stream, &graph);
    return status ? status : run_graph(graph);
}

// The failed launch is on another stream, so the capture must survive what the watcher asks.
static int fail_beside_a_capture()
{
    cudaStream_t streams[2];
    cudaGraph_t graph;
    for (cudaStream_t &stream : streams)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
    empty<<<1, 1, 0, streams[0]>>>();
    hog<<<1, 600, 0, streams[1]>>>(data);
    return cudaStreamEndCapture(streams[0], &graph);
}

static int opt_in(int bytes)
{
    return cudaFuncSetAttribute(hog, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

static int in_threads()
{
    std::vector<std::thread> threads;
    for (int i = 0; i < 8; i++)
        threads.emplace_back([] {
            for (int j = 0; j < 1000; j++)
                chevrons(1, j % 2 ? 600 : 32);
        });
    for (std::thread &thread : threads)
        thread.join();
    return 0;
}

// clang-format off
static const std::map<std::string, std::function<int()>> cases = {
    {"fine", [] { return chevrons(1, 32); }},
    {"block", [] { return chevrons(1, 2000); }},
    {"bounds", [] { return bounded<<<1, 256>>>(), cudaPeekAtLastError(); }},
    {"declared-cluster", [] { return clustered<<<6, 32>>>(), cudaPeekAtLastError(); }},
    {"truncated", [] { return chevrons(1, 32, (1ULL << 32) + 16); }},
    {"plain", [] { return cudaLaunchKernel(hog, 1, 600, arguments); }},
    {"extended", [] { return runtime_extended(16); }},
    {"cooperative", [] { return cudaLaunchCooperativeKernel(empty, 100000, 32, nullptr); }},
    {"driver", [] { return driver_plain(function_of(hog), 600); }},
    {"driver-kernel", driver_with_kernel_handle},
    {"driver-extended", driver_extended},
    {"driver-cooperative", [] { return DRIVER(cuLaunchCooperativeKernel)(function_of(empty), 100000, 1, 1, 32, 1, 1, 0, nullptr, nullptr); }},
    {"optin", [] { return opt_in(300000); }},
    {"driver-optin", [] { return DRIVER(cuFuncSetAttribute)(function_of(hog), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 300000); }},
    {"low-optin", [] { return opt_in(60000), chevrons(1, 32, 70000); }},
    {"node", [] { return graph_node(2000); }},
    {"node-registers", [] { return graph_node(600); }},
    {"node-update", [] { return graph_node(32, 2000); }},
    {"node-update-registers", [] { return graph_node(32, 600); }},
    {"driver-node", driver_graph_node},
    {"captured", [] { return captured(2000, 0); }},
    {"captured-registers", [] { return captured(600, 0); }},
    {"captured-truncated", [] { return captured(32, 1ULL << 32); }},
    {"buffer", wrong_parameter_buffer},
    {"no-kernel", [] { return driver_plain(nullptr, 32); }},
    {"no-config", [] { return DRIVER(cuLaunchKernelEx)(nullptr, function_of(empty), nullptr, nullptr); }},
    {"host-function", [] { return cudaLaunchKernel((void *)opt_in, 1, 32, arguments); }},
    {"host-function-optin", [] { return cudaFuncSetAttribute((void *)opt_in, cudaFuncAttributeMaxDynamicSharedMemorySize, 1); }},
    {"threads", in_threads},
    {"beside-capture", fail_beside_a_capture},
};
// clang-format on

int main(int argc, char **argv)
{
    cudaMalloc(&data, 4096);
    for (int i = 1; i < argc; i++) {
        int status = cases.at(argv[i])();
        int last = cudaGetLastError();
        printf("%s: %d, last error %d, then %d\n", argv[i], status, last, cudaDeviceSynchronize());
        fflush(stdout);
    }
}
