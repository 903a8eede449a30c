//! The code addresses that a wave's registers hold.
//!
//! Only the low word of an address is followed. A code object is smaller than 2 GiB, so that says
//! which of its bytes is meant.

use super::Function;
use crate::code_object::relocations::{Links, Referent, RelocationKind};
use crate::instruction::{
    Instruction, InstructionClass, OperandRole, OperandValue, Register, RegisterFile,
    SpecialRegister,
};

/// The SGPRs, VCC and the trap handler's registers, in that order.
const SCALARS: usize = 128;
const VCC: u16 = 106;
const FIRST_TTMP: u16 = 108;
/// The spilled addresses that are kept track of at once.
const MAX_LANES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Number(i32),
    Pointer(Referent),
    /// The address of the entry in the global offset table that a linker will make for this.
    Entry(Referent),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Scalar(u16),
    /// Where an SGPR is spilled to.
    Lane {
        vgpr: u16,
        lane: i32,
    },
}

/// What is known of the registers at one instruction.
pub(super) struct Pointers {
    scalars: [Option<Value>; SCALARS],
    lanes: Vec<(Holder, Value)>,
}

/// The same in little room, and without plain numbers, which matter only near their use.
pub(super) struct Snapshot(Vec<(Holder, Value)>);

impl Snapshot {
    /// Forgets what `other` does not have too, and says whether there was any.
    pub fn keep_agreed(&mut self, other: &Pointers) -> bool {
        let before = self.0.len();
        self.0.retain(|&(holder, value)| other.get(holder) == Some(value));
        self.0.len() < before
    }
}

impl Default for Pointers {
    fn default() -> Self {
        Self { scalars: [None; SCALARS], lanes: Vec::new() }
    }
}

impl From<&Snapshot> for Pointers {
    fn from(snapshot: &Snapshot) -> Self {
        let mut pointers = Self::default();
        snapshot.0.iter().for_each(|&(holder, value)| pointers.set(holder, Some(value)));
        pointers
    }
}

impl Pointers {
    pub fn snapshot(&self) -> Snapshot {
        let mut held = self.lanes.clone();
        for (number, value) in (0..).zip(self.scalars) {
            if let Some(value @ (Value::Pointer(_) | Value::Entry(_))) = value {
                held.push((Holder::Scalar(number), value));
            }
        }
        Snapshot(held)
    }

    /// Where a jump or a call through registers goes.
    pub fn target_of(&self, jump: &Instruction) -> Option<Referent> {
        match self.value_of(jump.operands().last()?.value)? {
            Value::Pointer(referent) => Some(referent),
            Value::Number(_) | Value::Entry(_) => None,
        }
    }

    /// Follows one instruction of `function`. Gives the position whose address it makes, if any.
    pub fn run(
        &mut self,
        instruction: &Instruction,
        function: &Function,
        links: &Links,
    ) -> Option<u64> {
        let result = self.result_of(instruction, function, links);
        if let Some((lane @ Holder::Lane { .. }, value)) = result {
            self.set(lane, value);
            return None;
        }
        self.forget_what_is_written(instruction);
        let (holder, value) = result?;
        self.set(holder, value);
        match value? {
            Value::Pointer(Referent::Defined(position)) => Some(position),
            _ => None,
        }
    }

    /// The first register that one of the instructions that make addresses writes, and its value.
    fn result_of(
        &self,
        instruction: &Instruction,
        function: &Function,
        links: &Links,
    ) -> Option<(Holder, Option<Value>)> {
        let operand = |index| Some(instruction.operands().nth(index)?.value);
        let source = |index| self.value_of(operand(index)?);
        let lane = |vgpr, lane| lane_of(operand(vgpr)?, operand(lane)?);
        let [start, end] =
            [instruction.address(), instruction.next_address()].map(|at| function.position_of(at));
        let value = match instruction.opcode()?.mnemonic() {
            "s_getpc_b64" | "s_get_pc_i64" => Some(Value::Pointer(Referent::Defined(end))),
            "s_mov_b32" | "s_mov_b64" if links.in_code(start..end).is_none() => source(1),
            "s_add_u32" | "s_add_i32" | "s_add_co_u32" | "s_add_co_i32" | "s_add_nc_u64" => {
                match links.in_code(start..end) {
                    None => sum(source(1), source(2)),
                    Some(relocation) => match (relocation.kind, relocation.referent) {
                        (RelocationKind::Distance, Referent::Defined(to)) => sum(
                            source(1),
                            Some(Value::Number(to.wrapping_sub(relocation.place) as i32)),
                        ),
                        (RelocationKind::Distance, undefined) => Some(Value::Pointer(undefined)),
                        (RelocationKind::DistanceToEntry, referent) => Some(Value::Entry(referent)),
                        (RelocationKind::Absolute(_) | RelocationKind::Other, _) => None,
                    },
                }
            }
            "s_sub_u32" | "s_sub_co_u32" | "s_sub_nc_u64" => {
                sum(source(1), changed(source(2), i32::wrapping_neg))
            }
            "s_abs_i32" => changed(source(1), i32::wrapping_abs),
            "s_load_dwordx2" | "s_load_b64" => {
                self.loaded_by(instruction, links).map(Value::Pointer)
            }
            "v_readlane_b32" => lane(1, 2).and_then(|lane| self.get(lane)),
            "v_writelane_b32" => return Some((lane(0, 2)?, source(1))),
            _ => return None,
        };
        Some((Holder::Scalar(scalar_numbers(operand(0)?.register()?)?.start), value))
    }

