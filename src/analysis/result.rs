//! What the analyses say of one kernel.

use std::sync::Arc;

use serde::Serialize;

use super::Mix;
use crate::code::SourceLine;
use crate::isa::ElementType;

/// What one kernel's machine code does. The functions that it calls count towards it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct KernelAnalysis {
    /// The number of instructions in the kernel's own function.
    pub instructions: u32,
    /// The kinds of its instructions and of its callees'.
    pub mix: Mix,
    /// The type that one of its matrix instructions multiplies.
    #[serde(skip)]
    pub(crate) matrix_input: Option<ElementType>,
    /// Its first instruction.
    pub entry: Site,
    /// The functions that it calls, directly or not.
    pub callees: Vec<Callee>,
    /// Its own loops, each before those inside it, and then those of each callee.
    pub loops: Vec<Loop>,
    /// Each instruction that spills or reloads registers.
    pub spills: Vec<Spill>,
    /// Instructions that are worth knowing of.
    pub idioms: Vec<Idiom>,
    /// What it leaves behind; null if it runs code that cannot be seen.
    pub effect: Option<Effect>,
    /// Whether its code object was compiled without optimisation.
    pub unoptimized: bool,
    /// The most vector registers that are live at once, AGPRs included where they share the file.
    pub peak_vgprs: Option<u32>,
    /// Where that is, and what is live there.
    pub pressure: Option<Pressure>,
    /// Why a figure is null or only a bound.
    pub unknowns: Vec<Unknown>,
}

/// One instruction's place in the code and in the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Site {
    /// The mangled name of its function.
    pub function: Arc<str>,
    /// Its address, as `disasm` gives it.
    pub address: u64,
    /// Its line and those of the calls that it is inlined with, the innermost first; null if the
    /// file does not say.
    pub source: Option<Vec<SourceLine>>,
    /// The function's place in `Program::functions`.
    #[serde(skip)]
    pub(crate) function_index: usize,
}

impl Site {
    /// Another instruction of the same function.
    pub(super) fn at(&self, address: u64) -> Self {
        Self { function: Arc::clone(&self.function), address, source: None, ..*self }
    }
}

/// A function that a kernel calls.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Callee {
    /// Its first instruction.
    #[serde(flatten)]
    pub site: Site,
    /// The number of its instructions.
    pub instructions: u32,
    /// The number of loops around its deepest call. It is added to the depth of all that it holds.
    pub loop_depth: u32,
}

/// A cycle in the control flow. Its counts include the loops inside it, and no callee.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Loop {
    /// Its header's address, with the source of the loop's own statement as far as that is known.
    #[serde(flatten)]
    pub site: Site,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The index in `loops` of the one around it.
    pub parent: Option<usize>,
    /// Whether it can be entered at several places.
    pub irreducible: bool,
    /// The number of its instructions.
    pub instructions: u32,
    /// Their size.
    pub code_bytes: u64,
    /// Those of them that spill or reload VGPRs or SGPRs.
    pub spill_instructions: u32,
    /// Their kinds.
    pub mix: Mix,
    /// The address of the branch that closes it.
    #[serde(skip)]
    pub(crate) latch: u64,
}

/// An instruction that puts registers aside for want of room, or fetches them back.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Spill {
    /// Where it is.
    #[serde(flatten)]
    pub site: Site,
    /// VGPRs go to scratch memory, and SGPRs to the lanes of a VGPR.
    pub registers: SpilledRegisters,
    /// The number of registers that it moves.
    pub count: u32,
    /// Whether it fetches them back.
    pub reload: bool,
    /// False where the code does not settle it: this is then a scratch access that may be a spill.
    pub confirmed: bool,
    /// The number of loops around it.
    pub loop_depth: u32,
    /// The index in `loops` of the innermost of them.
    pub loop_index: Option<usize>,
}

