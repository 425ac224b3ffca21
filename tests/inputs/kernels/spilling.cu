// Has a frame, shared memory and a barrier, so that its report has every item.
__global__ void gather(float *p, int n)
{
    __shared__ float tile[10000];
    float frame[1000];
    for (int i = 0; i < n; i++)
        frame[i] = tile[i] = p[i];
    __syncthreads();
    *p = frame[n / 2] + tile[n / 3];
}

__global__ void clear(float *p)
{
    *p = 0;
}
