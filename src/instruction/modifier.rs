//! The modifiers that follow an instruction's operands, and the fields of its immediates.

use super::Instruction;

impl Instruction {
    /// The value of a modifier, or `None` if the instruction has no such field.
    ///
    /// A modifier that is left out of the text still has its value. That of a flag is 0 or 1.
    ///
    /// ```
    /// # use isa_info::instruction::*;
    /// # let gfx90a = isa_info::processor("gfx90a").unwrap();
    /// # let (set, wave_size) = (InstructionSet::of(gfx90a).unwrap(), gfx90a.default_wave_size());
    /// let code = [0xdc50_9ff8_u32, 0x017f_0002].map(u32::to_le_bytes).concat();
    /// let load = Decoder::new(set, wave_size, 0, &code).next().unwrap();
    /// assert_eq!(load.to_string(), "global_load_dword v1, v[2:3], off offset:-8");
    /// assert_eq!(load.modifier(Modifier::Offset), Some(-8));
    /// assert_eq!(load.modifier(Modifier::Glc), Some(0));
    /// assert_eq!(load.modifier(Modifier::Clamp), None);
    /// ```
    #[inline]
    pub fn modifier(&self, name: Modifier) -> Option<i32> {
        let mut records =
            self.first.form().modifiers().iter().chain(self.second.form().modifiers());
        records.find(|record| record.name == name).map(|record| record.value(&self.words))
    }

    /// Whether it has the modifier, with a value other than 0.
    #[inline]
    pub fn has(&self, name: Modifier) -> bool {
        self.modifier(name).is_some_and(|value| value != 0)
    }

    /// Whether its lanes exchange the first source, with DPP or DPP8.
    pub(super) fn has_dpp(&self) -> bool {
        self.modifiers().any(|(name, _)| matches!(name, Modifier::DppCtrl | Modifier::Dpp8))
    }

    /// Every modifier that it has a field for, with its value.
    pub fn modifiers(&self) -> impl Iterator<Item = (Modifier, i32)> {
        let records = self.first.form().modifiers().iter().chain(self.second.form().modifiers());
        records.map(|record| (record.name, record.value(&self.words)))
    }
}

