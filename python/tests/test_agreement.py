"""Python's `lint` and `diff` give the verdicts that the command is held to."""

import csv
import shutil
from pathlib import Path

import pytest

import isa_info

TABLE = Path(__file__).parents[2] / "tests/data/agreement.csv"
CASES = list(csv.DictReader(row for row in TABLE.read_text().splitlines() if row[0] != "#"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_every_gate_gives_the_same_verdict(case, tmp_path, monkeypatch):
    for build in ("old", "new"):
        (tmp_path / build).mkdir()
        for name in case[build].split():
            shutil.copy(name, tmp_path / build)
    (tmp_path / "isa-info.toml").write_text(case["config"])
    monkeypatch.chdir(tmp_path)
    isa_info.baseline("old", "base")
    option, _, value = case["options"].removeprefix("--").partition(" ")
    options = {option.replace("-", "_"): value or True} if option else {}

    verdicts = [
        not isa_info.lint("new", baseline="base", **options).passed,
        isa_info.diff("base", "new", **options).regression,
        isa_info.diff("old", "new", **options).regression,
    ]
    assert verdicts == [case["regression"] == "true"] * 3
