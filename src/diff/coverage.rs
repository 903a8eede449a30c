//! Whether the GPUs that a target served are still served.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::isa::{Target, TargetId};
use crate::scan::Place;
use crate::text::{count, first_few, join};

/// A target some of whose GPUs the new build no longer serves. It displays as a sentence.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LostTarget {
    /// The old target.
    pub target: Target,
    /// Whether the build or a binary lost it, and not only some kernels that other targets still have.
    #[serde(rename = "whole")]
    pub is_whole: bool,
    /// For a whole loss, the targets that there now are for that processor, with other settings.
    pub remaining: Vec<Target>,
    /// The mangled names of the kernels that lost it.
    pub kernels: Vec<Arc<str>>,
    /// The binaries that lost it, where that is known.
    pub binaries: Vec<Place>,
    /// Whether no other binary makes up for it.
    #[serde(skip)]
    pub(super) is_everywhere: bool,
}

impl LostTarget {
    /// What happened, without where.
    pub(crate) fn what(&self) -> String {
        let (target, kernels) = (&self.target, count(self.kernels.len(), "kernel"));
        match &self.remaining[..] {
            _ if !self.is_whole => format!("{target} is lost for {kernels} still in the build"),
            [] => format!("{target} is lost, with {kernels}"),
            rest => format!("{target} is now only {}, for {kernels}", join(rest, " and ")),
        }
    }

    /// The binaries, unless the whole build lost it. It is text from outside.
    pub(crate) fn places(&self) -> Option<String> {
        (!self.is_everywhere).then(|| first_few(&self.binaries, "place"))
    }
}

impl fmt::Display for LostTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what())?;
        self.places().map_or(Ok(()), |places| write!(f, ", in {places}"))
    }
}

/// Each setting of each processor that runs code for `target`.
fn gpus(target: TargetId) -> impl Iterator<Item = TargetId> {
    let is_generic = target.processor.members().next().is_some();
    let processors = target.processor.members().chain((!is_generic).then_some(target.processor));
    let settings = move |stated: Option<bool>| {
        [false, true].into_iter().filter(move |&on| stated.is_none_or(|stated| stated == on))
    };
    processors.flat_map(move |processor| {
        settings(target.sramecc).flat_map(move |sramecc| {
            settings(target.xnack)
                .map(move |xnack| TargetId::new(processor, Some(sramecc), Some(xnack)))
        })
    })
}

/// Whether `new` serves every GPU within `scope` that `old` did.
pub(super) fn is_covered(
    old: Target,
    new: impl Iterator<Item = Target> + Clone,
    scope: &[TargetId],
) -> bool {
    if new.clone().any(|new| new == old) {
        return true;
    }
    let Some(old) = old.id() else { return false };
    let in_scope = |&gpu: &TargetId| scope.is_empty() || scope.iter().any(|own| own.runs_on(gpu));
    let is_served = |gpu| new.clone().filter_map(Target::id).any(|code| code.runs_on(gpu));
    gpus(old).filter(in_scope).all(is_served)
}
