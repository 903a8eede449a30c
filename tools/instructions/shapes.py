"""Describes one form of an opcode: its operands, its modifiers and the bits that cannot change."""

import re
from dataclasses import dataclass, replace

from hand_kept import Bits, runs, union
from modifiers import find_modifiers
from operands import Operand, find_operands
from study import Study
from survey import stem

# LLVM's registers that stand for counters, which no instruction can name.
_COUNTERS = ("ASYNCcnt", "TENSORcnt")


@dataclass(frozen=True, order=True)
class Form:
    """The columns of generated/shapes.tsv that describe one form."""

    name: str
    suffix: str
    operands: str
    modifiers: str
    implicit: str
    fixed: str


def describe(study: Study, plain: Form | None) -> Form:
    """`plain` is the same opcode's plain form, where this is a longer one."""
    operands = find_operands(study)
    number_bits = sum(each.number_bits for each in operands)
    immediate_bits = sum(each.other_bits for each in operands if not each.number_bits)
    modifiers = find_modifiers(study, number_bits | immediate_bits)
    if "dim" in modifiers:
        operands = _with_address_list(study, operands)
    if "dmask" in modifiers:
        operands = [_with_image_data(plain, each) for each in operands]
    if plain:
        operands = [_with_access_of(plain, each) for each in operands]
    _check_that_every_bit_is_explained(study, operands, list(modifiers))

    specs = [":".join(each.spec) for each in operands]
    return Form(
        name=study.layout.form,
        suffix=_suffix(study),
        operands=" ".join(specs),
        modifiers=" ".join(modifiers.values()),
        implicit=" ".join(_implicit(study, specs)),
        fixed=_fixed(study, number_bits),
    )


def _with_address_list(study: Study, operands: list[Operand]) -> list[Operand]:
    """One operand for all of an image's addresses, since their number depends on `dim`."""
    bits = union(bits for name, bits in study.layout.fields.items() if name.startswith("vaddr"))
    kept = [each for each in operands if not re.fullmatch(r"vaddr\d+", each.spec[0])]
    return [
        replace(_resized(each, 32), number_bits=bits) if each.spec[0] == "vaddr" else each
        for each in kept
    ]


def _with_image_data(plain: Form | None, operand: Operand) -> Operand:
    """The data of one channel: 32 bits, or 128 where it is gathered from four texels."""
    if operand.spec[0] != "vdata":
        return operand
    gathers = "v128" in (plain.operands.split()[0] if plain else operand.spec[2])
    return _resized(operand, 128 if gathers else 32)


def _resized(operand: Operand, width: int) -> Operand:
    name, access, _, *flags = operand.spec
    return replace(operand, spec=(name, access, f"v{width}", *flags))


def _with_access_of(plain: Form, operand: Operand) -> Operand:
    """LLVM has every DPP instruction read its result. That depends on the modifiers' values."""
    same = re.search(r"\bvdst:(\w+)", plain.operands)
    if operand.spec[0] != "vdst" or not same:
        return operand
    return replace(operand, spec=("vdst", same[1], *operand.spec[2:]))


def _check_that_every_bit_is_explained(
    study: Study, operands: list[Operand], modifiers: list[str]
) -> None:
    explained = study.layout.variant_bits | union(study.layout.fields[name] for name in modifiers)
    for operand in operands:
        explained |= operand.number_bits | operand.other_bits
    for bit, tokens in study.changes.items():
        if not explained >> bit & 1:
            change = f"`{study.base.text}` into `{' '.join(tokens)}`"
            raise LookupError(f"encodings.txt has no field for bit {bit}, which turns {change}")


def _suffix(study: Study) -> str:
    texts = [other.text for other in [study.base, *study.neighbours.values()] if other]
    has_two_spaces = any(re.match(r"\S+  ", text) for text in texts)
    return study.tokens[0].removeprefix(stem(study.tokens[0])) + "+space" * has_two_spaces


def _implicit(study: Study, operands: list[str]) -> list[str]:
    found = set()
    for names, access in ((study.description.reads, "r"), (study.description.writes, "w")):
        found |= {f"{name.lower()}:{access}" for name in names if name not in _COUNTERS}
    return sorted(found - set(operands))


def _fixed(study: Study, number_bits: int) -> str:
    refused = [bit for bit, other in study.neighbours.items() if not other]
    parts = []
    for low, high in reversed(runs(bit for bit in refused if not number_bits >> bit & 1)):
        value = Bits(tuple(range(low, high + 1))).get(study.base.word)
        parts.append(f"{high}:{low}={value}" if high > low else f"{low}={value}")
    return " ".join(parts)
