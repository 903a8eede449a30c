"""`kernels`. The expected figures come from the fixtures' sources."""

import io
import os
import pickle
import sys
import threading
from pathlib import Path
from typing import Any

import pytest

import isa_info
from isa_info import kernels


def test_a_kernel_has_the_record_and_advice() -> None:
    [kernel] = kernels("stencil.o", target="MI210")
    assert (kernel.name, kernel.demangled_name) == ("_ZN4heat7stencilEPf", "heat::stencil")
    assert (kernel.file, kernel.member, kernel.processor) == ("stencil.o", None, "gfx90a")
    assert (kernel.vgpr_count, kernel.waves_per_simd, kernel.limiters) == (84, 512 // 88, ["vgprs"])
    assert (kernel.workgroup_size, kernel.workgroup_size_source) == (256, "bound")
    assert kernel.next_step is not None
    assert kernel.next_step.vgprs == 512 // 6 // 8 * 8
    assert kernel.headroom is not None
    assert kernel.headroom.vgprs == 512 // 5 // 8 * 8
    assert kernel.advice == "4 fewer VGPRs give 6 waves"
    assert kernel.advice in kernel.explain()
    assert repr(kernel).startswith("<Kernel heat::stencil on gfx90a: 5 of 8 waves")
    assert {name: getattr(kernel, name) for name in kernel.to_dict()} == kernel.to_dict()
    assert pickle.loads(pickle.dumps(kernel)).to_dict() == kernel.to_dict()
    assert len({kernel, *kernels("stencil.o")}) == 2


def test_exclude_and_a_part_of_a_name() -> None:
    assert [k.file for k in kernels(["v5.co", "v6.co"], exclude="v5.*")] == ["v6.co"]
    assert [k.name for k in kernels("names.co", kernel="attn")] == ["flash_attn_fwd"]
    with pytest.raises(isa_info.NothingToExamineError, match="did you mean 'flash_attn_fwd'"):
        isa_info.lint("names.co", kernel="flahs_attn")


def test_every_form_of_source() -> None:
    path = Path("v6.co")
    data = path.read_bytes()
    for one in (str(path), path, data, bytearray(data), memoryview(data), io.BytesIO(data)):
        assert [(k.name, k.lds_bytes) for k in kernels(one)] == [("scale", 1024 * 4)]
    assert [k.file for k in kernels([path, data, data])] == ["v6.co", "<bytes 1>", "<bytes 2>"]
    assert sorted(k.code_object_version for k in kernels(Path().glob("v?.co"))) == [2, 3, 4, 5, 6]


def test_filters_and_launch() -> None:
    assert len(kernels("library.so", jobs=1, target=None, kernel=None)) == 4 * 2
    found = kernels("library.so", target=["gfx90a"], kernel=["transpose<*>", "nothing"])
    assert sorted(k.lds_bytes or 0 for k in found) == [16 * 16 * 4, 64 * 64 * 8]
    [saxpy] = kernels(
        "library.so", target="gfx90a", kernel="saxpy", workgroup_size=(32, 16), dynamic_lds="32k"
    )
    assert (saxpy.workgroup_size_source, saxpy.waves_per_simd) == ("option", 2 * 8 // 4)
    assert kernels("library.so", target="gfx942") == kernels("host-only.o") == []


def test_a_device_keeps_what_it_loads() -> None:
    [kernel] = kernels("stencil.o", device="MI210")
    assert (kernel.processor, kernel.workgroups_per_gpu) == ("gfx90a", 104 * (512 // 88))
    [wide] = kernels("wide.co", device="gfx1102", override="11.0.0")
    assert (wide.processor, wide.waves_per_simd) == ("gfx1100", 0)


def test_a_triton_sidecar_gives_the_launch() -> None:
    [kernel] = kernels("triton.hsaco")
    assert (kernel.workgroup_size, kernel.dynamic_lds_bytes) == (8 * 64, 32768)


def test_a_missing_file_raises_with_the_rest() -> None:
    with pytest.raises(FileNotFoundError, match=r"^absent\.co: ") as caught:
        kernels(["absent.co", "v6.co"])
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, isa_info.MissingFileError)
        assert [kernel.name for kernel in error.partial] == ["scale"]
        assert (len(error.errors), error.filename) == (1, "absent.co")


def test_damage_in_a_folder_raises_with_the_rest(tmp_path: Path, cut: bytes) -> None:
    (tmp_path / "whole.co").write_bytes(Path("v6.co").read_bytes())
    for number in range(5):
        (tmp_path / f"cut{number}.co").write_bytes(cut)
    with pytest.raises(isa_info.ReadError, match=r"(?s)cut0\.co.*and 2 more") as caught:
        kernels(tmp_path)
    assert (len(caught.value.errors), len(caught.value.partial)) == (5, 1)
    assert not isinstance(caught.value, OSError)


@pytest.mark.parametrize(("name", "kind"), [("scale.bc", "bitcode"), ("spirv.o", "SPIR-V")])
def test_code_without_figures_is_never_silent(name: str, kind: str) -> None:
    with pytest.raises(isa_info.NothingToExamineError, match=kind):
        kernels(name)
    with pytest.warns(isa_info.UnexaminedWarning, match=kind) as warnings:
        assert len(kernels([name, "v6.co"])) == 1
    assert warnings[0].filename == __file__


@pytest.mark.parametrize(
    ("source", "options", "error"),
    [
        (b"", {}, isa_info.ReadError),
        (b"plain text", {}, isa_info.ReadError),
        ([], {}, isa_info.NothingToExamineError),
        (7, {}, TypeError),
        ([7], {}, TypeError),
        (io.StringIO("v6.co"), {}, TypeError),
        ("v6.co", {"targets": "gfx90a"}, TypeError),
        ("v6.co", {"target": "gfx9999"}, isa_info.BadNameError),
        ("v6.co", {"workgroup_size": 0}, isa_info.BadValueError),
        ("v6.co", {"override": "11.0.0"}, isa_info.BadValueError),
        ("v6.co", {"jobs": 0}, isa_info.BadValueError),
        ("v6.co", {"clang": "clang"}, isa_info.BadValueError),
        ("scale.bc", {"compile": True, "clang": "./absent"}, isa_info.ReadError),
    ],
)
def test_bad_input(source: bytes, options: dict[str, Any], error: type[Exception]) -> None:
    with pytest.raises(error):
        kernels(source, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_scan_releases_the_gil(tmp_path: Path) -> None:
    """The scan waits for data that only another Python thread can write."""
    pipe, data = tmp_path / "pipe", Path("v6.co").read_bytes()
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert len(kernels(pipe)) == 1
