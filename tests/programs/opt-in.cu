// Launches that work on an H100. Those of tile() need more shared memory than a T4 or a 4090 has.
__global__ void tile(float *out)
{
    extern __shared__ float shared[];
    shared[threadIdx.x] = 1;
    *out = shared[0];
}

__global__ void fill(float *out)
{
    *out = 1;
}

int main()
{
    float *out = nullptr;
    cudaMalloc(&out, sizeof *out);
    cudaFuncSetAttribute(tile, cudaFuncAttributeMaxDynamicSharedMemorySize, 160000);
    for (int blocks = 1; blocks <= 5; blocks++) {
        tile<<<blocks, 128, 160000>>>(out);
        fill<<<dim3(2, blocks), 1024>>>(out);
    }
    return cudaGetLastError() || cudaDeviceSynchronize();
}
