//! Whether the GPUs that a target served are still served.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::isa::{Target, TargetId};
use crate::text::{count, join};

/// A target some of whose GPUs the new build no longer serves. It displays as a sentence.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LostTarget {
    /// The old target.
    pub target: Target,
    /// Whether the whole build lost it, and not only some kernels that other targets still have.
    #[serde(rename = "whole")]
    pub is_whole: bool,
    /// For a whole build, the targets that it now has for that processor, with other settings.
    pub remaining: Vec<Target>,
    /// The mangled names of the kernels that lost it.
    pub kernels: Vec<Arc<str>>,
}

impl fmt::Display for LostTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (target, kernels) = (&self.target, count(self.kernels.len(), "kernel"));
        match &self.remaining[..] {
            _ if !self.is_whole => write!(f, "{target} is lost for {kernels} still in the build"),
            [] => write!(f, "{target} is lost, with {kernels}"),
            rest => write!(f, "{target} is now only {}, for {kernels}", join(rest, " and ")),
        }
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
