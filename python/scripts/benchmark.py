"""Times the installed package: the calculator, a small file, and a large one beside a peer."""

import argparse
import subprocess
import timeit
from collections.abc import Callable
from pathlib import Path

import isa_info

SMALL = Path(__file__).resolve().parents[2] / "tests/fixtures/triton.hsaco"


def seconds(work: Callable[[], object], calls: int = 1, runs: int = 7) -> float:
    """The time of one call in the fastest run, with the garbage collector on."""
    return min(timeit.repeat(work, "gc.enable()", number=calls, repeat=runs)) / calls


def calculate() -> isa_info.Occupancy:
    return isa_info.occupancy("gfx942", vgprs=128, workgroup_size=256)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("large", nargs="?", type=Path, help="a large library, such as rocsparse")
    parser.add_argument("--peer", help="a command that lists the kernels of the path it is given")
    args = parser.parse_args()
    if args.peer and not args.large:
        parser.error("--peer needs the large library")

    data = SMALL.read_bytes()
    small: list[tuple[str, Callable[[], object], int]] = [
        ("occupancy", calculate, 50_000),
        ("occupancy, reading waves_per_simd", lambda: calculate().waves_per_simd, 50_000),
        ("occupancy, reading next_step", lambda: calculate().next_step, 10_000),
        ("processor", lambda: isa_info.processor("gfx942"), 1000),
        (f"kernels, {SMALL.name}", lambda: isa_info.kernels(SMALL), 500),
        (f"kernels, {SMALL.name} as bytes", lambda: isa_info.kernels(data), 500),
    ]
    for label, work, calls in small:
        print(f"{label}: {seconds(work, calls) * 1e6:.2f} us")
    if not args.large:
        return

    ours = seconds(lambda: isa_info.kernels(args.large))
    kernels = isa_info.kernels(args.large)
    print(f"kernels, {len(kernels):,} in {args.large.name}: {ours * 1e3:.0f} ms")
    for label, work in (
        ("waves_per_simd", lambda: [kernel.waves_per_simd for kernel in kernels]),
        ("to_dict()", lambda: [kernel.to_dict() for kernel in kernels]),
    ):
        print(f"  then {label} of each: {seconds(work, runs=3) * 1e3:.0f} ms")
    if args.peer:
        command = [args.peer, args.large]
        peer = seconds(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), 1, 3)
        print(f"peer: {peer * 1e3:.0f} ms, {peer / ours:.1f} times as long")


if __name__ == "__main__":
    main()
