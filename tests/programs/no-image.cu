// Built for sm_75 alone, so that a later generation has no code for it.
#include <cstdio>

__global__ void first()
{
}

__global__ void second()
{
}

int main()
{
    for (int i = 0; i < 2; i++) {
        first<<<1, 32>>>();
        second<<<1, 32>>>();
    }
    puts(cudaGetErrorName(cudaGetLastError()));
}
