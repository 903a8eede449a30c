// Each work-item scales TILE values, all held in registers, so a large tile spills.
extern "C" __attribute__((global)) void scale(volatile float *data, float factor) {
    volatile float *own = data + __builtin_amdgcn_workitem_id_x() * TILE;
    float values[TILE];
#pragma unroll
    for (int i = 0; i < TILE; i++) values[i] = own[i] * factor;
#pragma unroll
    for (int i = 0; i < TILE; i++) own[i] = values[i];
}
