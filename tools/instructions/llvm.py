"""LLVM 22 as a black box: its encoder and disassembler through probe.cpp, and its assembler."""

import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from hand_kept import InstructionSet

TRIPLE = "amdgcn-amd-amdhsa"
# More than any instruction takes, since LLVM crashes on one that is cut off.
WORD_BYTES = 24
# Few enough questions that they fit a pipe while the probe waits for its answers to be read.
BATCH = 200

_COMMENT = re.compile(r"/\*.*?\*/")
_TOKEN = re.compile(r"(?:[\w.|+-]|[:=](?!\s))(?:[^\s,\[\](]|\[[^\]]*\]|\([^)]*\))*")


def build_probe(folder: Path) -> Path:
    flags = _run(["llvm-config-22", "--cxxflags", "--ldflags", "--libs"]).stdout.split()
    source, program = Path(__file__).with_name("probe.cpp"), folder / "probe"
    subprocess.run(["clang++-22", "-O1", source, *flags, "-o", program], check=True)
    return program


def processors() -> set[str]:
    answer = _run(["llc-22", "-mtriple=amdgcn", "-mcpu=help"])
    return set(re.findall(r"^\s+(gfx\S+)\s+- Select", answer.stdout + answer.stderr, re.M))


def _run(command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


@dataclass(frozen=True)
class Target:
    """A processor and a wave size, as LLVM's tools take them."""

    instruction_set: InstructionSet
    processor: str
    lanes: int

    @property
    def features(self) -> str:
        features = [f"+wavefrontsize{self.lanes}"]
        # Without this, LLVM refuses 16-bit instructions that its own compiler emits.
        if self.instruction_set.is_in("gfx11..gfx125"):
            features.append("+real-true16")
        return ",".join(features)

    @property
    def has_disassembler(self) -> bool:
        return not self.instruction_set.is_in("gfx6..gfx7")

    def assemble(self, lines: list[str]) -> list[bytes | str]:
        """For each line, its bytes or the assembler's error."""
        command = ["llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={self.processor}"]
        answer = _run([*command, f"-mattr={self.features}", "-show-encoding"], "\n".join(lines))
        errors: dict[int, str] = {}
        for number, message in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", answer.stderr, re.M):
            errors.setdefault(int(number) - 1, message)
        codes = re.findall(r"encoding: \[(.*)\]", answer.stdout)
        if len(codes) + len(errors) != len(lines):
            raise RuntimeError(f"llvm-mc gave up on {self.processor}: {answer.stderr[-500:]}")
        encoded = (bytes(int(byte, 16) for byte in code.split(",")) for code in codes)
        return [errors.get(index) or next(encoded) for index in range(len(lines))]


@dataclass(frozen=True)
class Instruction:
    """What LLVM makes of a word. The word is little-endian: its first byte is its lowest."""

    word: int
    size: int
    opcode: int
    operands: tuple[str, ...]
    text: str

    @cached_property
    def tokens(self) -> list[str]:
        """The mnemonic, operands and modifiers, without commas and comments."""
        return _TOKEN.findall(_COMMENT.sub("", self.text).replace(" :: ", " and "))

    @property
    def has_comment(self) -> bool:
        """Whether LLVM objects to what it printed."""
        return "/*" in self.text


@dataclass(frozen=True)
class RegisterClass:
    bits: int
    # The members, by the file (v, a or s) and number of their first register.
    ids: dict[tuple[str, int], int]
    files: str


@dataclass(frozen=True)
class OperandDescription:
    register_class: RegisterClass | None
    type_number: int
    tied_to: int | None


@dataclass(frozen=True)
class Description:
    name: str
    results: int
    reads: list[str]
    writes: list[str]
    operands: list[OperandDescription]


class Probe:
    """A running probe.cpp."""

    def __init__(self, program: Path, target: Target) -> None:
        self.target = target
        self._process = subprocess.Popen(
            [program, target.processor, target.features],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._classes: dict[str, RegisterClass] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def decode(self, words: Iterable[int]) -> list[Instruction | None]:
        questions = [f"decode {word.to_bytes(WORD_BYTES, 'little').hex()}" for word in words]
        return [_instruction(answer) for answer in self._ask(questions)]

    def encode(self, wanted: Iterable[tuple[int, Iterable[str]]]) -> list[Instruction | None]:
        questions = [f"encode {opcode} {' '.join(operands)}" for opcode, operands in wanted]
        return [_instruction(answer) for answer in self._ask(questions)]

    def describe_all(self) -> dict[int, Description]:
        """Every opcode that has an encoding, on any processor."""
        opcodes = range(int(self._ask(["opcodes"])[0][0]))
        answers = self._ask([f"describe {opcode}" for opcode in opcodes])
        return {
            opcode: self._description(answer)
            for opcode, answer in zip(opcodes, answers, strict=True)
            if len(answer) > 1
        }

    def describe(self, opcode: int) -> Description:
        return self._description(self._ask([f"describe {opcode}"])[0])

    def _description(self, answer: list[str]) -> Description:
        name, results, reads, writes, operands = answer
        described = []
        for operand in operands.split():
            class_id, type_number, tied_to = operand.split(",")
            register_class = self._register_class(class_id) if class_id != "-1" else None
            tie = int(tied_to) if tied_to != "-1" else None
            described.append(OperandDescription(register_class, int(type_number), tie))
        return Description(name, int(results), reads.split(), writes.split(), described)

    def _register_class(self, class_id: str) -> RegisterClass:
        if class_id not in self._classes:
            bits, *members = self._ask([f"registers {class_id}"])[0]
            ids: dict[tuple[str, int], int] = {}
            files = set()
            for member in members:
                number, _, name = member.partition(":")
                numbered = re.match(r"([VAS])GPR(\d+)(?!\d*_HI16)", name)
                if numbered:
                    ids[numbered[1].lower(), int(numbered[2])] = int(number)
                files.add(name[0].lower() if name[1:4] == "GPR" else "s")
            in_order = "".join(file for file in "vas" if file in files)
            self._classes[class_id] = RegisterClass(int(bits), ids, in_order)
        return self._classes[class_id]

    def _ask(self, questions: list[str]) -> list[list[str]]:
        to_probe, from_probe = self._process.stdin, self._process.stdout
        assert to_probe
        assert from_probe
        answers = []
        for start in range(0, len(questions), BATCH):
            batch = questions[start : start + BATCH]
            to_probe.write("\n".join([*batch, "flush\n"]))
            to_probe.flush()
            answers += [from_probe.readline().rstrip("\n").split("\t") for _ in batch]
        if answers and answers[-1] == [""]:
            raise RuntimeError(f"the probe died on {self.target.processor}")
        return answers


def _instruction(answer: list[str]) -> Instruction | None:
    if len(answer) == 1:
        return None
    code, opcode, operands, text = answer
    word = int.from_bytes(bytes.fromhex(code), "little")
    return Instruction(word, len(code) // 2, int(opcode), tuple(operands.split()), text)
