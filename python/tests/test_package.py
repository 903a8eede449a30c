"""The installed command, the example, the docs and the generated classes."""

import doctest
import json
import os
import re
import runpy
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import isa_info

PYTHON = Path(__file__).parents[1]
COMMAND = Path(sysconfig.get_path("scripts")) / "isa-info"


def run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("gfx908", 0),
        ("--help", 0),
        ("lint stencil.o --min-waves 8", 1),
        ("kernels absent.co", 2),
        ("kernels --no-such-option", 2),
        ("kernels host-only.o", 3),
    ],
)
def test_exit_codes(arguments: str, code: int) -> None:
    result = run(COMMAND, *arguments.split())
    assert result.returncode == code
    assert result.stdout if code < 2 else result.stderr
    assert "Traceback" not in result.stderr


def test_the_version_is_the_crates() -> None:
    manifest = (PYTHON.parent / "Cargo.toml").read_text()
    assert f'\nversion = "{isa_info.__version__}"\n' in manifest
    assert run(COMMAND, "--version").stdout == f"isa-info {isa_info.__version__}\n"


def test_dicts_are_the_commands_json() -> None:
    def printed(arguments: str) -> dict[str, object]:
        body = json.loads(run(COMMAND, *arguments.split(), "--format", "json").stdout)
        return {name: value for name, value in body.items() if name != "schema_version"}

    assert printed("list")["processors"] == [p.to_dict() for p in isa_info.processors()]
    assert printed("occupancy gfx90a --vgprs 9") == isa_info.occupancy("gfx90a", vgprs=9).to_dict()
    assert printed("kernels gnu.a")["kernels"] == [k.to_dict() for k in isa_info.kernels("gnu.a")]
    assert printed("diff v2.co v6.co") == isa_info.diff("v2.co", "v6.co").to_dict()
    assert printed("compat v6.co -d gfx908") == isa_info.compat("v6.co", device="gfx908").to_dict()


def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code() -> None:
    reader, writer = os.pipe()
    os.close(reader)
    arguments: list[str | Path] = [COMMAND, "occupancy", "gfx90a", "--lds", "65k"]
    result = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe and signals")
def test_ctrl_c_ends_the_command_at_once(tmp_path: Path) -> None:
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with (
        subprocess.Popen(
            [COMMAND, "kernels", pipe],
            # A shell's background jobs inherit an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        pipe.open("wb"),  # Returns once the command is reading.
    ):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


def test_the_example_prunes() -> None:
    output = run(sys.executable, PYTHON / "examples/prune_autotuner.py", "MI300X").stdout
    kept = re.findall(r"keep +(\w+), (\d) warps", output)
    # Two stages of 128x128x64 take all 64 KiB of LDS: one work-group, on 4 SIMDs.
    assert ("128x128x64", "8") in kept
    assert ("128x128x64", "4") not in kept
    assert "drop 256x256x64, 8 warps: 0" in output


@pytest.mark.parametrize("page", ["DESCRIPTION.md", "../docs/python.md", "isa_info/__init__.py"])
def test_the_docs(page: str) -> None:
    failed, attempted = doctest.testfile(str(PYTHON / page), False, encoding="utf-8")
    assert attempted > 0
    assert failed == 0


def test_the_classes_follow_the_rust_types() -> None:
    generated = runpy.run_path(str(PYTHON / "scripts/generate_records.py"))["source"]()
    kept = (PYTHON / "isa_info/records.py").read_text("utf-8")
    assert kept == generated, "run python/scripts/generate_records.py"
