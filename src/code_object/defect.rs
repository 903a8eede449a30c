//! Why a runtime refuses a linked code object, whatever the GPU.

use std::sync::Arc;

/// The first fault that a runtime would meet. Each list has at least one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Defect {
    /// It uses these symbols and does not define them.
    UndefinedSymbols(Vec<String>),
    /// It has kernels, and no note that describes them.
    NoMetadata,
    /// The metadata lists these kernels, and their descriptors are not exported.
    KernelsNotFound(Vec<Arc<str>>),
}
