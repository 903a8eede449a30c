"""`disasm` and `uses`."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import isa_info


def printed(*arguments: str) -> str:
    command = [sys.executable, "-m", "isa_info", "disasm", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_functions_are_the_commands() -> None:
    functions = isa_info.disasm(["calls.co", "handwritten.co"])
    expected = json.loads(printed("calls.co", "handwritten.co", "--format", "json"))["functions"]
    assert [function.to_dict() for function in functions] == expected
    assert "\n\n".join(map(str, functions)) == printed("calls.co", "handwritten.co", "-i").rstrip()
    for function, fields in zip(functions * 2, expected * 2, strict=True):
        assert (function.name, function.bytes) == (fields["name"], fields["bytes"])
        assert [each.to_dict() for each in function.instructions] == fields["instructions"]


def test_a_kernel_comes_with_its_callees_and_source_lines() -> None:
    kernel, _, leaf = isa_info.disasm("calls.co", kernel="repeat")
    assert (kernel.is_kernel, leaf.is_kernel, leaf.demangled_name) == (True, False, "leaf")
    source = leaf.instructions[1].source
    assert source is not None
    assert "x * x" in Path("src/calls.hip").read_text().splitlines()[source[0].line - 1]
    assert isa_info.disasm("calls.co", no_source=True)[0].instructions[1].source is None
    assert pickle.loads(pickle.dumps(leaf)).instructions == leaf.instructions


def test_uses() -> None:
    assert [k.demangled_name for k in isa_info.kernels("calls.co", uses="v_sqrt*")] == ["repeat"]
    assert isa_info.disasm("handwritten.co", uses=["v_wmma*", "v_mfma*"])[0].name == "either"
    assert isa_info.kernels("calls.co", uses="v_wmma*") == []
    assert isa_info.disasm("calls.co", uses="v_wmma*") == []
    with pytest.raises(isa_info.BadNameError, match="did you mean 'v_mfma\\*'"):
        isa_info.kernels("calls.co", uses="v_mfma")


def test_the_result_outlives_its_file(tmp_path: Path) -> None:
    copy = Path(shutil.copy("v6.co", tmp_path))
    kernel = isa_info.disasm(copy, kernel="scale")[0]
    copy.write_bytes(b"")
    assert kernel.instructions[-1].text == "s_endpgm"


def test_what_cannot_be_listed_is_raised(cut: bytes) -> None:
    with pytest.raises(isa_info.ReadError) as raised:
        isa_info.disasm([cut, "handwritten.co"])
    assert len(raised.value.partial) == 4
    unknown = bytearray(Path("agprs.co").read_bytes())
    unknown[48] = isa_info.processor("gfx940").elf_machine
    with pytest.raises(isa_info.NothingToExamineError, match="instructions of gfx940"):
        isa_info.disasm(unknown)
    with pytest.raises(isa_info.NothingToExamineError, match="instructions of gfx940"):
        isa_info.kernels(unknown, uses="s_endpgm")
