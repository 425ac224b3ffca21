// The launch is the first CUDA call, so it begins before there is a context.
__global__ void early()
{
}

int main()
{
    early<<<0, 1>>>();
}
