// A static array needs no size at launch.
const int TILE = 8192;

__global__ void reverse(float *data)
{
    __shared__ float tile[TILE];
    for (int i = threadIdx.x; i < TILE; i += blockDim.x)
        tile[i] = data[i];
    __syncthreads();
    for (int i = threadIdx.x; i < TILE; i += blockDim.x)
        data[i] = tile[TILE - 1 - i];
}

int main()
{
    float *data;
    cudaMalloc(&data, TILE * sizeof *data);
    reverse<<<1, 256, TILE * sizeof *data>>>(data);
}
