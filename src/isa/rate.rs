//! How fast a processor and a product can compute.

use serde::{Serialize, Serializer};

/// The most operations of one kind that a CU does in a clock, on dense data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Rate {
    /// The unit that does the work.
    pub kind: RateKind,
    /// The type of the inputs.
    #[serde(rename = "type")]
    pub element_type: ElementType,
    /// A multiply-add counts as two.
    pub operations_per_cu_clock: u32,
}

/// The most operations of one kind that a whole card does in a second, on dense data.
///
/// ```
/// use isa_info::isa::{ElementType, RateKind};
///
/// let mi300x = isa_info::gpu("MI300X")?.product.unwrap();
/// let peak = mi300x.peak(RateKind::Matrix, ElementType::Fp8).unwrap();
/// assert_eq!(peak.tflops().round(), 2615.0);
/// # Ok::<(), isa_info::isa::NameError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Peak {
    /// The unit that does the work.
    pub kind: RateKind,
    /// The type of the inputs.
    #[serde(rename = "type")]
    pub element_type: ElementType,
    /// TFLOPS at the peak clock, or TOPS for integers.
    #[serde(rename = "tflops", serialize_with = "as_tflops")]
    #[cfg_attr(feature = "schema", schemars(with = "f64"))]
    pub(super) mflops: u64,
}

impl Peak {
    /// TFLOPS at the peak clock, or TOPS for integers.
    pub fn tflops(&self) -> f64 {
        tflops(self.mflops)
    }
}

fn tflops(mflops: u64) -> f64 {
    mflops as f64 / 1e6
}

fn as_tflops<S: Serializer>(mflops: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(tflops(*mflops))
}

/// The unit that a rate is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RateKind {
    /// The vector ALUs, with packed, dual or dot instructions where those are faster.
    Vector,
    /// The matrix units.
    Matrix,
}

/// The type of the numbers in a vector or a matrix.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display, strum::IntoStaticStr,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ElementType {
    /// A double.
    F64,
    /// A float.
    F32,
    /// A float of which 19 bits count, also called TF32.
    Xf32,
    /// A half.
    F16,
    /// A bfloat16.
    Bf16,
    /// 8 bits, 4 of them the exponent.
    Fp8,
    /// 8 bits, 5 of them the exponent.
    Bf8,
    /// 6 bits, 2 of them the exponent.
    Fp6,
    /// 6 bits, 3 of them the exponent.
    Bf6,
    /// 4 bits, 2 of them the exponent.
    Fp4,
    /// One of the five above, as a modifier chooses. Cycles are then those of FP8.
    F8f6f4,
    /// An integer of 32 bits.
    I32,
    /// An integer of 8 bits.
    I8,
    /// An integer of 4 bits.
    I4,
}
