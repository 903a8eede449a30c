//! Whether the GPUs that a target served are still served.

use std::fmt;

use super::Entry;
use super::snapshot::Target;
use crate::isa::TargetId;
use crate::text::count;

/// A target some of whose GPUs the new build no longer serves. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LostTarget<'a> {
    /// The old target's label.
    pub target: String,
    /// Whether the whole build lost it, and not only some kernels that other targets still have.
    pub is_whole: bool,
    /// For a whole build, the targets that it now has for that processor, with other suffixes.
    pub remaining: Vec<String>,
    /// The old kernels that lost it.
    pub kernels: Vec<&'a Entry>,
}

impl fmt::Display for LostTarget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (target, kernels) = (&self.target, count(self.kernels.len(), "kernel"));
        match &self.remaining[..] {
            _ if !self.is_whole => write!(f, "{target} is lost for {kernels} still in the build"),
            [] => write!(f, "{target} is lost, with {kernels}"),
            rest => write!(f, "{target} is now only {}, for {kernels}", rest.join(" and ")),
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
    let in_scope = |gpu: &TargetId| {
        scope.is_empty() || scope.iter().any(|&wanted| gpus(wanted).any(|other| other == *gpu))
    };
    let is_served =
        |gpu| new.clone().filter_map(Target::id).flat_map(gpus).any(|other| other == gpu);
    new.clone().any(|new| new == old)
        || old.id().is_some_and(|old| gpus(old).filter(in_scope).all(is_served))
}
