// 529 threads of 103 registers are under 65,536, yet do not fit: both are rounded up.
#include "hog.cuh"

int main()
{
    float *data;
    cudaMalloc(&data, 4096);
    hog<<<1, dim3(23, 23)>>>(data);
}
