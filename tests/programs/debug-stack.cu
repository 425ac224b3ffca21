// Built with -G, the unused array stays on the stack, and one thread of it reserves gigabytes.
#include <cstdio>

__global__ void smooth(float *data)
{
    float window[8192];
    window[threadIdx.x] = *data;
    *data = window[threadIdx.x];
}

int main()
{
    const size_t spare_bytes = 512 << 20;
    size_t free_bytes, total_bytes;
    float *data;
    cudaMemGetInfo(&free_bytes, &total_bytes);
    cudaMalloc(&data, free_bytes - spare_bytes);
    cudaMemGetInfo(&free_bytes, &total_bytes);
    printf("%zu MiB are free\n", free_bytes >> 20);
    smooth<<<1, 1>>>(data);
}
