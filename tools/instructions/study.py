"""What each bit of a specimen does to its text."""

import re

from hand_kept import layouts, union
from llvm import Instruction, Probe
from survey import Specimen, own_tokens, stem


class Study:
    """A specimen, and the words that differ from it in one bit."""

    def __init__(self, probe: Probe, specimen: Specimen) -> None:
        self.specimen = specimen
        self.layout, self.base, self.tokens = specimen.layout, specimen.instruction, specimen.tokens
        self.description = probe.describe(self.base.opcode)
        # By bit: the instruction, or None where the word is invalid or another opcode's.
        self.neighbours = {
            bit: other if other and self._is_valid(bit, other) else None
            for bit, other in self._flip(probe).items()
        }
        # By bit: the tokens, where they differ.
        self.changes = {
            bit: tokens
            for bit, other in self.neighbours.items()
            if other and other.text != self.base.text
            if (tokens := own_tokens(self.layout, other)) != self.tokens
        }

    def changed_operand(self, bit: int) -> int:
        """The index, among LLVM's operands, of the one that the bit belongs to."""
        other = self.neighbours[bit]
        assert other
        return first_difference(list(self.base.operands), list(other.operands))

    def _flip(self, probe: Probe) -> dict[int, Instruction | None]:
        taken = self.layout.identity
        if self.layout.partner:
            partner = layouts(probe.target.instruction_set)[self.layout.partner, "plain"]
            theirs = [
                bits for name, bits in partner.fields.items() if name not in ("k", "x_is_odd")
            ]
            taken |= union([partner.opcode, *theirs])
        bits = [bit for bit in range(self.base.size * 8) if not taken >> bit & 1]
        if probe.target.has_disassembler:
            answers = probe.decode(self.base.word ^ 1 << bit for bit in bits)
            # LLVM takes a 16-bit instruction with a spare bit of op_sel for one without halves.
            # That bit selects nothing.
            answers = [self.base if self._is_fake16(probe, each) else each for each in answers]
            return dict(zip(bits, answers, strict=True))
        encodable = self._encodable(probe)
        return {bit: encodable.get(self.base.word ^ 1 << bit) or self._sibling(bit) for bit in bits}

    def _is_fake16(self, probe: Probe, other: Instruction | None) -> bool:
        if not other or other.opcode == self.base.opcode:
            return False
        return "fake16" in probe.describe(other.opcode).name.lower()

    def _encodable(self, probe: Probe) -> dict[int, Instruction]:
        """Stands in for a disassembler: what the encoder gives when one operand changes."""
        wanted = []
        for index, operand in enumerate(self.description.operands):
            if operand.register_class:
                ids = operand.register_class.ids
                others = [f"r{each}" for (_, number), each in ids.items() if number < 48]
            else:
                others = [str(int(self.base.operands[index]) ^ 1 << bit) for bit in range(32)]
            before, after = self.base.operands[:index], self.base.operands[index + 1 :]
            wanted += [(self.base.opcode, (*before, other, *after)) for other in others]
        # The encoder also fills in fields that only later processors have.
        known = union(self.layout.fields.values())
        encoded = filter(None, probe.encode(wanted))
        return {each.word: each for each in encoded if not (each.word ^ self.base.word) & ~known}

    def _sibling(self, bit: int) -> Instruction | None:
        """The variant that the bit switches to, where LLVM gives it an opcode of its own."""
        switches = union(bits for bits in self.layout.fields.values() if len(bits.positions) == 1)
        for sibling in self.specimen.siblings:
            if (sibling.word ^ self.base.word) & switches == 1 << bit:
                return sibling
        return None

    def _is_valid(self, bit: int, other: Instruction) -> bool:
        mnemonic = own_tokens(self.layout, other)[0]
        if stem(mnemonic) != stem(self.tokens[0]) or other.size != self.base.size:
            return False
        # Before gfx90a, LLVM reads AGPRs into some memory instructions, which cannot have them.
        is_agpr_bit = any(
            bit in bits.positions for name, bits in self.layout.fields.items() if ".acc" in name
        )
        if (
            _agprs(other) > _agprs(self.base)
            and not is_agpr_bit
            and self.layout.encoding in ("DS", "FLAT")
        ):
            return False
        # In a field of named values, an unknown value says nothing of a single bit.
        named = union(
            bits for name, bits in self.layout.fields.items() if name in ("dpp_ctrl", "simm16")
        )
        return not other.has_comment or bool(named >> bit & 1)


def _agprs(instruction: Instruction) -> int:
    return len(re.findall(r" a[\[\d]", instruction.text))


def first_difference(before: list[str], after: list[str]) -> int:
    for place, (one, other) in enumerate(zip(before, after, strict=False)):
        if one != other:
            return place
    return min(len(before), len(after))
