//! Why code does not load, and the fix, in words.

use std::collections::BTreeSet;

use serde::Serialize;

use super::binary::labels;
use super::{Binary, Bundle, Loader};
use crate::container::{Code, Header, SplitLibrary, TARGET_PLACEHOLDER};
use crate::isa::{Processor, RocmVersion, TargetId};
use crate::text::{count, join, thousands};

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
    /// The code needs the other xnack setting.
    Xnack,
    /// Generic code has a version that the runtime refuses.
    GenericVersion,
    /// The code object version, or the kind of target, is too new for the ROCm release.
    CodeObjectVersion,
    /// The kpack archive that would hold the code is not there.
    MissingArchive,
    /// `HSA_OVERRIDE_GFX_VERSION` is malformed, or hides code that would load.
    Override,
    /// The code is bitcode or source, and has yet to be linked.
    NotLinked,
    /// The device's processor could not be identified.
    UnknownDevice,
}

impl Cause {
    /// How close an entry with this cause is to loading. A bundle's closest gives its cause.
    pub(crate) fn nearness(self) -> u8 {
        match self {
            Self::Processor | Self::MissingArchive | Self::Override | Self::UnknownDevice => 0,
            Self::Sramecc => 1,
            Self::Xnack => 2,
            Self::GenericVersion => 3,
            Self::CodeObjectVersion => 4,
            Self::NotLinked => 5,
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

impl Reason {
    /// Why `rocm` cannot load some of `entries` on any device; `None` if none is too new.
    pub(crate) fn too_new<'a>(
        entries: impl IntoIterator<Item = &'a Header>,
        rocm: RocmVersion,
    ) -> Option<Self> {
        let entries: Vec<_> = entries.into_iter().filter(|e| e.is_too_new_for(rocm)).collect();
        let version_of = |entry: &&Header| match entry.code {
            Code::Machine { version, .. } => version,
            _ => 0,
        };
        let (version, most) =
            (entries.iter().map(version_of).max()?, rocm.max_code_object_version());
        let portable = labels(entries.iter().copied().filter(|entry| entry.is_portable()));
        let (mut faults, mut steps) = (Vec::new(), Vec::new());
        if !portable.is_empty() && rocm.min_generic_version().is_none() {
            faults.push(format!("ROCm {rocm} does not know the target {}", portable.join(", ")));
            steps.push("an --offload-arch for each processor".to_owned());
        }
        if version > most {
            faults
                .push(format!("this is code object v{version}, and ROCm {rocm} stops at v{most}"));
            steps.push(format!("-mcode-object-version={most}"));
        }
        let newer = RocmVersion::first_to_load(version, !portable.is_empty())
            .map_or("a newer ROCm".into(), |first| format!("ROCm {first} or later"));
        Some(Self {
            cause: Cause::CodeObjectVersion,
            message: faults.join("; "),
            fix: format!("rebuild with {}, or use {newer}", steps.join(" and ")),
            bundles: entries.len(),
        })
    }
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
    /// The one reason for all `bundles` of `binary` that fail through `cause`.
    pub(crate) fn reason(&self, cause: Cause, binary: &Binary, bundles: &[&Bundle]) -> Reason {
        let (device, processor) = (self.device, self.device.processor);
        let entries = || bundles.iter().flat_map(|bundle| &bundle.entries);
        let near = || entries().filter(|entry| self.kinship(entry).is_some());
        let is_partial = bundles.len() < binary.bundles.len();
        if let Some(library) =
            binary.split.as_ref().filter(|_| cause == Cause::Processor && !is_partial)
            && let Some(reason) = missing_archive(library, binary, processor)
        {
            return reason;
        }
        let rebuild_for = |target: TargetId| format!("rebuild with --offload-arch={target}");
        let too_new =
            || Reason::too_new(near(), self.rocm.filter(|_| cause == Cause::CodeObjectVersion)?);
        let (mut message, fix) = match (cause, too_new()) {
            (_, Some(Reason { message, fix, .. })) => (message, fix),
            (Cause::Xnack | Cause::Sramecc, _) => {
                let (feature, is_on) = match cause {
                    Cause::Xnack => ("xnack", device.xnack == Some(true)),
                    _ => ("sramecc", device.sramecc == Some(true)),
                };
                let (has, needs) = if is_on { ('+', '-') } else { ('-', '+') };
                let either = format!(
                    "{}, which loads in either {feature} mode",
                    rebuild_for(processor.into())
                );
                let can_switch = cause == Cause::Xnack && (is_on || !processor.xnack_stays_off);
                (
                    format!(
                        "the device has {feature}{has}, and the code needs {feature}{needs}: it is for {}",
                        labels(near()).join(", ")
                    ),
                    match can_switch {
                        true => format!("set HSA_XNACK={}, or {either}", u8::from(!is_on)),
                        false => either,
                    },
                )
            }
            (Cause::GenericVersion, _) => (
                format!(
                    "the code for {} has no generic version that the runtime accepts",
                    labels(near()).join(", ")
                ),
                format!(
                    "rebuild with -mcode-object-version=6 and a current compiler, or {}",
                    rebuild_for(processor.into())
                ),
            ),
            _ => (
                match labels(entries()).join(", ") {
                    others if others.is_empty() => format!("no code for {processor}"),
                    others => format!("no code for {processor}, only for {others}"),
                },
                binary.advice(
                    &[processor],
                    self.rocm.is_none_or(|rocm| rocm.min_generic_version().is_some()),
                ),
            ),
        };
        if let Some(first) = entries().next().filter(|_| is_partial) {
            let place = first.location.bundle().unwrap_or_else(|| first.location.clone());
            message += &format!(
                ", in {} of {} (first: {place})",
                thousands(bundles.len() as u64),
                count(binary.bundles.len(), "bundle")
            );
        }
        Reason { cause, message, fix, bundles: bundles.len() }
    }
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
    Some(Reason {
        cause: Cause::MissingArchive,
        message: format!(
            "its device code is in kpack archives, and {found}; tried {}",
            tried.join(", ")
        ),
        fix: format!("install the package that holds the archive for {processor}"),
        bundles: binary.bundles.len(),
    })
}