/// The file that spilled registers come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SpilledRegisters {
    /// Vector registers.
    Vgpr,
    /// Scalar registers.
    Sgpr,
}

/// An instruction, or the last of a few, that shows what the compiler made of the source.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Idiom {
    /// What it is.
    pub kind: IdiomKind,
    /// Where it is.
    #[serde(flatten)]
    pub site: Site,
    /// The instruction's name.
    pub mnemonic: &'static str,
    /// The number of loops around it. The loop that is itself the idiom counts.
    pub loop_depth: u32,
    /// The index in `loops` of the innermost of them.
    pub loop_index: Option<usize>,
}

/// What an [`Idiom`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum IdiomKind {
    /// An access to scratch memory that is no spill: a private array, or a call's arguments.
    PrivateAccess,
    /// A compare-and-swap loop that adds floats.
    AtomicAddF32,
    /// One that adds doubles.
    AtomicAddF64,
    /// One with other float arithmetic, such as a maximum or a sum of halves.
    AtomicOtherFloat,
    /// A `flat_*` access on a processor that has `global_*`, unless it is volatile or waits for an atomic.
    FlatAccess,
    /// A copy to or from an AGPR, in a loop.
    AgprMove,
    /// A call.
    Call,
    /// A correctly rounded division of floats or halves.
    DivisionF32,
    /// One of doubles.
    DivisionF64,
    /// The reciprocal in a division of 32-bit integers. A fixed divisor's leaves the loop.
    DivisionI32,
    /// The same for 64-bit integers.
    DivisionI64,
    /// Floats go through double arithmetic and come straight back.
    DoubleRoundTrip,
    /// A float is rounded to bfloat16 with integer instructions.
    SoftwareBf16,
    /// A loop runs once for each different value among the lanes.
    Waterfall,
    /// A load in a loop is issued only once an earlier one has returned, which it does not need.
    SerialLoad,
}

/// What a kernel leaves behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It can write to memory that outlives it.
    Stores,
    /// It writes nothing, and can trap.
    Trap,
    /// It does neither.
    None,
}

/// The vector registers that hold a value which is still needed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Pressure {
    /// The first instruction before which the most are live.
    #[serde(flatten)]
    pub peak: Site,
    /// The number of loops around it.
    pub loop_depth: u32,
    /// Whether calls or indexed registers may hide more.
    pub lower_bound: bool,
    /// The values that are live there.
    pub values: Vec<LiveValue>,
    /// The number that are live before each instruction of the kernel's own function.
    #[serde(skip)]
    pub profile: Vec<u16>,
    /// The same for the function that has the peak, each with the number of loops around it there.
    #[serde(skip)]
    pub(crate) course: Vec<(u16, u16)>,
}

/// Neighbouring registers that one instruction wrote and one reads next.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LiveValue {
    /// As in a listing: `v[4:7]`.
    pub registers: String,
    /// How many they are.
    pub count: u32,
    /// The nearest write before the peak; null for what the function was entered with.
    pub written: Option<Site>,
    /// The nearest read after it.
    pub next_read: Option<Site>,
}

/// Something that the code alone does not tell. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Unknown {
    /// Code that a pointer or another file supplies is left out.
    #[strum(
        to_string = "it jumps through a pointer or into another file, and that code is left out"
    )]
    HiddenCode,
    /// Some words are no instruction.
    #[strum(
        to_string = "some of its words are no instruction that this processor is known to have"
    )]
    InvalidWords,
    /// The scratch accesses do not add up to the spills that the metadata states.
    #[strum(to_string = "its spills cannot be told from other scratch accesses")]
    UnconfirmedSpills,
    /// Following the registers took more than the budget of steps.
    #[strum(to_string = "its control flow is too tangled to follow the registers through")]
    TooTangled,
    /// The file has no line table.
    #[strum(
        to_string = "the file has no source lines; -gline-tables-only adds them and changes no code"
    )]
    NoSourceLines,
}
