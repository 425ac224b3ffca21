// What people write by hand to test launch shapes: launch, check, synchronise, for each cell.
// Prints the cells a second that it manages where every launch passes.
#include <chrono>
#include <cstdio>

__global__ void null_kernel()
{
}

static bool try_launch(int threads)
{
    null_kernel<<<1, threads>>>();
    return cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
}

int main()
{
    const int cells = 200000;
    bool passed = try_launch(1);
    auto start = std::chrono::steady_clock::now();
    for (int cell = 0; passed && cell < cells; cell++)
        passed = try_launch(1 + cell % 1000);
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    if (!passed) {
        fputs("usual-loop: a launch failed; is there a GPU?\n", stderr);
        return 1;
    }
    printf("%.0f\n", cells / seconds.count());
    return 0;
}
