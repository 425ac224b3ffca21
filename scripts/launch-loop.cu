// Prints the microseconds that one successful launch takes the host: the median of many bursts,
// each too short to fill the queue, so that the GPU's pace hides nothing that a tool adds.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

__global__ void null_kernel()
{
}

static double time_burst()
{
    const int launches = 200;
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; i++)
        null_kernel<<<1, 32>>>();
    std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    cudaDeviceSynchronize();
    return time.count() / launches;
}

int main()
{
    std::vector<double> times(101);
    std::generate(times.begin(), times.end(), time_burst);
    if (cudaGetLastError() != cudaSuccess) {
        fputs("launch-loop: a launch failed; is there a GPU?\n", stderr);
        return 1;
    }
    std::sort(times.begin(), times.end());
    printf("%.2f\n", times[times.size() / 2]);
    return 0;
}
