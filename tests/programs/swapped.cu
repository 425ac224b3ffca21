// The order is <<<grid, block>>>.
__global__ void scale(float *data, float factor)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

int main()
{
    const int threads = 256, blocks = 4096;
    float *data;
    cudaMalloc(&data, threads * blocks * sizeof *data);
    scale<<<threads, blocks>>>(data, 2);
}
