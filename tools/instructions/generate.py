#!/usr/bin/env python3
"""Asks LLVM 22 about every instruction, and writes data/instructions/generated and the examples.

Needs clang-22, llvm-22 and llvm-22-dev.
"""

import argparse
import difflib
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import llvm
import output
from aliases import candidates, find_aliases
from hand_kept import ROOT, SETS
from opcodes import examine


def generate() -> dict[Path, str]:
    listed = {processor for each in SETS for processor in each.processors}
    if unmatched := listed ^ llvm.processors():
        raise ValueError(f"sets.txt and LLVM disagree on {', '.join(sorted(unmatched))}")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        program = llvm.build_probe(Path(folder))
        everything = list(pool.map(partial(examine, program), SETS))
        mnemonics = {opcode.mnemonic for findings in everything for opcode in findings.shapes}
        aliases = pool.map(partial(find_aliases, names=candidates(mnemonics)), everything)
        return output.files(everything, aliases)


def is_current(path: Path, text: str) -> bool:
    """Shows the start of the difference, if there is one."""
    stored = path.read_text() if path.exists() else ""
    name = str(path.relative_to(ROOT))
    difference = difflib.unified_diff(stored.splitlines(), text.splitlines(), name, "LLVM", n=0)
    for line in islice(difference, 20):
        print(line.rstrip(), file=sys.stderr)
    return stored == text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a difference")
    check = parser.parse_args().check
    files = generate()
    if check:
        stale = [path for path, text in files.items() if not is_current(path, text)]
        return 1 if stale else 0
    for path, text in files.items():
        draft = path.with_suffix(".new")
        draft.write_text(text)
        draft.replace(path)
    return 0


if __name__ == "__main__":
    sys.exit(main())
