"""Lays the findings out as files, with each row stated once for all the sets that share it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple
from pathlib import Path

from hand_kept import DATA, ROOT, SETS, InstructionSet, name_sets
from opcodes import Findings, Opcode, Shape

GENERATED = DATA / "generated"
EXAMPLES = ROOT / "tests" / "data" / "instruction-examples.tsv"
_NOTICE = "# Written by tools/instructions/generate.py from the answers of LLVM 22. Do not edit.\n"

Row = tuple[str | int, ...]
ShapesBySet = dict[InstructionSet, Shape]


class Table:
    """Rows, each with the instruction sets that have it."""

    def __init__(self, columns: str, sorted_by: int) -> None:
        """Rows are sorted by their first `sorted_by` columns, and then by their oldest set."""
        self._columns, self._sorted_by = columns.split(), sorted_by
        self._sets: dict[Row, list[InstructionSet]] = defaultdict(list)

    def add(self, instruction_set: InstructionSet, *row: str | int) -> None:
        self._sets[row].append(instruction_set)

    def text(self) -> str:
        def order(row: Row) -> tuple[Row, int]:
            return row[: self._sorted_by], SETS.index(self._sets[row][0])

        lines = ["\t".join(self._columns)]
        for row in sorted(self._sets, key=order):
            cells = [str(cell) or "-" for cell in row]
            cells.insert(self._columns.index("sets"), name_sets(self._sets[row]))
            lines.append("\t".join(cells))
        return _NOTICE + "\n".join(lines) + "\n"


def files(everything: list[Findings], aliases: Iterable[dict[str, str]]) -> dict[Path, str]:
    opcodes = Table("mnemonic encoding number shape sets", sorted_by=2)
    shapes = Table("encoding shape sets lanes form suffix operands modifiers implicit fixed", 2)
    examples = Table("encoding mnemonic sets lanes bytes text", sorted_by=2)
    spellings = Table("alias mnemonic sets", sorted_by=1)

    names = _shape_names(everything)
    for findings, own_aliases in zip(everything, aliases, strict=True):
        here = findings.instruction_set
        for opcode, shape in findings.shapes.items():
            name = names[opcode.encoding, opcode.mnemonic]
            opcodes.add(here, opcode.mnemonic, opcode.encoding, opcode.number, name)
            for lanes, form in shape:
                shapes.add(here, opcode.encoding, name, lanes, *astuple(form))
        for row in _example_rows(findings):
            examples.add(here, *row)
        for alias, mnemonic in own_aliases.items():
            spellings.add(here, alias, mnemonic)
    return {
        GENERATED / "opcodes.tsv": opcodes.text(),
        GENERATED / "shapes.tsv": shapes.text(),
        GENERATED / "aliases.tsv": spellings.text(),
        EXAMPLES: examples.text(),
    }


def _shape_names(everything: list[Findings]) -> dict[tuple[str, str], str]:
    """By encoding and mnemonic, the name of the instruction's shape.

    Instructions share a shape if they are alike on every set. It is named after the one that the
    most sets have.
    """
    by_set: dict[tuple[str, str], ShapesBySet] = defaultdict(dict)
    for findings in everything:
        for opcode, shape in findings.shapes.items():
            by_set[opcode.encoding, opcode.mnemonic][findings.instruction_set] = shape

    names = {}
    named: dict[str, dict[str, ShapesBySet]] = defaultdict(dict)
    for encoding, mnemonic in sorted(by_set, key=lambda key: (-len(by_set[key]), key)):
        own = by_set[encoding, mnemonic]
        alike = (name for name, theirs in named[encoding].items() if _are_alike(own, theirs))
        name = names[encoding, mnemonic] = next(alike, mnemonic)
        named[encoding].setdefault(name, {}).update(own)
    return names


def _are_alike(one: ShapesBySet, other: ShapesBySet) -> bool:
    common = one.keys() & other.keys()
    return bool(common) and all(one[each] == other[each] for each in common)


def _example_rows(findings: Findings) -> list[Row]:
    """Each opcode's plain form; and once for each shape, its other forms and variants."""
    default_lanes = findings.examples[0].lanes
    first_with_shape: dict[tuple[str, Shape], Opcode] = {}
    rows: dict[tuple[str, int, str], Row] = {}
    for example in findings.examples:
        opcode, instruction = example.opcode, example.instruction
        first = first_with_shape.setdefault((opcode.encoding, findings.shapes[opcode]), opcode)
        if opcode == first or (example.is_plain and example.lanes == default_lanes):
            code = instruction.word.to_bytes(instruction.size, "little").hex()
            row = (opcode.encoding, opcode.mnemonic, example.lanes, code, instruction.text)
            rows.setdefault((opcode.encoding, instruction.word, instruction.text), row)
    return list(rows.values())
