"""`analyze`, and the marks of `disasm`. Counts of spills are those of the compiler's comments."""

import json
import pickle
import subprocess
import sys

import pytest

import isa_info
from isa_info import records

SPILLS = "analysis/spills-gfx942.co"


def test_a_kernel_has_typed_records() -> None:
    [kernel] = isa_info.analyze(SPILLS, kernel="spill_in_loop")
    assert isinstance(kernel, records.AnalyzedKernel)
    assert (len(kernel.spills), sum(spill.loop_depth > 0 for spill in kernel.spills)) == (339, 99)
    [loop] = kernel.loops
    assert isinstance(loop, records.Loop)
    assert (loop.depth, loop.spill_instructions, loop.mix.scratch) == (1, 99, 99)
    [finding] = kernel.findings
    assert finding.rule == "spill-in-loop"
    assert finding.source is not None
    assert finding.source[0].file.endswith("spills.hip")
    assert kernel.pressure is not None
    assert sum(value.count for value in kernel.pressure.values) == kernel.peak_vgprs
    assert repr(kernel) == "<Analysis of spill_in_loop on gfx942: spill-in-loop>"


def test_attributes_dicts_and_text_are_the_commands() -> None:
    def printed(*options: str) -> str:
        command = [sys.executable, "-m", "isa_info", "analyze", SPILLS, "-k", "spill_none"]
        return subprocess.check_output([*command, *options], encoding="utf-8")

    [kernel] = isa_info.analyze(SPILLS, kernel="spill_none")
    assert kernel.to_dict() == json.loads(printed("-f", "jsonl"))
    assert kernel.explain() == printed().rstrip()
    assert kernel.explain(all=True, quotes=False) == printed("--all", "--no-quotes").rstrip()
    copy = pickle.loads(pickle.dumps(kernel))
    for field in kernel.to_dict():
        assert getattr(kernel, field) == getattr(copy, field), field
    assert [kernel] == isa_info.analyze(SPILLS, kernel="spill_none")


def test_a_limit_ranks() -> None:
    costs = sorted((kernel.cost for kernel in isa_info.analyze(SPILLS)), reverse=True)
    assert [kernel.cost for kernel in isa_info.analyze(SPILLS, limit=2)] == costs[:2]
    with pytest.raises(isa_info.BadValueError):
        isa_info.analyze(SPILLS, limit=0)


def test_filters_and_bad_input(cut: bytes) -> None:
    assert isa_info.analyze(SPILLS, kernel="absent") == []
    names = [kernel.name for kernel in isa_info.analyze(SPILLS, uses="v_mfma*")]
    assert names == ["agpr_moves_bad", "agpr_moves_good"]
    with pytest.raises(isa_info.ReadError) as caught:
        isa_info.analyze(["v6.co", cut])
    assert [kernel.name for kernel in caught.value.partial] == ["scale"]


def test_disasm_marks_spills() -> None:
    [function] = isa_info.disasm(SPILLS, kernel="spill_in_loop", mark=["spills", "loops"])
    assert str(function).count(" spill ") + str(function).count(" reload ") == 339
    with pytest.raises(isa_info.BadValueError, match="loops, spills"):
        isa_info.disasm(SPILLS, mark="loop")
