"""Finds the opcodes that a processor has, with one valid word for each form of each."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from hand_kept import Layout, layouts
from llvm import Description, Instruction, Probe

# The dual instruction that stands beside the half under study. It has no modifier or constant.
NEUTRAL_HALF = "v_dual_mov_b32"
# LLVM's names for the opcodes of gfx6 and gfx7. Most image opcodes have no suffix.
_BEFORE_GFX8 = re.compile(r"_(gfx6|gfx7|si|ci)$|^IMAGE_(?!.*(gfx|_vi$))")
_NOT_HERE = re.compile(r"not supported on this GPU|variant of this|invalid instruction|wavesize")
# Field values that make a longer form valid, to be tried in turn. 64-bit operations take only one
# kind of DPP control.
_FORM_FIELDS = {
    "sdwa": [{"src0": 8, "has_sdst": 1, "sdst": 4}, {"src0": 8}, {"src0": 8, "dst_sel": 6}],
    "dpp": [{"src0": 8, "dpp_ctrl": control, "row_mask": 15} for control in (0x1B, 0x151)],
    "dpp8": [{"src0": 8}],
}
# Three dimensions need a list of addresses, but a ray has no `dim`.
_ADDRESSES = {f"vaddr{index}": 40 + 4 * index for index in range(1, 13)}
_LISTED_ADDRESSES = [_ADDRESSES | {"dim": 2}, _ADDRESSES]


@dataclass(frozen=True)
class Specimen:
    """One form of one opcode."""

    layout: Layout
    instruction: Instruction
    # Other variants of the same opcode, such as an atomic that returns nothing.
    siblings: tuple[Instruction, ...] = ()

    @property
    def number(self) -> int:
        return self.layout.opcode.get(self.instruction.word)

    @property
    def tokens(self) -> list[str]:
        return own_tokens(self.layout, self.instruction)

    @property
    def mnemonic(self) -> str:
        return self.tokens[0]


def own_tokens(layout: Layout, instruction: Instruction) -> list[str]:
    """The tokens, without those of a dual instruction's other half."""
    tokens = instruction.tokens
    if not layout.partner or "and" not in tokens:
        return tokens
    middle = tokens.index("and")
    return tokens[:middle] if layout.encoding.endswith("X") else tokens[middle + 1 :]


def stem(mnemonic: str) -> str:
    return re.sub(r"(_e32|_e64)?(_dpp|_sdwa)?$", "", mnemonic)


def seeds(probe: Probe) -> list[Instruction]:
    """Every opcode that LLVM can encode, with registers that differ and zero for the rest."""
    descriptions = probe.describe_all()
    if not probe.target.has_disassembler:
        descriptions = {
            n: each for n, each in descriptions.items() if _BEFORE_GFX8.search(each.name)
        }
    wanted = [
        (opcode, _seed_operands(description))
        for opcode, description in descriptions.items()
        if not re.search("dpp|sdwa|nsa", description.name)
    ]
    return [seed for seed in probe.encode(wanted) if seed]


def _seed_operands(description: Description) -> list[str]:
    operands: list[str] = []
    free = 4
    for operand in description.operands:
        if operand.tied_to is not None and operand.tied_to < len(operands):
            operands.append(operands[operand.tied_to])
        elif operand.register_class:
            ids = operand.register_class.ids
            choices = [ids[file, free] for file in "vas" if (file, free) in ids]
            operands.append(f"r{choices[0] if choices else 0}")
            free += (operand.register_class.bits + 127) // 128 * 4
        else:
            operands.append("0")
    if description.name.startswith("EXP"):
        operands[-1] = "15"  # All four sources.
    if re.match(r"(BUFFER|FLAT)_ATOMIC.*_RTN", description.name):
        operands[-1] = "1"  # glc
    # An image instruction's first number is its dmask, which must agree with its data.
    data = re.match(r"IMAGE_(?!BVH).*?_V(\d)_V", description.name)
    if data:
        gathers = re.search("GATHER|MSAA", description.name)
        operands[operands.index("0")] = "1" if gathers else str(2 ** min(int(data[1]), 4) - 1)
    return operands


def survey(probe: Probe, all_seeds: list[Instruction]) -> list[Specimen]:
    """Each opcode's plain form, followed by its other forms."""
    found = []
    for candidates in _plain_candidates(probe, all_seeds).values():
        siblings = tuple(each.instruction for each in candidates[1:])
        found.append(replace(candidates[0], siblings=siblings))
        found += _longer_forms(probe, candidates)
    # The disassembler takes some words that the processor does not have; the assembler is strict.
    answers = probe.target.assemble([each.instruction.text for each in found])
    return [
        each
        for each, answer in zip(found, answers, strict=True)
        if isinstance(answer, bytes) or not _NOT_HERE.search(answer)
    ]


