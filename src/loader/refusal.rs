//! Why a runtime refuses a code object that it has picked, in words.

use super::{Binary, Cause, Reason};
use crate::code_object::{Defect, demangle};
use crate::container::{Code, Header};
use crate::grouping::grouped;
use crate::text::{count, first_few};

/// How the names of the functions in ROCm's device libraries begin.
const DEVICE_LIBRARY_PREFIXES: [&str; 3] = ["__ocml_", "__ockl_", "__oclc_"];
/// A message shows this much of a name.
const NAME_WIDTH: usize = 60;

impl Defect {
    pub(crate) fn reason(&self) -> Reason {
        let (cause, message, fix) = match self {
            Self::UndefinedSymbols(names) => {
                let is_from_library = |name: &String| {
                    DEVICE_LIBRARY_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
                };
                let fix = match names.iter().any(is_from_library) {
                    true => "rebuild with ROCm's device libraries: without -nogpulib, or with --rocm-device-lib-path",
                    false => "link in the device code that defines them; across HIP source files that takes -fgpu-rdc",
                };
                let message = format!("the code has undefined symbols: {}", shown(names, "symbol"));
                (Cause::UndefinedSymbol, message, fix)
            }
            Self::NoMetadata => (
                Cause::NoMetadata,
                "the code has no metadata note, so HIP refuses it; only a program that uses ROCr directly can load it".into(),
                "add an .amdgpu_metadata block to the assembly, and keep the .note section when stripping",
            ),
            Self::KernelsNotFound(names) => (
                Cause::KernelNotFound,
                format!(
                    "the runtime cannot find {}: the metadata's .symbol is no exported descriptor",
                    shown(names, "kernel")
                ),
                "make .symbol the kernel's NAME.kd, and keep that symbol global, with protected or default visibility",
            ),
        };
        Reason { cause, message, fix: fix.into(), bundles: 1 }
    }
}

fn shown(names: &[impl AsRef<str>], noun: &str) -> String {
    let names: Vec<_> =
        names.iter().map(|name| demangle(name.as_ref()).shortened(NAME_WIDTH)).collect();
    first_few(&names, noun)
}

/// One reason for each kind of defect among `picked`.
pub(super) fn of_defects<'a>(
    binary: &Binary,
    picked: impl Iterator<Item = &'a Header>,
) -> Vec<Reason> {
    let defective = picked.filter_map(|entry| Some((entry, entry.defect.as_deref()?)));
    let kinds = grouped(defective, |(_, defect)| std::mem::discriminant(*defect));
    let reason = |alike: Vec<(&Header, &Defect)>| {
        let (first, defect) = alike[0];
        defect.reason().about(binary, first, alike.len())
    };
    kinds.into_iter().map(reason).collect()
}

/// The reason, if some of `picked` have yet to be linked.
pub(crate) fn not_linked<'a>(
    binary: &Binary,
    picked: impl Iterator<Item = &'a Header>,
) -> Option<Reason> {
    let unlinked: Vec<_> = picked.filter(|entry| !entry.is_linked()).collect();
    let first = unlinked.first()?;
    let form = match first.code {
        Code::Machine { .. } => "a relocatable object".into(),
        Code::Spirv | Code::Uncompiled => first.location.format().to_string(),
    };
    let reason = Reason {
        cause: Cause::NotLinked,
        message: format!("the code for {} is {form}, which is not linked yet", first.label()),
        fix: "link it, and check the linked file".into(),
        bundles: 1,
    };
    Some(reason.about(binary, first, unlinked.len()))
}

impl Reason {
    /// The same for `objects` code objects of `binary`, with the place of the first if it has others.
    fn about(mut self, binary: &Binary, first: &Header, objects: usize) -> Self {
        let is_alone = binary.bundles.len() == 1 && first.location.binary() == binary.place;
        if objects > 1 {
            self.message +=
                &format!(" (in {}; first: {})", count(objects, "code object"), first.location);
        } else if !is_alone {
            self.message += &format!(" (in {})", first.location);
        }
        Self { bundles: objects.min(binary.bundles.len()), ..self }
    }
}
