// Launches that break what a kernel declares. The argument names one.
#include <cstdio>
#include <cstring>
#include <string>

static int launch(const char *version, const char *directive, unsigned threads, unsigned cluster)
{
    std::string ptx = std::string(".version ") + version +
                      "\n.target sm_90\n.address_size 64\n.visible .entry declared() " + directive +
                      " { ret; }";
    cudaLibrary_t library;
    cudaKernel_t kernel;
    if (cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0) ||
        cudaLibraryGetKernel(&kernel, library, "declared"))
        return -1;
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {cluster, 1, 1};
    cudaLaunchConfig_t config = {dim3(16), dim3(threads), 0,
                                 nullptr,  &attribute,    cluster ? 1U : 0U};
    return cudaLaunchKernelExC(&config, kernel, nullptr);
}

static const struct {
    const char *name, *directive;
    unsigned threads, cluster;
    const char *version = "7.8";
} cases[] = {
    {"required-block", ".reqntid 16, 8", 128, 0},
    {"required-cluster", ".reqnctapercluster 2", 32, 4},
    {"explicit-cluster", ".explicitcluster", 32, 0},
    {"max-cluster", ".maxclusterrank 2", 32, 4},
    {"future-ptx", "", 32, 0, "12.0"},
};

int main(int count, char **names)
{
    for (int i = 1; i < count; i++)
        for (const auto &known : cases)
            if (strcmp(names[i], known.name) == 0)
                printf("%s: %d\n", known.name,
                       launch(known.version, known.directive, known.threads, known.cluster));
}
