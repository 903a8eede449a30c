//! What a code object says about one kernel.

use std::sync::Arc;

use serde::Serialize;

use super::Descriptor;
use crate::isa::WaveSize;

/// One kernel's resources. `None` means that the file does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The mangled name. One file can hold a name many times.
    pub name: Arc<str>,
    /// The metadata's `.vgpr_count`, which covers the AGPRs.
    pub vgpr_count: Option<u32>,
    /// The metadata's `.agpr_count`.
    pub agpr_count: Option<u32>,
    /// The metadata's `.sgpr_count`, with VCC and the other extras.
    pub sgpr_count: Option<u32>,
    /// VGPRs spilled to scratch memory.
    pub vgpr_spills: Option<u32>,
    /// SGPRs spilled, usually to VGPR lanes.
    pub sgpr_spills: Option<u32>,
    /// The vector registers that the descriptor asks for, AGPRs included.
    pub allocated_vgprs: Option<u32>,
    /// The SGPRs that the descriptor asks for, before gfx10.
    pub allocated_sgprs: Option<u32>,
    /// Static LDS per work-group.
    pub lds_bytes: Option<u32>,
    /// Scratch memory per work-item; only a lower bound with a dynamic stack.
    pub scratch_bytes: Option<u32>,
    /// Machine code, without the functions that the kernel calls.
    pub code_bytes: Option<u64>,
    /// The largest work-group that the kernel was compiled for.
    pub max_workgroup_size: Option<u32>,
    /// The one work-group size that the kernel demands, as a number of work-items.
    pub required_workgroup_size: Option<u32>,
    /// The wave size.
    pub wave_size: Option<WaveSize>,
    /// Whether work-groups spread over a WGP; `None` on processors without them.
    pub wgp_mode: Option<bool>,
    /// Whether recursion or indirect calls make the stack's size unknown.
    pub uses_dynamic_stack: Option<bool>,
    /// Whether it takes a hostcall buffer, as device `printf` and `assert` do.
    pub uses_hostcall: bool,
    /// The rest; read only at [`super::Depth::Details`].
    pub details: Option<Box<KernelDetails>>,
    /// Its symbol, in the rare case that this is not its name.
    pub(crate) other_symbol: Option<Arc<String>>,
    /// Whether the metadata gives its function's symbol where its descriptor's belongs.
    pub(crate) symbol_lacks_suffix: bool,
}

impl Kernel {
    /// Whether all but the names and details are equal.
    pub(crate) fn has_same_figures(&self, other: &Self) -> bool {
        // Without `..`, so that a new field cannot be forgotten.
        macro_rules! equal {
            ($($field:ident)*) => {{
                let Self { $($field,)* name: _, details: _, other_symbol: _, symbol_lacks_suffix: _ } = self;
                $(*$field == other.$field)&&*
            }};
        }
        equal!(
            vgpr_count agpr_count sgpr_count vgpr_spills sgpr_spills allocated_vgprs allocated_sgprs
            lds_bytes scratch_bytes code_bytes max_workgroup_size required_workgroup_size wave_size
            wgp_mode uses_dynamic_stack uses_hostcall
        )
    }

    /// The name of its function, which in hand-written code can differ from its own.
    pub fn symbol(&self) -> &str {
        self.other_symbol.as_ref().map_or(&self.name, |symbol| symbol)
    }
}

/// A kernel's interface and its whole descriptor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelDetails {
    /// The arguments, the runtime's hidden ones included.
    pub arguments: Vec<Argument>,
    /// The size of the argument buffer.
    pub kernarg_bytes: Option<u32>,
    /// The descriptor.
    pub descriptor: Option<Descriptor>,
}

/// One argument, in the metadata's own spelling.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Argument {
    /// The name in the source.
    pub name: Option<String>,
    /// The type in the source.
    pub type_name: Option<String>,
    /// Its place in the argument buffer.
    pub offset: Option<u32>,
    /// Its size in bytes.
    pub size: Option<u32>,
    /// Such as `by_value` or `global_buffer`; `hidden_*` are the runtime's.
    pub value_kind: Option<String>,
    /// For a pointer, where it points.
    pub address_space: Option<String>,
}

/// The work-items in `dimensions`; some producers write zeros for "none".
pub(super) fn workgroup_size(dimensions: &[u32]) -> Option<u32> {
    let size = dimensions.iter().fold(1u32, |size, &dimension| size.saturating_mul(dimension));
    (size > 0 && !dimensions.is_empty()).then_some(size)
}
