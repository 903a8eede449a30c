//! The caches that all products of a processor share.

use serde::Serialize;

/// Sizes and lines of a processor's caches. Null is unknown, and a size of 0 is no such cache.
///
/// The sizes of L2 and of the last-level cache differ between products, which hold them.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Caches {
    /// Each CU's cache for vector memory: L1 on GCN and CDNA, L0 on RDNA.
    pub vector_kib: Option<u32>,
    /// The bytes in one of its lines.
    pub vector_line_bytes: Option<u32>,
    /// RDNA's cache for each shader array.
    pub graphics_l1_kib: Option<u32>,
    /// The bytes in one of its lines.
    pub graphics_l1_line_bytes: Option<u32>,
    /// The cache for scalar loads.
    pub scalar_kib: Option<u32>,
    /// The bytes in one of its lines.
    pub scalar_line_bytes: Option<u32>,
    /// The instruction cache.
    pub instruction_kib: Option<u32>,
    /// The bytes in one of its lines.
    pub instruction_line_bytes: Option<u32>,
    /// The CUs on one scalar and one instruction cache.
    pub shared_by_cus: Option<u32>,
    /// The bytes in a line of L2.
    pub l2_line_bytes: Option<u32>,
    /// The bytes in a line of the last-level cache (Infinity Cache).
    pub llc_line_bytes: Option<u32>,
}
