"""Drops the configurations of a matrix multiplication that are not worth timing.

Compiling and timing one configuration takes seconds; its occupancy takes microseconds. This
runs without Triton or a GPU:

    python prune_autotuner.py MI300X

With Triton, give `prune` the autotuner's own configurations:

    @triton.autotune(
        configs=CONFIGS,
        key=["M", "N", "K"],
        prune_configs_by={"early_config_prune": lambda configs, *_, **__: prune(configs)},
    )
"""

import itertools
import sys
from dataclasses import dataclass

import isa_info

ELEMENT_BYTES = 2
# The example's allowance for addresses, loop counters and operands.
OTHER_VGPRS = 40


@dataclass
class Config:
    """The attributes of `triton.Config` that are used here."""

    kwargs: dict[str, int]
    num_warps: int
    num_stages: int


def estimate(config: Config, gpu: str) -> isa_info.Occupancy:
    """The occupancy that a configuration's tiles leave room for.

    For a configuration that is already compiled, `isa_info.kernels` gives the real figures.
    """
    m, n, k = (config.kwargs[f"BLOCK_{axis}"] for axis in "MNK")
    chip = isa_info.processor(gpu)
    size = config.num_warps * chip.wave_sizes[0]
    registers = chip.vgprs.wave32 or chip.vgprs.wave64
    assert registers is not None
    accumulators = m * n // size
    return isa_info.occupancy(
        chip,
        # Beyond what a wave can address, the compiler spills.
        vgprs=min(accumulators + OTHER_VGPRS, registers.addressable),
        dynamic_lds=(m * k + k * n) * ELEMENT_BYTES * config.num_stages,
        workgroup_size=size,
    )


def prune(configs: list[Config], gpu: str = "native", min_waves: int = 2) -> list[Config]:
    """Those that reach `min_waves` per SIMD, or else the nearest that can launch."""
    waves = [estimate(config, gpu).waves_per_simd for config in configs]
    needed = max(1, min(min_waves, max(waves, default=0)))
    return [config for config, own in zip(configs, waves, strict=True) if own >= needed]


def main(gpu: str) -> None:
    configs = [
        Config({"BLOCK_M": tile, "BLOCK_N": tile, "BLOCK_K": depth}, num_warps, num_stages=2)
        for tile, depth, num_warps in itertools.product((64, 128, 256), (32, 64), (4, 8))
    ]
    kept = prune(configs, gpu)
    for config in configs:
        tiles = "x".join(map(str, config.kwargs.values()))
        verdict = "keep" if config in kept else "drop"
        result = estimate(config, gpu)
        why = result.launch_error or f"limited by {', '.join(result.limiters)}"
        print(f"{verdict} {tiles:>10}, {config.num_warps} warps: {result.waves_per_simd}, {why}")
    print(f"{len(kept)} of {len(configs)} configurations left to time on {gpu}")


if __name__ == "__main__":
    try:
        main(sys.argv[1] if len(sys.argv) > 1 else "MI300X")
    except isa_info.Error as error:
        sys.exit(f"error: {error}")
