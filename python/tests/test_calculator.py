"""`processor`, `processors` and `occupancy`."""

import pickle
from typing import Any

import pytest

import isa_info
from isa_info import occupancy, processor, records


def test_a_processor_has_nested_fields() -> None:
    chip = processor("gfx908")
    assert (chip.elf_machine, chip.max_waves_per_simd, chip.wave_sizes) == (0x30, 10, [64])
    assert chip.lds.bytes_per_cu == 64 * 1024
    assert chip.vgprs.wave32 is None
    assert isinstance(chip.vgprs.wave64, records.VgprFile)
    assert chip.vgprs.wave64.total == 256
    assert any("MI100" in product.name for product in chip.products)
    assert chip.to_dict()["lds"]["banks"] == 32
    assert repr(chip).startswith("Processor(name='gfx908', ")


def test_records_are_values() -> None:
    assert processor("MI210").name == "gfx90a"
    chip = processor("gfx90a")
    assert {chip, processor("9.0.10"), pickle.loads(pickle.dumps(chip))} == {processor("GFX90A")}
    assert chip in isa_info.processors()
    with pytest.raises(AttributeError):
        chip.name = "other"  # type: ignore[misc]


def test_a_bad_name_is_a_value_error_with_a_suggestion() -> None:
    with pytest.raises(ValueError, match=r"did you mean.*gfx942") as caught:
        processor("gfx9422")
    assert isinstance(caught.value, isa_info.BadNameError)


def test_occupancy_with_advice() -> None:
    result = occupancy("gfx942", vgprs=128, workgroup_size=256)
    assert (result.waves_per_simd, result.max_waves_per_simd) == (512 // 128, 8)
    assert (result.workgroups, result.fraction, result.limiters) == (4, 0.5, ["vgprs"])
    assert result.next_step is not None
    assert result.next_step.vgprs == 512 // 5 // 8 * 8
    assert result.headroom is not None
    assert result.headroom.lds_bytes == 65536 // 4
    assert result.assumed == ["sgprs"]
    assert result.allowances[0].resource == "vgprs"
    assert result.advice == "32 fewer VGPRs give 5 waves"
    assert result.advice in result.explain()
    assert repr(result) == "<Occupancy on gfx942: 4 of 8 waves per SIMD (50%), limited by VGPRs>"


def test_attributes_agree_with_the_pickled_record() -> None:
    result = occupancy("MI300X", vgprs=70, lds=9000, waves=2, sweep=True, grid=99)
    record = pickle.loads(pickle.dumps(result))
    assert isinstance(result, type(record))
    assert record.to_dict() == result.to_dict()
    for name in result.to_dict():
        assert getattr(result, name) == getattr(record, name)


@pytest.mark.parametrize(
    ("name", "launch", "waves"),
    [
        ("gfx942", {"vgprs": 5, "agprs": 128}, 512 // (8 + 128)),
        ("gfx90a", {"lds": "16k", "dynamic_lds": 16384}, 65536 // 32768),
        ("gfx90a", {"lds": "32KiB", "workgroup_size": "32x16"}, 2 * 8 // 4),
        ("gfx90a", {"lds": 32768, "workgroup_size": (8, 8, 8)}, 2 * 8 // 4),
        ("gfx906", {"sgprs": 96}, 800 // (96 + 16)),
        ("gfx1030", {"vgprs": 128, "wave_size": 64}, 512 // 128),
        ("gfx1030", {"lds": "40k", "cu_mode": True}, 8 // 2),
        ("gfx1030", {"lds": "40k"}, 3 * 8 // 4),
        ("gfx90a", {"max_workgroup_size": 128, "workgroup_size": 256}, 0),
    ],
)
def test_each_input_counts(name: str, launch: dict[str, Any], waves: int) -> None:
    assert occupancy(name, **launch).waves_per_simd == waves
    assert occupancy(processor(name), **launch) == occupancy(name, **launch)


def test_questions() -> None:
    result = occupancy("MI300X", vgprs=128, waves=8, sweep=True, grid=(50, 40))
    assert result.budget is not None
    assert result.budget.vgprs == 512 // 8
    assert [point.workgroup_size for point in result.sweep or []] == list(range(64, 1025, 64))
    assert result.grid is not None
    assert (result.grid.rounds, result.grid.last_round_workgroups) == (2, 2000 - 304 * 4)
    grid = occupancy("gfx942", vgprs=128, grid=100, compute_units=10).grid
    assert grid is not None
    assert grid.rounds == 3


def test_a_launch_that_does_not_fit_is_an_answer() -> None:
    result = occupancy("gfx90a", vgprs=256, workgroup_size=1024)
    assert (result.waves_per_simd, result.largest_workgroup_size) == (0, 2 * 4 * 64)
    assert result.launch_error


@pytest.mark.parametrize(
    "launch",
    [
        {"vgprs": -1},
        {"vgprs": 257},
        {"vgprs": 2**70},
        {"agprs": 1},
        {"wave_size": 32},
        {"wave_size": 48},
        {"lds": "much"},
        {"workgroup_size": 0},
        {"workgroup_size": (16, -16)},
        {"max_workgroup_size": 2048},
        {"waves": 0},
        {"grid": 100},
    ],
)
def test_bad_figures(launch: dict[str, Any]) -> None:
    with pytest.raises(isa_info.BadValueError):
        occupancy("gfx906", **launch)


def test_wrong_types() -> None:
    with pytest.raises(TypeError):
        occupancy("gfx906", vgprs=1.5)  # type: ignore[arg-type]
    with pytest.raises(TypeError):
        processor(None)  # type: ignore[arg-type]
