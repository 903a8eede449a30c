"""Everything that LLVM says of one instruction set."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from hand_kept import InstructionSet
from llvm import Instruction, Probe, Target
from shapes import Form, describe
from study import Study
from survey import Specimen, seeds, stem, survey

# The forms of an opcode, each with the only wave size that it holds for, or "".
Shape = tuple[tuple[str, Form], ...]


@dataclass(frozen=True, order=True)
class Opcode:
    encoding: str
    number: int
    mnemonic: str


@dataclass(frozen=True)
class Example:
    opcode: Opcode
    lanes: int
    instruction: Instruction
    # False for a longer form or another variant.
    is_plain: bool


@dataclass
class Findings:
    instruction_set: InstructionSet
    shapes: dict[Opcode, Shape] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)


def examine(program: Path, instruction_set: InstructionSet) -> Findings:
    findings = Findings(instruction_set)
    forms: dict[Opcode, dict[int, list[Form]]] = defaultdict(dict)
    first, *others = instruction_set.processors
    for lanes in instruction_set.wave_sizes:
        with Probe(program, Target(instruction_set, first, lanes)) as probe:
            words = seeds(probe)
            specimens = survey(probe, words)
            examples = []
            for opcode, own in _by_opcode(specimens).items():
                forms[opcode][lanes] = _forms(probe, own)
                examples += _examples(opcode, lanes, own)
            findings.examples += _confirmed(probe.target, examples)
        for other in others:
            with Probe(program, Target(instruction_set, other, lanes)) as probe:
                if _texts(survey(probe, words)) != _texts(specimens):
                    raise ValueError(f"sets.txt: {other} differs from {first}")
    for opcode, by_lanes in forms.items():
        findings.shapes[opcode] = _shape(by_lanes, instruction_set.wave_sizes)
    return findings


def _texts(specimens: list[Specimen]) -> list[tuple[int, str]]:
    return [(each.instruction.word, each.instruction.text) for each in specimens]


def _by_opcode(specimens: list[Specimen]) -> dict[Opcode, list[Specimen]]:
    found = defaultdict(list)
    for each in specimens:
        found[Opcode(each.layout.encoding, each.number, stem(each.mnemonic))].append(each)
    # The assembler can take a longer form of an opcode whose plain form it refuses.
    return {opcode: own for opcode, own in found.items() if own[0].layout.form == "plain"}


def _forms(probe: Probe, specimens: list[Specimen]) -> list[Form]:
    plain = describe(Study(probe, specimens[0]), None)
    return [plain, *(describe(Study(probe, each), plain) for each in specimens[1:])]


def _examples(opcode: Opcode, lanes: int, specimens: list[Specimen]) -> list[Example]:
    plain, *longer = specimens
    variants = [each for each in plain.siblings if not each.has_comment]
    if plain.layout.partner or opcode.mnemonic.startswith("image_"):
        variants = []
    others = [*variants, *(each.instruction for each in longer)]
    return [
        Example(opcode, lanes, plain.instruction, is_plain=True),
        *(Example(opcode, lanes, each, is_plain=False) for each in others),
    ]


def _confirmed(target: Target, examples: list[Example]) -> list[Example]:
    """The plain ones, and those of the others whose text the assembler gives the same length."""
    answers = target.assemble([each.instruction.text for each in examples])
    return [
        example
        for example, answer in zip(examples, answers, strict=True)
        if example.is_plain
        or (isinstance(answer, bytes) and len(answer) == example.instruction.size)
    ]


def _shape(by_lanes: dict[int, list[Form]], sizes: tuple[int, ...]) -> Shape:
    """The forms, stated once where the wave size changes no more than the width of lane masks."""
    if len(sizes) == 1:
        return tuple(("", form) for form in by_lanes[sizes[0]])
    narrow, wide = by_lanes.get(32, []), by_lanes.get(64, [])
    if len(narrow) == len(wide):
        merged = [_with_lane_masks(*pair) for pair in zip(narrow, wide, strict=True)]
        if all(merged):
            return tuple(("", form) for form in merged if form)
    return (*(("32", form) for form in narrow), *(("64", form) for form in wide))


def _with_lane_masks(narrow: Form, wide: Form) -> Form | None:
    operands = []
    for one, other in zip(narrow.operands.split(), wide.operands.split(), strict=True):
        if one != other and one.replace(":s32", ":s64") != other:
            return None
        operands.append(one if one == other else re.sub(r":s32", ":mask", one))
    merged = replace(narrow, operands=" ".join(operands))
    return merged if merged == replace(wide, operands=merged.operands) else None