/// A field that changes what an instruction does, under LLVM's name for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Modifier {
    /// A memory instruction's offset, in bytes.
    Offset,
    /// The first offset of an LDS instruction with two addresses, in elements.
    Offset0,
    /// The second such offset.
    Offset1,
    /// A buffer instruction has an offset in a VGPR.
    Offen,
    /// A buffer instruction has an index in a VGPR, before any offset.
    Idxen,
    /// A buffer instruction has a whole address in VGPRs.
    Addr64,
    /// The offset in a register counts elements and not bytes.
    ScaleOffset,
    /// The data format of a typed buffer instruction.
    Format,
    /// The data goes to LDS, or comes from it.
    Lds,
    /// The instruction acts on GDS and not on LDS.
    Gds,
    /// The pattern of `ds_swizzle_b32`.
    Swizzle,
    /// One more register tells whether the access failed.
    Tfe,
    /// Globally coherent; an atomic returns the old value.
    Glc,
    /// Coherent with the system, or streaming.
    Slc,
    /// Coherent at the level of the device.
    Dlc,
    /// Coherent with the system's caches, on gfx90a.
    Scc,
    /// The low bit of the scope, on gfx942 and gfx950; an atomic returns the old value.
    Sc0,
    /// The high bit of that scope.
    Sc1,
    /// The data will not be used again soon.
    Nt,
    /// The temporal hint, from gfx12. For an atomic, bit 0 returns the old value.
    Th,
    /// The scope, from 0 for the CU to 3 for the system.
    Scope,
    /// The data is not volatile.
    Nv,
    /// The result saturates.
    Clamp,
    /// The result is doubled (1), multiplied by 4 (2) or halved (3).
    Omod,
    /// Bits 0 to 2 pick the high half of each source, and bit 3 that of the result.
    OpSel,
    /// For the high half of a packed result, bits 0 to 2 pick the high half of each source.
    OpSelHi,
    /// Bits 0 to 2 negate the low half of each source; for integer matrices, they make it signed.
    NegLo,
    /// Bits 0 to 2 negate the high half of each source.
    NegHi,
    /// The byte that a conversion reads or writes.
    ByteSel,
    /// The part of the scale operand that a conversion uses.
    ScaleSel,
    /// The truth table of a bit operation: bit `4a + 2b + c` is the result for those inputs.
    Bitop3,
    /// SDWA: the result goes to a byte (0 to 3), a half (4, 5) or the whole register (6).
    DstSel,
    /// SDWA: the result's other bits are zeros (0), its sign (1) or kept (2).
    DstUnused,
    /// SDWA: the part of the first source, numbered as in `DstSel`.
    Src0Sel,
    /// SDWA: the part of the second source.
    Src1Sel,
    /// DPP: how lanes exchange the first source. Below 0x100 it permutes each four.
    DppCtrl,
    /// DPP: a bit for each row of 16 lanes that is written.
    RowMask,
    /// DPP: a bit for each four lanes of a row that are written.
    BankMask,
    /// DPP: a lane with no lane to read from gets 0, where it would be left as it is.
    BoundCtrl,
    /// DPP8: three bits for each of eight lanes, which say the lane that it reads.
    Dpp8,
    /// Inactive lanes are read too.
    Fi,
    /// MFMA: how many blocks share an A; for `f8f6f4`, the format of A.
    Cbsz,
    /// MFMA: the block whose A is shared; for sparse ones, which indexes are used.
    Abid,
    /// MFMA: how B's lanes are permuted; for `f8f6f4`, the format of B.
    Blgp,
    /// MFMA of doubles: bits 0 to 2 negate A, B and C.
    Neg,
    /// Sparse WMMA: which indexes are used.
    IndexKey,
    /// WMMA: the format of A.
    MatrixAFmt,
    /// WMMA: the format of B.
    MatrixBFmt,
    /// WMMA: the row of A's scales.
    MatrixAScale,
    /// WMMA: the row of B's scales.
    MatrixBScale,
    /// WMMA: the format of A's scales.
    MatrixAScaleFmt,
    /// WMMA: the format of B's scales.
    MatrixBScaleFmt,
    /// WMMA: A is the same as in the instruction before.
    MatrixAReuse,
    /// WMMA: B is the same as in the instruction before.
    MatrixBReuse,
    /// `s_waitcnt`: how many vector memory instructions may be left outstanding.
    Vmcnt,
    /// `s_waitcnt`: how many exports may be.
    Expcnt,
    /// `s_waitcnt`: how many LDS, scalar memory and message instructions may be.
    Lgkmcnt,
    /// `s_wait_alu`: its `hold_cnt`.
    DepctrHoldCnt,
    /// `s_wait_alu`: scalar instructions that write SGPRs.
    DepctrSaSdst,
    /// `s_wait_alu`: vector instructions that write VGPRs.
    DepctrVaVdst,
    /// `s_wait_alu`: vector instructions that write SGPRs.
    DepctrVaSdst,
    /// `s_wait_alu`: vector instructions that read SGPRs.
    DepctrVaSsrc,
    /// `s_wait_alu`: vector instructions that write VCC.
    DepctrVaVcc,
    /// `s_wait_alu`: memory instructions that read VGPRs.
    DepctrVmVsrc,
    /// `s_delay_alu`: what the next instruction depends on.
    Instid0,
    /// `s_delay_alu`: how far on the second dependent instruction is.
    Instskip,
    /// `s_delay_alu`: what that one depends on.
    Instid1,
    /// Images: a bit for each channel.
    Dmask,
    /// Images: the kind of image, from gfx10.
    Dim,
    /// Images: an array, before gfx10.
    Da,
    /// Images: the coordinates count texels.
    Unorm,
    /// Images: the descriptor has 128 bits.
    R128,
    /// Images: the address is made of 16-bit values.
    A16,
    /// Images: the data is made of 16-bit values.
    D16,
    /// Images: warns of a level of detail that is clamped.
    Lwe,
    /// Interpolation: the attribute's high half.
    High,
    /// Interpolation: how many loads of parameters may be left outstanding.
    WaitExp,
    /// Direct LDS loads: how many vector instructions may be, on gfx11.
    WaitVdst,
    /// Direct LDS loads: how many vector instructions may be, from gfx12.
    WaitVaVdst,
    /// Direct LDS loads: memory instructions need not have read their VGPRs.
    WaitVmVsrc,
    /// Exports: the last of its kind.
    Done,
    /// Exports: two 16-bit values in each register.
    Compr,
    /// Exports: EXEC says which pixels are valid.
    Vm,
    /// Exports: M0 has the row.
    RowEn,
}
