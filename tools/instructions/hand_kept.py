"""Reads the hand-kept files of data/instructions, which say where to look in a word."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data" / "instructions"


def rows(file: str) -> list[list[str]]:
    """The words of each row. An indented line continues the row before it."""
    found: list[list[str]] = []
    for line in (DATA / file).read_text().splitlines():
        words = line.split()
        if not words or line.startswith("#"):
            continue
        if line[0].isspace():
            found[-1] += words
        else:
            found.append(words)
    return found


@dataclass(frozen=True)
class InstructionSet:
    name: str
    generation: str
    wave_sizes: tuple[int, ...]
    processors: tuple[str, ...]

    def is_in(self, sets: str) -> bool:
        """Whether a list such as `gfx8..gfx9,gfx1030` has this set."""
        return self in _named_sets(sets)


SETS = [
    InstructionSet(name, generation, tuple(map(int, lanes.split(","))), tuple(processors))
    for name, generation, lanes, _, *processors in rows("sets.txt")
]
OPERAND_FIELDS = {name for names, *_ in rows("operands.txt") for name in names.split(",")}


def _indexes(name: str) -> list[int]:
    return [index for index, each in enumerate(SETS) if name in (each.name, each.generation)]


@cache
def _named_sets(sets: str) -> list[InstructionSet]:
    if sets == "all":
        return SETS
    found = []
    for part in sets.split(","):
        first, _, last = part.partition("..")
        found += SETS[_indexes(first)[0] : _indexes(last or first)[-1] + 1]
    return found


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each run of neighbouring numbers."""
    found: list[tuple[int, int]] = []
    for number in sorted(set(numbers)):
        if found and found[-1][1] == number - 1:
            found[-1] = (found[-1][0], number)
        else:
            found.append((number, number))
    return found


def name_sets(sets: Iterable[InstructionSet]) -> str:
    """The inverse of `is_in`, with a generation's name where all of it is meant."""
    parts = []
    for first, last in runs(SETS.index(each) for each in sets):
        if (first, last) == (0, len(SETS) - 1):
            return "all"
        ends = []
        for end in (SETS[first], SETS[last]):
            is_whole = all(first <= index <= last for index in _indexes(end.generation))
            ends.append(end.generation if is_whole else end.name)
        parts.append("..".join(dict.fromkeys(ends)))
    return ",".join(parts)


@dataclass(frozen=True)
class Bits:
    """A field's bit positions, the least significant first."""

    positions: tuple[int, ...]

    @staticmethod
    def parse(text: str) -> "Bits":
        positions: list[int] = []
        for part in reversed(text.partition("*")[0].split(",")):
            high, _, low = part.partition(":")
            positions += range(int(low or high), int(high) + 1)
        return Bits(tuple(positions))

    @cached_property
    def mask(self) -> int:
        return sum(1 << position for position in self.positions)

    def get(self, word: int) -> int:
        return sum((word >> position & 1) << index for index, position in enumerate(self.positions))

    def put(self, word: int, value: int) -> int:
        word &= ~self.mask
        for index, position in enumerate(self.positions):
            word |= (value >> index & 1) << position
        return word


NO_BITS = Bits(())


def union(fields: Iterable[Bits]) -> int:
    return sum({1 << position for bits in fields for position in bits.positions})


@dataclass(frozen=True)
class Variant:
    """A row of variants.txt: values of fields that change an instruction's operands."""

    mnemonics: list[str]
    conditions: list[tuple[Bits, int]]

    def is_about(self, mnemonic: str) -> bool:
        return any(fnmatchcase(mnemonic, pattern) for pattern in self.mnemonics)

    def matches(self, word: int) -> bool:
        return all(bits.get(word) == value for bits, value in self.conditions)


@dataclass(eq=False)
class Layout:
    """One form of one encoding, as one instruction set has it."""

    encoding: str
    form: str
    prefix: str = ""
    when: Bits = NO_BITS
    when_values: list[int] = field(default_factory=lambda: [0])
    size: int = 0
    opcode: Bits = NO_BITS
    partner: str | None = None
    fields: dict[str, Bits] = field(default_factory=dict)
    styles: dict[str, str] = field(default_factory=dict)
    variants: list[Variant] = field(default_factory=list)

    def define(self, setting: str) -> None:
        key, _, value = setting.partition("=")
        match key.partition(":"):
            case "prefix", _, _:
                self.prefix = value
            case "when", _, _:
                bits, _, values = value.partition("=")
                self.when = Bits.parse(bits)
                self.when_values = [int(each) for each in values.split(",")]
            case "bytes", _, _:
                self.size = int(value)
            case "opcode", _, _:
                self.opcode = Bits.parse(value)
            case "partner", _, _:
                self.partner = value
            case "literal", _, _:
                pass
            case name, _, style:
                self.fields[name] = Bits.parse(value)
                if style:
                    self.styles.pop(name, None)
                    self.styles[name] = style

    @cached_property
    def identity(self) -> int:
        """The bits that make a word this form of one opcode."""
        prefix = (1 << len(self.prefix)) - 1 << 32 - len(self.prefix)
        return prefix | self.when.mask | self.opcode.mask

    @cached_property
    def variant_bits(self) -> int:
        return union(bits for variant in self.variants for bits, _ in variant.conditions)

    def has_prefix(self, word: int) -> bool:
        return (word & 0xFFFFFFFF) >> 32 - len(self.prefix) == int(self.prefix, 2)

    def matches(self, word: int) -> bool:
        return self.has_prefix(word) and self.when.get(word) in self.when_values


@cache
def layouts(instruction_set: InstructionSet) -> dict[tuple[str, str], Layout]:
    """By encoding and form."""
    settings: dict[tuple[str, str], list[str]] = {}
    for encodings, forms, sets, *words in rows("encodings.txt"):
        if instruction_set.is_in(sets):
            for encoding in encodings.split(","):
                for form in forms.split(","):
                    settings.setdefault((encoding, form), []).extend(words)
    found = {}
    for (encoding, form), own in settings.items():
        layout = Layout(encoding, form)
        inherited = settings[encoding, "plain"] if form != "plain" else []
        for setting in inherited + own:
            layout.define(setting)
        layout.variants = _variants(instruction_set, layout)
        if layout.prefix:
            found[encoding, form] = layout
    return found


def _variants(instruction_set: InstructionSet, layout: Layout) -> list[Variant]:
    names = {layout.encoding, f"{layout.encoding}+{layout.form}"}
    found = []
    for encodings, sets, mnemonics, when, *_ in rows("variants.txt"):
        conditions = dict(condition.split("=") for condition in when.split(","))
        is_here = names & set(encodings.split(",")) and instruction_set.is_in(sets)
        if is_here and conditions.keys() <= layout.fields.keys():
            tests = [(layout.fields[name], int(value)) for name, value in conditions.items()]
            found.append(Variant(mnemonics.split(","), tests))
    return found
