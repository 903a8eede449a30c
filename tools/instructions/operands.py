"""Finds which fields hold a specimen's operands, and what kind each is."""

import re
from dataclasses import dataclass

from hand_kept import OPERAND_FIELDS, Bits, union
from modifiers import changes_a_modifier
from study import Study, first_difference

# The numbers that LLVM 22 has for the types of sources, which are in no public header.
_TYPE_NUMBERS = {
    "b16": (15, 27),
    "f16": (19, 31),
    "bf16": (18, 30),
    "b32": (13, 28, 41),
    "f32": (16, 32, 42),
    "b64": (14, 29),
    "f64": (17, 33, 43),
    "2b16": (23, 34),
    "2f16": (21, 22, 36),
    "2f16-literal": (24,),
    "2bf16": (20, 35),
    "2b32": (25,),
    "2f32": (26,),
}
_TYPES = {number: name for name, numbers in _TYPE_NUMBERS.items() for number in numbers}
_BRANCH_TYPE = 4
_SOURCE_BITS = 9

_REGISTER = re.compile(r"[vsa](?:(\d+)(\.[lh])?|\[(\d+):(\d+)\])$")
# What an operand's token looks like under each of its flags.
_FLAGS = {"neg": r"-", "abs": r"\|", "sext": r"sext\(", "hi": r".*\.h$", "acc": r"a[\[\d]"}
# How to tell the immediates that do not print as a number.
_NAMED = {
    "waitcnt": r"vmcnt\(",
    "depctr": r"depctr_",
    "delay": r"instid0\(",
    "hwreg": r"hwreg\(",
    "sendmsg": r"sendmsg\(",
    "version": r"UC_VERSION",
    "gpr-idx": r"gpr_idx\(",
    "attribute": r"attr\d",
    "parameter": r"p10$",
    "target": r"mrt\d",
    "double": r"lit64\(",
}


@dataclass(frozen=True)
class Operand:
    # The index of its token.
    place: int
    # The words of its entry in shapes.tsv.
    spec: tuple[str, ...]
    # The bits of its register number, and its other bits.
    number_bits: int = 0
    other_bits: int = 0


def find_operands(study: Study) -> list[Operand]:
    """In the order in which they print."""
    found: dict[int, Operand] = {}
    taken = 0
    for name, bits in study.layout.fields.items():
        is_there = max(bits.positions) < study.base.size * 8
        if name in OPERAND_FIELDS and is_there and not bits.mask & taken:
            operand = _register(study, name, bits) or _immediate(study, name, bits)
            if operand:
                found[operand.place] = operand
                taken |= bits.mask
    for place, token in enumerate(study.tokens):
        if token == "off":
            found[place] = Operand(place, ("off",))
        elif token in ("vcc", "vcc_lo"):
            found[place] = Operand(place, ("vcc", "w" if place <= 2 else "r"))
    return [found[place] for place in sorted(found)]


def _number_and_width(token: str) -> tuple[int, int] | None:
    found = _REGISTER.match(token)
    if not found:
        return None
    single, half, first, last = found.groups()
    if single:
        return int(single), 16 if half else 32
    return int(first), 32 * (int(last) - int(first) + 1)


def _renumbered(study: Study, bit: int) -> int | None:
    """The place of the register whose number the bit is part of."""
    after = study.changes.get(bit, [])
    if len(after) == len(study.tokens):
        for place, tokens in enumerate(zip(study.tokens, after, strict=True)):
            one, other = map(_number_and_width, tokens)
            if one and other and one[0] != other[0]:
                return place
    return None


def _register(study: Study, name: str, bits: Bits) -> Operand | None:
    # The lowest bits may be lost to alignment, and the highest make it a constant.
    for bit in bits.positions[:3]:
        place = _renumbered(study, bit)
        if place and name != "attr":
            break
    else:
        return None
    index = study.changed_operand(bit)
    described, register = study.description.operands[index], _number_and_width(study.tokens[place])
    assert described.register_class
    assert register

    files = described.register_class.files
    if "v" in files:
        # Whether it can be an AGPR shows in its `acc` flag.
        files = files.replace("a", "")
    spec = [name, _access(study, index), f"{files}{register[1]}"]
    if described.type_number in _TYPES and spec[1] == "r":
        spec.append(_TYPES[described.type_number])
    flags = [flag for flag in _FLAGS if _has_flag(study, f"{name}.{flag}", _FLAGS[flag], place)]
    flag_bits = union(study.layout.fields[f"{name}.{flag}"] for flag in flags)
    # LLVM takes a few sources for VGPRs without looking at the bit that says so.
    top = bits.positions[-1]
    if len(bits.positions) == _SOURCE_BITS and study.neighbours[top] and top not in study.changes:
        flags.append("low8")
    return Operand(place, (*spec, *flags), bits.mask, flag_bits)


def _access(study: Study, index: int) -> str:
    if index >= study.description.results:
        return "r"
    return "rw" if any(each.tied_to == index for each in study.description.operands) else "w"


def _has_flag(study: Study, field: str, pattern: str, place: int) -> bool:
    bits = study.layout.fields.get(field)
    after = study.changes.get(bits.positions[0], []) if bits else []
    has_changed = place < len(after) and after[place] != study.tokens[place]
    return has_changed and bool(re.match(pattern, after[place]))


def _immediate(study: Study, name: str, bits: Bits) -> Operand | None:
    lowest = bits.positions[0]
    if lowest not in study.changes or changes_a_modifier(study, lowest):
        return None
    if any(_renumbered(study, bit) for bit in bits.positions):
        return None
    # The one operand of SOPP can take several tokens.
    is_alone = study.layout.encoding == "SOPP"
    place = 1 if is_alone else first_difference(study.tokens, study.changes[lowest])
    if re.match(r"[-|]|sext\(", study.changes[lowest][place]):
        return None
    if study.tokens[place:] == ["m0"]:
        # A barrier's number is M0 or a constant, and LLVM has an opcode for each.
        return Operand(place, (name, "r", "s32", "b32"), bits.mask)
    changed = [study.changes[bit] for bit in bits.positions if bit in study.changes]
    texts = [tokens[place] for tokens in changed if place < len(tokens)]
    return Operand(place, (name, _syntax(study, place, texts)), 0, bits.mask)


def _syntax(study: Study, place: int, texts: list[str]) -> str:
    """How an immediate prints, from its text with each bit flipped, the lowest first."""
    if any(operand.type_number == _BRANCH_TYPE for operand in study.description.operands):
        return "branch"
    if place == len(study.tokens):
        return "nonzero"
    for syntax, pattern in _NAMED.items():
        if any(re.match(pattern, text) for text in [study.tokens[place], *texts]):
            return syntax
    if texts[0].startswith("0x"):
        return "signed-hex" if texts[-1].startswith("-") else "hex"
    return "small"
