// The division rounds down, so fewer items than threads give no blocks.
template <typename T> __global__ void fill(T *data, T value, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        data[i] = value;
}

int main()
{
    const int count = 100, threads = 256;
    int *data;
    cudaMalloc(&data, count * sizeof *data);
    fill<<<count / threads, threads>>>(data, 7, count);
}
