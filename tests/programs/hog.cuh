#pragma once

// Keeps more values live than its cap allows, so that it uses exactly 103 registers.
__global__ void __maxnreg__(103) hog(volatile float *data)
{
    float values[110];
#pragma unroll
    for (int i = 0; i < 110; i++)
        values[i] = data[i];
#pragma unroll
    for (int i = 0; i < 110; i++)
        data[i] = values[109 - i];
}
