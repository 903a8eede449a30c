//! The registers that an instruction reads and writes.

use super::table::Slot;
use super::{Access, Instruction, Modifier, Register, SpecialRegister};
use crate::isa::WaveSize;

/// The values of SDWA's `dst_sel` for all 32 bits, and of `dst_unused` for keeping the rest.
const WHOLE_REGISTER: i32 = 6;
const PRESERVE: i32 = 2;
/// The value of DPP's masks that leaves no lane out.
const ALL_LANES: i32 = 0xf;
/// The bit of `op_sel` that sends a 16-bit result to the high half.
const HIGH_RESULT: i32 = 1 << 3;

impl Instruction {
    /// Every register that it uses, with those that its text does not name.
    ///
    /// A register comes once for each use. `null` is left out. See also
    /// [`hides_registers`](Self::hides_registers).
    ///
    /// ```
    /// # use isa_info::instruction::*;
    /// # let gfx90a = isa_info::processor("gfx90a").unwrap();
    /// # let (set, wave_size) = (InstructionSet::of(gfx90a).unwrap(), gfx90a.default_wave_size());
    /// let code = 0x8200_0201_u32.to_le_bytes();
    /// let add = Decoder::new(set, wave_size, 0, &code).next().unwrap();
    /// assert_eq!(add.to_string(), "s_addc_u32 s0, s1, s2");
    /// assert!(add.reads().map(|register| register.to_string()).eq(["s1", "s2", "scc"]));
    /// assert!(add.writes().map(|register| register.to_string()).eq(["s0", "scc"]));
    /// ```
    #[inline]
    pub fn registers(&self) -> impl Iterator<Item = (Register, Access)> {
        let named = self.operands().filter_map(|operand| match operand.value.register()? {
            Register::Special(name) => Some((self.holder_of(name)?, operand.access)),
            range => Some((range, operand.access)),
        });
        let implicit = self.first.form().implicit().iter().chain(self.second.form().implicit());
        named.chain(implicit.map(|&(name, access)| (self.implicit(name), access)))
    }

    /// The registers whose values it needs.
    #[inline]
    pub fn reads(&self) -> impl Iterator<Item = Register> {
        self.registers().filter_map(|(register, access)| match access {
            Access::Read | Access::ReadWrite => Some(register),
            Access::Write | Access::PartialWrite => None,
        })
    }

    /// The registers that it changes, whole or in part.
    #[inline]
    pub fn writes(&self) -> impl Iterator<Item = Register> {
        self.registers().filter_map(|(register, access)| match access {
            Access::Write | Access::ReadWrite | Access::PartialWrite => Some(register),
            Access::Read => None,
        })
    }

    /// Whether it uses registers that [`registers`](Self::registers) cannot name.
    ///
    /// These add M0 to a register's number (`v_movrel*`), or make later instructions do so
    /// (`s_set_gpr_idx_on`). Before gfx10, an image instruction does not say how long its address is.
    #[inline]
    pub fn hides_registers(&self) -> bool {
        self.opcode().is_some_and(|opcode| opcode.behaviour().hides_registers)
    }

    #[inline]
    pub(super) fn access(&self, slot: &Slot) -> Access {
        let is_partial = slot.may_be_partial && self.keeps_part_of_result();
        if is_partial { Access::PartialWrite } else { slot.access }
    }

    fn keeps_part_of_result(&self) -> bool {
        let value = |name| self.modifier(name);
        let sdwa_keeps_bits = value(Modifier::DstUnused) == Some(PRESERVE)
            && value(Modifier::DstSel) != Some(WHOLE_REGISTER);
        let dpp_skips_lanes = value(Modifier::DppCtrl).is_some()
            && (!self.has(Modifier::BoundCtrl)
                || value(Modifier::RowMask) != Some(ALL_LANES)
                || value(Modifier::BankMask) != Some(ALL_LANES));
        let writes_high_half = value(Modifier::OpSel).is_some_and(|bits| bits & HIGH_RESULT != 0);
        sdwa_keeps_bits || dpp_skips_lanes || writes_high_half
    }

    /// An implicit lane mask is as wide as the wave.
    #[inline]
    fn implicit(&self, name: SpecialRegister) -> Register {
        Register::Special(match (name, self.wave_size) {
            (SpecialRegister::Exec, WaveSize::Wave32) => SpecialRegister::ExecLo,
            (SpecialRegister::Vcc, WaveSize::Wave32) => SpecialRegister::VccLo,
            _ => name,
        })
    }

    /// The register that an operand's value comes from.
    #[inline]
    fn holder_of(&self, name: SpecialRegister) -> Option<Register> {
        match name {
            SpecialRegister::Null => None,
            SpecialRegister::SrcScc => Some(self.implicit(SpecialRegister::Scc)),
            SpecialRegister::SrcVccz => Some(self.implicit(SpecialRegister::Vcc)),
            SpecialRegister::SrcExecz => Some(self.implicit(SpecialRegister::Exec)),
            SpecialRegister::SrcLdsDirect => Some(self.implicit(SpecialRegister::M0)),
            _ => Some(Register::Special(name)),
        }
    }
}