def _plain_candidates(
    probe: Probe, all_seeds: list[Instruction]
) -> dict[tuple[str, int], list[Specimen]]:
    """By encoding and number, the words that LLVM takes, with the most ordinary one first."""
    plain = [
        each for each in layouts(probe.target.instruction_set).values() if each.form == "plain"
    ]
    found = defaultdict(list)
    for instruction in _valid_seeds(probe, all_seeds):
        for layout in _layouts_of(instruction, plain):
            specimen = Specimen(layout, instruction)
            if not layout.partner or _has_neutral_partner(specimen):
                found[layout.encoding, specimen.number].append(specimen)
    return {key: sorted(found[key], key=_oddity) for key in sorted(found)}


def _valid_seeds(probe: Probe, all_seeds: list[Instruction]) -> list[Instruction]:
    if not probe.target.has_disassembler:
        answers = probe.target.assemble([seed.text for seed in all_seeds])
        return [
            seed
            for seed, answer in zip(all_seeds, answers, strict=True)
            if _is_confirmed(seed, answer)
        ]
    decoded = probe.decode(seed.word for seed in all_seeds)
    return [
        instruction
        for seed, instruction in zip(all_seeds, decoded, strict=True)
        if instruction and instruction.size == seed.size and _is_same_opcode(seed, instruction)
    ]


def _is_confirmed(seed: Instruction, answer: bytes | str) -> bool:
    if isinstance(answer, str):
        # Our choice of registers is at fault, and not the opcode.
        return "constant bus" in answer
    # Later words may hold registers that the text does not show.
    return len(answer) == seed.size and seed.word.to_bytes(seed.size, "little")[:4] == answer[:4]


def _is_same_opcode(seed: Instruction, decoded: Instruction) -> bool:
    return seed.opcode == decoded.opcode or seed.text == decoded.text


def _layouts_of(instruction: Instruction, plain: list[Layout]) -> list[Layout]:
    """One layout, or two for a dual instruction, or none for another generation's word."""
    fitting = [
        layout
        for layout in plain
        if layout.matches(instruction.word) and layout.size <= instruction.size
    ]
    best = max(((len(layout.prefix), layout.size) for layout in fitting), default=None)
    return [layout for layout in fitting if (len(layout.prefix), layout.size) == best]


def _has_neutral_partner(specimen: Specimen) -> bool:
    mnemonics = [token for token in specimen.instruction.tokens if token.startswith("v_dual_")]
    mnemonics.remove(specimen.mnemonic)
    return mnemonics == [NEUTRAL_HALF]


def _oddity(specimen: Specimen) -> tuple[int, ...]:
    instruction = specimen.instruction
    variants = sum(
        variant.matches(instruction.word) and variant.is_about(specimen.mnemonic)
        for variant in specimen.layout.variants
    )
    registers = sum(int(last) - int(first) for first, last in _ranges(instruction.text))
    agprs = len(re.findall(r" a[\[\d]", instruction.text))
    words = len(instruction.tokens)
    return (
        instruction.has_comment,
        variants,
        instruction.size,
        agprs,
        registers,
        words,
        instruction.word,
    )


def _ranges(text: str) -> list[tuple[str, str]]:
    return re.findall(r"\[(\d+):(\d+)\]", text)


def _longer_forms(probe: Probe, candidates: list[Specimen]) -> list[Specimen]:
    """The SDWA, DPP and address-list forms of an opcode."""
    found = []
    plain = candidates[0]
    for layout in layouts(probe.target.instruction_set).values():
        if layout.encoding != plain.layout.encoding or layout.form == "plain":
            continue
        words = [
            _with_fields(layout, candidate.instruction.word, fields)
            for candidate in candidates
            for fields in _FORM_FIELDS.get(layout.form, _LISTED_ADDRESSES)
        ]
        for instruction in probe.decode(words):
            if instruction and instruction.size == layout.size and not instruction.has_comment:
                specimen = Specimen(layout, instruction)
                if stem(specimen.mnemonic) == stem(plain.mnemonic):
                    found.append(specimen)
                    break
    return found


def _with_fields(layout: Layout, word: int, fields: dict[str, int]) -> int:
    word = layout.when.put(word, layout.when_values[0])
    for name, value in fields.items():
        if name in layout.fields:
            word = layout.fields[name].put(word, value)
    return word