    /// What a load from the global offset table gives.
    fn loaded_by(&self, load: &Instruction, links: &Links) -> Option<Referent> {
        let mut offsets = load.operands().filter(|operand| operand.role == OperandRole::Offset);
        let is_null = |register| register == Register::Special(SpecialRegister::Null);
        if !offsets.all(|offset| offset.value.register().is_none_or(is_null)) {
            return None;
        }
        let base = self.value_of(load.operand_for(OperandRole::Base)?.value)?;
        match (base, load.memory()?.offset) {
            (Value::Entry(referent), 0) => Some(referent),
            (Value::Pointer(Referent::Defined(table)), offset) => {
                links.entry_at(table.wrapping_add_signed(offset))
            }
            _ => None,
        }
    }

    /// A call forgets no more than this: code that uses a register after one knows that it is kept.
    fn forget_what_is_written(&mut self, instruction: &Instruction) {
        if instruction.hides_registers() {
            self.lanes.clear();
            if instruction.opcode().is_some_and(|it| {
                it.class() == InstructionClass::Scalar && it.mnemonic().contains("movreld")
            }) {
                self.scalars.fill(None);
            }
        }
        for register in instruction.writes() {
            if let Some(numbers) = scalar_numbers(register) {
                numbers.for_each(|number| self.set(Holder::Scalar(number), None));
            } else if let Register::Range(range) = register
                && range.file == RegisterFile::Vgpr
            {
                self.lanes.retain(|(holder, _)| !matches!(holder, Holder::Lane { vgpr, .. } if range.numbers().contains(vgpr)));
            }
        }
    }

    fn value_of(&self, operand: OperandValue) -> Option<Value> {
        match operand.register() {
            Some(register) => self.get(Holder::Scalar(scalar_numbers(register)?.start)),
            None => Some(Value::Number(operand.constant()? as i32)),
        }
    }

    fn get(&self, holder: Holder) -> Option<Value> {
        match holder {
            Holder::Scalar(number) => *self.scalars.get(usize::from(number))?,
            Holder::Lane { .. } => Some(self.lanes.iter().find(|(own, _)| *own == holder)?.1),
        }
    }

    fn set(&mut self, holder: Holder, value: Option<Value>) {
        match holder {
            Holder::Scalar(number) => {
                if let Some(scalar) = self.scalars.get_mut(usize::from(number)) {
                    *scalar = value;
                }
            }
            Holder::Lane { .. } => {
                self.lanes.retain(|(own, _)| *own != holder);
                if let Some(value @ (Value::Pointer(_) | Value::Entry(_))) = value {
                    if self.lanes.len() == MAX_LANES {
                        self.lanes.remove(0);
                    }
                    self.lanes.push((holder, value));
                }
            }
        }
    }
}

fn scalar_numbers(register: Register) -> Option<std::ops::Range<u16>> {
    let (first, count) = match register {
        Register::Range(range) if range.file == RegisterFile::Sgpr => (range.first, range.count),
        Register::Range(range) if range.file == RegisterFile::Ttmp => {
            (FIRST_TTMP + range.first, range.count)
        }
        Register::Special(SpecialRegister::Vcc) => (VCC, 2),
        Register::Special(SpecialRegister::VccLo) => (VCC, 1),
        Register::Special(SpecialRegister::VccHi) => (VCC + 1, 1),
        _ => return None,
    };
    Some(first..first + u16::from(count))
}

fn lane_of(vgpr: OperandValue, lane: OperandValue) -> Option<Holder> {
    let Register::Range(range) = vgpr.register()? else { return None };
    Some(Holder::Lane { vgpr: range.first, lane: lane.constant()? as i32 })
}

fn sum(first: Option<Value>, second: Option<Value>) -> Option<Value> {
    match (first?, second?) {
        (Value::Number(first), Value::Number(second)) => {
            Some(Value::Number(first.wrapping_add(second)))
        }
        (Value::Pointer(Referent::Defined(position)), Value::Number(distance))
        | (Value::Number(distance), Value::Pointer(Referent::Defined(position))) => {
            Some(Value::Pointer(Referent::Defined(position.wrapping_add_signed(distance.into()))))
        }
        _ => None,
    }
}

fn changed(number: Option<Value>, change: fn(i32) -> i32) -> Option<Value> {
    match number? {
        Value::Number(number) => Some(Value::Number(change(number))),
        Value::Pointer(_) | Value::Entry(_) => None,
    }
}
