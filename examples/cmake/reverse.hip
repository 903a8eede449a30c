// With ROCm, <hip/hip_runtime.h> declares these.
#define __global__ __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

// Holds a whole tile in registers, so a large one spills.
__global__ void reverse(volatile float *data) {
    data += __builtin_amdgcn_workitem_id_x() * TILE;
    float tile[TILE];
#pragma unroll
    for (int i = 0; i < TILE; i++) tile[i] = data[i];
#pragma unroll
    for (int i = 0; i < TILE; i++) data[i] = tile[TILE - 1 - i];
}
