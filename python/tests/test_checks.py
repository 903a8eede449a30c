"""`lint`, `diff`, `compat` and `devices`."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pytest

import isa_info
from isa_info import compat, devices, diff, lint

BEFORE, AFTER = "stencil-before.hipfb", "stencil-after.hipfb"
CHECKS = [lint, partial(diff, "v6.co"), partial(compat, device="gfx90a"), isa_info.support_matrix]


@pytest.fixture
def baseline(tmp_path: Path) -> Path:
    path = tmp_path / "kernels.baseline"
    subprocess.run([sys.executable, "-m", "isa_info", "baseline", BEFORE, "-o", path], check=True)
    return path


def test_lint_passes_and_fails() -> None:
    report = lint("stencil.o", require_target=["gfx90a", "gfx1100"], min_waves=5)
    assert (report.passed, report.kernels_checked, report.findings) == (True, 2, [])
    report = lint("stencil.o", require_target="gfx90a;gfx942")
    assert (report.passed, report.outcome) == (False, "failed")
    assert [(f.rule, f.level, f.target) for f in report.findings] == [
        ("missing-target", "error", "gfx942")
    ]
    assert not lint("stencil.o", min_waves=6).passed
    assert lint("stencil.o", min_waves=6, target="gfx1100").passed
    assert not lint("v6.co", rocm="5.7").passed


def test_rules_on_code(tmp_path: Path) -> None:
    build, path = "analysis/findings-gfx90a.co", tmp_path / "code.baseline"
    assert lint(build).findings == []
    [finding] = lint(build, code=True, kernel="atomic").findings
    assert (finding.rule, finding.kernel) == ("atomic-loop", "atomic_bad")
    assert finding.source is not None
    assert finding.source[0].file.endswith("findings.hip")

    isa_info.baseline(build, path, code=True)
    assert lint(build, code=True, baseline=path).findings == []
    path.write_text(path.read_text().replace(" atomic-loop=1", ""))
    [changed] = diff(path, build, code=True).changed
    assert [(c.what, c.before, c.after) for c in changed.code or []] == [("atomic-loop", 0, 1)]


def test_a_named_rule_wins_over_a_group() -> None:
    report = lint("troubled.hipfb", allow="all", deny="hostcall")
    assert {(f.rule, f.level) for f in report.findings} == {("hostcall", "error")}
    assert "hostcall" in [isa_info.demangle(f.kernel or "") for f in report.findings]
    rules = {f.rule for f in lint("troubled.hipfb", deny="all", allow=["hostcall"]).findings}
    assert "vgpr-spill" in rules
    assert "hostcall" not in rules
    with pytest.raises(isa_info.BadNameError):
        lint("v6.co", deny="no-such-rule")


def test_lint_finds_the_config(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    data = Path("stencil.o").read_bytes()
    monkeypatch.chdir(tmp_path)
    Path("isa-info.toml").write_text("no-such-key = 1\n")
    with pytest.raises(isa_info.ConfigError, match=r"isa-info\.toml:1"):
        lint(data)
    assert lint(data, no_config=True).passed
    with pytest.raises(FileNotFoundError):
        lint(data, config="absent.toml")


def test_baselines(baseline: Path) -> None:
    assert lint(BEFORE, baseline=baseline).passed
    assert "regression" in {f.rule for f in lint(AFTER, baseline=baseline).findings}
    assert diff(baseline, BEFORE).unchanged == 2
    assert len(diff(baseline.read_bytes(), AFTER, target="gfx90a").changed) == 1
    with pytest.raises(isa_info.BaselineError):
        diff(baseline.read_bytes() + b"<<<<<<< HEAD\n", AFTER)
    with pytest.raises(FileNotFoundError):
        lint(AFTER, baseline="absent.baseline")


def test_a_baseline_says_what_it_did_and_keeps_other_binaries(baseline):
    update = isa_info.baseline("plain.hipfb", baseline, target="gfx90a")
    assert (len(update.added), update.changed, update.dropped, update.kept) == (3, [], [], 2)
    assert not lint(AFTER, baseline=baseline).passed
    dropped = isa_info.baseline("plain.hipfb", baseline, replace=True).dropped
    assert {isa_info.demangle(kernel.name) for kernel in dropped} == {"heat::stencil"}
    with pytest.raises(isa_info.ReadError):
        isa_info.baseline(["v6.co", "absent.co"], baseline)
    with pytest.raises(isa_info.NothingToExamineError, match="ISA_INFO_ACCEPT=1"):
        lint(BEFORE, baseline=baseline)


def test_a_change_is_accepted(baseline, monkeypatch):
    report = lint(AFTER, baseline=baseline)
    assert "ISA_INFO_ACCEPT=1" in repr(report)
    monkeypatch.setenv("ISA_INFO_ACCEPT", "1")
    assert not lint(AFTER, baseline=baseline, accept=False).passed
    assert lint(AFTER, baseline=baseline).recorded.written
    monkeypatch.delenv("ISA_INFO_ACCEPT")
    assert lint(AFTER, baseline=baseline).passed
    with pytest.raises(FileNotFoundError, match="ISA_INFO_ACCEPT=1"):
        lint(AFTER, baseline=baseline.with_name("first"))
    assert lint(AFTER, baseline=baseline.with_name("first"), accept=True).passed


def test_diff() -> None:
    report = diff(BEFORE, Path(AFTER).read_bytes(), target="gfx90a")
    [change] = report.changed
    assert (change.before.vgpr_count, change.after.vgpr_count) == (84, 140)
    assert (change.before.waves_per_simd, change.after.waves_per_simd) == (512 // 88, 512 // 144)
    assert (report.regression, report.added, report.removed, report.sweep) == (True, [], [], None)
    assert not diff(AFTER, BEFORE).regression
    assert [k.lds_bytes for k in diff(BEFORE, "library.so", kernel="saxpy").added] == [0, 0]
    [track] = diff(BEFORE, AFTER, BEFORE, target="gfx90a").sweep or []
    assert [kernel and kernel.vgpr_count for kernel in track] == [84, 140, 84]


def test_compat() -> None:
    report = compat("library.so", device=["MI210", "RX 7600"])
    assert (report.passed, [result.loads for result in report.results]) == (False, [True, False])
    assert report.results[1].reasons[0].cause == "processor"
    assert not compat("v6.co", device="gfx90a", rocm="5.7").passed
    # 32 waves of 192 VGPRs need the larger register file of gfx1100.
    [result] = compat("wide.co", device="gfx1102", override="11.0.0").results
    assert (result.loads, result.unfit_kernels) == (True, ["wide"])
    with pytest.raises(isa_info.BadValueError):
        compat("v6.co", device="gfx90a", override="eleven")
    with pytest.raises(isa_info.BadNameError):
        compat("v6.co", device="gfx11-generic")


def test_compat_names_releases_and_libraries() -> None:
    report = compat("needs-hip.so", device="MI210")
    [overall] = report.overall
    assert overall.releases.verified is not None
    assert (overall.releases.verified.first, overall.releases.verified.before) == ("6.0", "7.0")
    assert report.libraries == ["libamdhip64.so.6", "librocblas.so.4"]
    [result] = compat("needs-hip.so", device="MI210", rocm="7.2").results
    assert [reason.cause for reason in result.reasons] == ["hip_library"]


def test_support_matrix() -> None:
    rows = isa_info.support_matrix("library.so").processors
    assert [row.processor for row in rows if row.support == "native"] == ["gfx90a", "gfx1100"]


def test_a_machine(topology: Path) -> None:
    [device] = devices(topology=topology)
    assert (device.processor, device.compute_units) == ("gfx90a", 416 // 4)
    assert isa_info.machine(topology=topology).offload_arch == ["gfx90a"]
    assert compat("library.so", topology=topology).passed


def test_a_machine_without_a_gpu() -> None:
    assert devices() == []
    with pytest.raises(isa_info.NothingToExamineError, match="no AMD GPU"):
        compat("library.so")
    with pytest.raises(FileNotFoundError):
        devices(topology="absent")


def test_a_damaged_node_raises_with_the_rest(topology: Path) -> None:
    (topology / "nodes/0/properties").write_text("simd_count many\n")
    with pytest.raises(isa_info.ReadError) as caught:
        devices(topology=topology)
    assert [device.node for device in caught.value.partial] == [1]
    with pytest.raises(isa_info.ReadError):
        compat("library.so", topology=topology)


@pytest.mark.parametrize("check", CHECKS)
def test_no_check_passes_on_part_of_its_input(check: Callable[..., object], cut: bytes) -> None:
    with pytest.raises(isa_info.ReadError, match="<bytes 1>") as caught:
        check(["v6.co", cut])
    assert caught.value.partial is not None
    assert not getattr(caught.value.partial, "passed", False)


@pytest.mark.parametrize("check", CHECKS)
def test_no_check_passes_on_nothing(check: Callable[..., object]) -> None:
    for source, pattern in (("host-only.o", None), ("scale.bc", None), ("v6.co", "absent")):
        with pytest.raises(isa_info.NothingToExamineError):
            check(source, kernel=pattern)


def test_an_empty_lint_passes_on_request() -> None:
    assert lint("host-only.o", allow_empty=True).passed


def test_an_override_is_checked_for_instructions():
    options = {"device": "gfx1100", "override": "11.5.1"}
    [result] = compat("scalar-float.co", **options).results
    assert [wrong.mnemonic for wrong in result.wrong_instructions] == ["s_mul_f32"]
    assert result.wrong_kernels == ["direct", "through_call"]
    with pytest.warns(UserWarning, match="lacks s_mul_f32"):
        assert len(isa_info.kernels("scalar-float.co", **options)) == 3
