//! Why code does not load, and the fix, in words.

use std::collections::BTreeSet;

use serde::Serialize;

use super::binary::labels;
use super::pool::{path_in_input, split_path};
use super::{Binary, Bundle, Loader};
use crate::container::{Header, SplitLibrary, TARGET_PLACEHOLDER};
use crate::device::XnackBlocker;
use crate::isa::{Need, Processor};
use crate::text::{count, first_few, join, thousands};

/// What clang builds for when it is given no target.
const DEFAULT_PROCESSOR: &str = "gfx906";

/// What stands in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// No entry is for the processor or its generic target.
    Processor,
    /// The code needs the other sramecc setting.
    Sramecc,
    /// The code needs the other xnack setting, or states one for a GPU that takes none.
    Xnack,
    /// Generic code has a version that the runtime refuses.
    GenericVersion,
    /// The code object version, or the kind of target, is too new for the ROCm release.
    CodeObjectVersion,
    /// The kpack archive that would hold the code is not there.
    MissingArchive,
    /// `HSA_OVERRIDE_GFX_VERSION` is malformed, or hides code that would load.
    Override,
    /// The code is bitcode, source or a relocatable object, and has yet to be linked.
    NotLinked,
    /// The device's processor could not be identified.
    UnknownDevice,
    /// The ROCm release does not know the processor.
    UnsupportedGpu,
    /// The ROCm release cannot expand the compressed bundle.
    BundleFormat,
    /// The file links to the HIP library of another ROCm release.
    HipLibrary,
    /// No one ROCm release has all that the code needs.
    NoRelease,
    /// The code uses a symbol that it does not define.
    UndefinedSymbol,
    /// The code has no metadata note.
    NoMetadata,
    /// The metadata lists a kernel whose descriptor is not exported.
    KernelNotFound,
    /// A Tensile folder has code for the processor, and no index.
    MissingIndex,
    /// Under the override, the code has instructions that the real chip lacks or reads otherwise.
    Instruction,
    /// Under the override, the code's instructions could not be checked against the real chip.
    UncheckedInstructions,
    /// A bundle lists the code for the device under another target, and the runtime goes by the list.
    MisnamedEntry,
}

impl Cause {
    /// How close an entry with this cause is to being picked. A bundle's closest gives its cause.
    pub(crate) fn nearness(self) -> u8 {
        match self {
            Self::MisnamedEntry => 4,
            Self::GenericVersion => 3,
            Self::Xnack => 2,
            Self::Sramecc => 1,
            _ => 0,
        }
    }
}

/// One cause, however many bundles share it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reason {
    /// Its kind.
    pub cause: Cause,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// How many bundles it stops.
    pub bundles: usize,
}

