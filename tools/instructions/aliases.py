"""Finds the other spellings that the assembler takes for a set's instructions."""

import re
from collections import defaultdict

from hand_kept import layouts
from llvm import Target
from opcodes import Findings

_UNKNOWN = re.compile(r"not supported on this GPU|invalid instruction")
# What the assembler lets people leave out of some mnemonics, or write in another way.
_RESPELLINGS = [
    (r"(?<=accvgpr_read)_b32|(?<=accvgpr_write)_b32", ""),
    (r"(x\d+)(_\d+b)?_", r"\1"),
    (r"_nc_|_co_", "_"),
    (r"sub_clamp", "csub"),
]


def candidates(mnemonics: set[str]) -> set[str]:
    """The names to ask the assembler about: those of every set, and their likely respellings."""
    # Half of a dual instruction cannot be assembled alone.
    names = {name for name in mnemonics if not name.startswith("v_dual_")}
    return names | {re.sub(old, new, name) for name in names for old, new in _RESPELLINGS}


def find_aliases(findings: Findings, names: set[str]) -> dict[str, str]:
    """Of `names`, those that stand for another mnemonic on this set, each with that mnemonic."""
    instruction_set = findings.instruction_set
    target = Target(instruction_set, instruction_set.processors[0], instruction_set.wave_sizes[0])
    foreign = sorted(names - {opcode.mnemonic for opcode in findings.shapes})
    # The assembler checks a mnemonic before it misses the operands.
    answers = target.assemble(foreign)
    known = [name for name, answer in zip(foreign, answers, strict=True) if not _is_unknown(answer)]

    # Operands change between generations, so try those of each instruction of the same kind.
    operand_texts = defaultdict(set)
    for example in findings.examples:
        if example.is_plain and example.lanes == target.lanes:
            text = example.instruction.text.partition(" ")[2]
            operand_texts[_kind(example.opcode.mnemonic)].add(text)
    trials = [(name, text) for name in known for text in sorted(operand_texts[_kind(name)])]
    answers = target.assemble([f"{name} {text}" for name, text in trials])

    mnemonics = {(each.encoding, each.number): each.mnemonic for each in findings.shapes}
    found: dict[str, str] = {}
    for (name, _), answer in zip(trials, answers, strict=True):
        if isinstance(answer, bytes) and name not in found:
            found[name] = mnemonics[_encoding_and_number(findings, answer)]
    return found


def _is_unknown(answer: bytes | str) -> bool:
    return isinstance(answer, str) and bool(_UNKNOWN.search(answer))


def _kind(mnemonic: str) -> str:
    return mnemonic.replace("lds_", "ds_").replace("export", "exp").partition("_")[0]


def _encoding_and_number(findings: Findings, code: bytes) -> tuple[str, int]:
    word = int.from_bytes(code, "little")
    fitting = [
        layout
        for layout in layouts(findings.instruction_set).values()
        if layout.form == "plain" and layout.matches(word) and layout.size <= len(code)
    ]
    layout = max(fitting, key=lambda each: (len(each.prefix), each.size))
    return layout.encoding, layout.opcode.get(word)
