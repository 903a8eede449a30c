#include <hip/hip_runtime.h>

// The other library has an unrelated kernel of this name.
static __global__ __launch_bounds__(256) void init(float *grid) {
    asm volatile("" ::: "v39");
    grid[threadIdx.x] = 0;
}

__global__ __launch_bounds__(256) void relax(float *grid) {
    asm volatile("" ::: "v83");
    grid[threadIdx.x] = (grid[threadIdx.x - 1] + grid[threadIdx.x + 1]) / 2;
}

void solve(float *grid) {
    init<<<1, 256>>>(grid);
    relax<<<1, 256>>>(grid);
}