impl Binary {
    /// How to rebuild so that it has code for processors that it lacks.
    pub fn rebuild_advice(&self, missing: &[&'static Processor]) -> String {
        self.advice(missing, true)
    }

    fn advice(&self, missing: &[&'static Processor], allows_generic: bool) -> String {
        let present: BTreeSet<_> =
            self.entries().filter_map(|e| Some(e.target?.processor)).collect();
        let mut advice = format!("rebuild with --offload-arch={}", join(missing, ","));
        let generics: BTreeSet<_> = missing.iter().map(|processor| processor.generic()).collect();
        if let (true, [Some(generic)]) = (allows_generic, &Vec::from_iter(generics)[..]) {
            let members: Vec<_> = generic.members().collect();
            let covered = match members[..] {
                [first, _, .., last] if members.len() > 2 && generic.version.major > 9 => {
                    format!("{first} to {last}")
                }
                _ => join(members, ", "),
            };
            advice += &format!(", or with --offload-arch={generic}, which covers {covered}");
        }
        if present.iter().map(|processor| processor.name).eq([DEFAULT_PROCESSOR])
            && !missing.iter().any(|processor| present.contains(processor))
        {
            advice +=
                &format!("; {DEFAULT_PROCESSOR} is what the compiler builds when given no target");
        }
        advice
    }
}

impl Loader {
    /// The one reason for all `bundles` of `binary` that have no match, through `cause`.
    pub(super) fn reason(&self, cause: Cause, binary: &Binary, bundles: &[&Bundle]) -> Reason {
        let processor = self.device.processor;
        let entries = || bundles.iter().flat_map(|bundle| &bundle.entries);
        let is_partial = bundles.len() < binary.bundles.len();
        if let Some(library) =
            binary.split.as_ref().filter(|_| cause == Cause::Processor && !is_partial)
            && let Some(reason) = missing_archive(library, binary, processor)
        {
            return reason;
        }
        let near = labels(entries().filter(|entry| self.kinship(entry).is_some())).join(", ");
        let rebuild = format!("rebuild with --offload-arch={processor}");
        let (mut message, fix) = match cause {
            Cause::Xnack if self.refuses_xnack_setting(binary) => (
                format!(
                    "since July 2026 the runtime refuses code with an xnack setting on {processor}, and this is for {near}"
                ),
                format!("{rebuild}, or use {}", Need::XnackSettingOnApu.releases()),
            ),
            Cause::Xnack => {
                let (message, rebuild) = other_mode("xnack", self.device.xnack, &near, &rebuild);
                (message, self.xnack_fix(rebuild))
            }
            Cause::Sramecc => other_mode("sramecc", self.device.sramecc, &near, &rebuild),
            Cause::MisnamedEntry => {
                let own = entries().filter(|entry| self.kinship(entry).is_some());
                let names: BTreeSet<_> = own.filter_map(Header::listed_target).collect();
                (
                    format!(
                        "the code for {near} is bundled as {}, and the runtime picks by that name",
                        join(names, ", ")
                    ),
                    "give clang-offload-bundler's --targets the target that each input was compiled for".into(),
                )
            }
            Cause::GenericVersion => (
                format!("the code for {near} has no generic version that the runtime accepts"),
                format!(
                    "rebuild with -mcode-object-version=6 and a current compiler, or {rebuild}"
                ),
            ),
            _ => (
                match labels(entries()).join(", ") {
                    others if others.is_empty() => format!("no code for {processor}"),
                    others => format!("no code for {processor}, only for {others}"),
                },
                binary.advice(&[processor], self.takes_generic_code(binary)),
            ),
        };
        if is_partial && bundles.iter().all(|bundle| bundle.is_embedded()) {
            message += ", in the code that it keeps as data";
        } else if is_partial && bundles.iter().all(|bundle| bundle.is_pool) {
            let paths = bundles.iter().filter_map(|pool| pool.entries.first());
            let paths: Vec<_> = paths.map(|first| path_in_input(&first.location)).collect();
            let folders: Vec<_> = paths.iter().map(|path| split_path(path).0).collect();
            message += &format!(", in {}", first_few(&folders, "folder"));
        } else if let Some(first) = entries().next().filter(|_| is_partial) {
            let place = first.location.bundle().unwrap_or_else(|| first.location.clone());
            message += &format!(
                ", in {} of {} (first: {place})",
                thousands(bundles.len() as u64),
                count(binary.bundles.len(), "bundle")
            );
        }
        Reason { cause, message, fix, bundles: bundles.len() }
    }

    /// Whether the release, or else the HIP that `binary` links to, could load generic code.
    fn takes_generic_code(&self, binary: &Binary) -> bool {
        let Some(generic) = self.device.processor.generic() else { return false };
        let releases = Need::processor(generic).releases();
        match (self.rocm, &binary.linkage.hip) {
            (Some(rocm), _) => !releases.rules_out(rocm),
            (None, Some(link)) => releases.and(link.need().releases()).possible.is_some(),
            (None, None) => true,
        }
    }

    fn xnack_fix(&self, rebuild: String) -> String {
        match self.xnack_blocker {
            _ if self.device.xnack == Some(true) => format!("set HSA_XNACK=0, or {rebuild}"),
            None => format!("set HSA_XNACK=1, or {rebuild}"),
            Some(blocker @ XnackBlocker::Noretry(_)) => format!(
                "boot with amdgpu.noretry=0, as HSA_XNACK cannot turn xnack on for {}, or {rebuild}",
                blocker.name()
            ),
            Some(_) if self.device.processor.xnack_stays_off => rebuild,
            Some(blocker @ XnackBlocker::Generation(_)) => format!(
                "run with HSA_XNACK=1 in a container without the {}, which keeps xnack off for the whole process even if a variable hides it, or {rebuild}",
                blocker.name()
            ),
        }
    }
}

/// The message and the fix for code that needs the other setting of `feature` than the device has.
fn other_mode(feature: &str, device: Option<bool>, near: &str, rebuild: &str) -> (String, String) {
    let (has, needs) = if device == Some(true) { ('+', '-') } else { ('-', '+') };
    (
        format!(
            "the device has {feature}{has}, and the code needs {feature}{needs}: it is for {near}"
        ),
        format!("{rebuild}, which loads in either {feature} mode"),
    )
}

/// The reason, if an archive that could hold code for `processor` is not installed.
fn missing_archive(
    library: &SplitLibrary,
    binary: &Binary,
    processor: &Processor,
) -> Option<Reason> {
    // Archives are named for a processor, a generic target or a family such as gfx110X.
    let family = format!("{}X", &processor.name[..processor.name.len() - 1]);
    let could_hold = |path: &&String| {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let own = [Some(processor.name), processor.generic_target, Some(&family)];
        path.contains(TARGET_PLACEHOLDER)
            || library.redirected_by.is_some()
            || (library.missing.contains(path)
                && (!name.contains("gfx") || own.iter().flatten().any(|own| name.contains(own))))
    };
    let tried: Vec<_> = library
        .search_paths
        .iter()
        .filter(|path| binary.bundles.is_empty() || could_hold(path))
        .map(|path| path.replace(TARGET_PLACEHOLDER, processor.name))
        .collect();
    if tried.is_empty() && !binary.bundles.is_empty() {
        return None;
    }
    let found = match binary.targets() {
        targets if targets.is_empty() => "none was found".into(),
        targets => format!("those found are for {}, not {processor}", targets.join(", ")),
    };
    let mut message = format!("its device code is in kpack archives, and {found}");
    if !tried.is_empty() {
        message += &format!("; tried {}", tried.join(", "));
    }
    let fix = match library.redirected_by {
        Some(variable) => format!(
            "correct or unset {variable}, which keeps the runtime from the library's own archives"
        ),
        None => format!("install the package that holds the archive for {processor}"),
    };
    Some(Reason { cause: Cause::MissingArchive, message, fix, bundles: binary.bundles.len() })
}
