#include <hip/hip_runtime.h>

static __global__ __launch_bounds__(256) void init(float *image) {
    asm volatile("" ::: "v139");
    image[threadIdx.x] = 1;
}

__global__ __launch_bounds__(256) void blur(float *image) {
    asm volatile("" ::: "v63");
    image[threadIdx.x] += image[threadIdx.x + 1];
}

void filter(float *image) {
    init<<<1, 256>>>(image);
    blur<<<1, 256>>>(image);
}
