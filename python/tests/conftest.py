"""The tests run in the repository's fixtures, against the installed package."""

import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_fixtures(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.chdir(Path(__file__).parents[2] / "tests/fixtures")
    for variable in list(os.environ):
        if variable.startswith("HSA_") or variable.endswith(("_VISIBLE_DEVICES", "_ORDINAL")):
            monkeypatch.delenv(variable)
    (tmp_path / "no-gpu/nodes").mkdir(parents=True)
    monkeypatch.setenv("ISA_INFO_TOPOLOGY", str(tmp_path / "no-gpu"))


@pytest.fixture
def topology(tmp_path: Path) -> Path:
    """A machine with a CPU and a gfx90a of 104 CUs."""
    nodes = [
        "cpu_cores_count 16\nsimd_count 0\n",
        "cpu_cores_count 0\nsimd_count 416\nsimd_per_cu 4\ngfx_target_version 90010\n",
    ]
    for number, properties in enumerate(nodes):
        node = tmp_path / f"machine/nodes/{number}"
        node.mkdir(parents=True)
        (node / "properties").write_text(properties)
    return tmp_path / "machine"


@pytest.fixture
def cut() -> bytes:
    """The first half of a code object."""
    whole = Path("v6.co").read_bytes()
    return whole[: len(whole) // 2]
