// Another job: it keeps the GPU busy with short kernels until it is killed, or for two minutes.
#include <cstdio>
#include <ctime>

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        ;
}

int main()
{
    for (time_t start = time(nullptr), rounds = 0; time(nullptr) - start < 120; rounds++) {
        for (int i = 0; i < 20; i++)
            spin<<<1024, 256>>>(2000000);
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 1;
        if (rounds == 0) {
            puts("busy");
            fflush(stdout);
        }
    }
}
