__device__ __noinline__ int twice(int x) { return 2 * x; }
__global__ void __launch_bounds__(256) blur(float *p, int n) {
    __shared__ float s[1024]; s[threadIdx.x] = p[n]; __syncthreads(); p[0] = s[twice(n)]; }
extern "C" __global__ void __cluster_dims__(2, 1, 1) pair() {}
