#include <hip/hip_runtime.h>

void solve(float *grid);
void filter(float *image);

__global__ void report(float *grid) { grid[0] += grid[1]; }

int main() {
    solve(nullptr);
    filter(nullptr);
    report<<<1, 1>>>(nullptr);
}
