//! The shape, types and speed of matrix instructions.

use super::{Instruction, Modifier};
use crate::isa::{ElementType, Processor};

/// What a matrix instruction computes: D = A × B + C, for each of some blocks.
///
/// ```
/// use isa_info::instruction::InstructionSet;
/// use isa_info::isa::ElementType;
///
/// let gfx942 = isa_info::processor("gfx942")?;
/// let opcode = InstructionSet::of(gfx942).unwrap().find("v_mfma_f32_16x16x16_f16")[0];
/// let matrix = opcode.matrix().unwrap();
/// assert_eq!((matrix.k, matrix.a, matrix.cycles), (16, ElementType::F16, Some(16)));
/// assert_eq!(matrix.operations_per_cu_clock(gfx942), Some(2048));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct MatrixOperation {
    /// The rows of A, C and D.
    pub m: u32,
    /// The columns of B, C and D.
    pub n: u32,
    /// The columns of A and the rows of B, with the zeros that a sparse A leaves out.
    pub k: u32,
    /// How many such products one instruction computes.
    pub blocks: u32,
    /// The type of A.
    pub a: ElementType,
    /// The type of B.
    pub b: ElementType,
    /// The type of C.
    pub c: ElementType,
    /// The type of D.
    pub d: ElementType,
    /// Two of each four elements of A are zero.
    pub is_sparse: bool,
    /// How long it keeps one SIMD's matrix unit busy; `None` where no source says.
    pub cycles: Option<u32>,
}

impl MatrixOperation {
    /// The multiplications and additions of one instruction, with those of a sparse A's zeros.
    pub fn operations(&self) -> u32 {
        2 * self.m * self.n * self.k * self.blocks
    }

    /// The operations in each clock of one CU that runs nothing else.
    pub fn operations_per_cu_clock(&self, processor: &Processor) -> Option<u32> {
        Some(self.operations() * processor.simds_per_cu / self.cycles?)
    }
}

impl Instruction {
    /// As [`Opcode::matrix`](super::Opcode::matrix), with the types and the cycles that the
    /// modifiers of an `f8f6f4` instruction choose.
    pub fn matrix(&self) -> Option<MatrixOperation> {
        use ElementType::{Bf6, Bf8, F8f6f4, Fp4, Fp6, Fp8};
        const FORMATS: [ElementType; 5] = [Fp8, Bf8, Fp6, Bf6, Fp4];

        let record = self.opcode()?.record().matrix()?;
        let mut operation = record.operation;
        if operation.a == F8f6f4 {
            let format = |mfma, wmma| {
                let value = self.modifier(mfma).or(self.modifier(wmma)).unwrap_or(0);
                FORMATS.get(value as usize).copied().unwrap_or(F8f6f4)
            };
            operation.a = format(Modifier::Cbsz, Modifier::MatrixAFmt);
            operation.b = format(Modifier::Blgp, Modifier::MatrixBFmt);
            if [operation.a, operation.b].iter().all(|each| matches!(each, Fp6 | Bf6 | Fp4)) {
                operation.cycles = record.narrow_cycles;
            }
        }
        Some(operation)
    }
}
