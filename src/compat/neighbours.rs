//! What a GPU without code does to the others in its machine.

use super::Verdict;
use crate::isa::{Need, RocmVersion};
use crate::loader::{Binary, Cause, Destination};
use crate::text::join;

/// Whether the runtime is sure to give up at the first visible GPU without code.
pub(super) fn surely_stops(binaries: &[Binary], rocm: Option<RocmVersion>) -> bool {
    let skipping = Need::SkipsGpuWithoutCode.releases();
    let stops = |binary: &Binary| match (binary.release_in_use(rocm), &binary.linkage.hip) {
        (Some(rocm), _) => skipping.rules_out(rocm),
        (None, Some(link)) => skipping.and(link.need().releases()).possible.is_none(),
        (None, None) => false,
    };
    binaries.iter().all(stops)
}

/// The warning, if one GPU can break another. `verdicts` has a list for each of `destinations`.
pub(super) fn warning(
    verdicts: &[Vec<&Verdict>],
    destinations: &[Destination],
    surely_stops: bool,
) -> Option<String> {
    // A GPU that the release does not know is no device at all, and so is in nobody's way.
    let has = |verdict: &Verdict, cause| verdict.reasons.iter().any(|one| one.cause == cause);
    let is_device = |&(index, _): &(usize, &Destination)| {
        !verdicts[index].iter().any(|verdict| has(verdict, Cause::UnsupportedGpu))
    };
    let lacks_code = |verdict: &&Verdict| !verdict.loads || has(verdict, Cause::Override);
    let (bad, good): (Vec<_>, Vec<_>) = (destinations.iter().enumerate().filter(is_device))
        .partition(|&(index, _)| verdicts[index].iter().any(lacks_code));
    let is_machine = good.first()?.1.hip_index.is_some();
    let all_integrated = bad.first()?.1.is_integrated && bad.iter().all(|(_, to)| to.is_integrated);
    // Named devices are mostly a list of alternatives; an APU beside one card may be a machine.
    let may_be_machine =
        all_integrated && bad.len() == 1 && good.iter().all(|(_, to)| !to.is_integrated);
    if !is_machine && !may_be_machine {
        return None;
    }
    let describe = |(index, to): &(usize, &Destination)| {
        let name = to.target.map_or("unknown", |target| target.processor.name);
        format!("device {index} ({name})")
    };
    let (runtime, newer) = match surely_stops {
        true => ("HIP stops", ""),
        false => (
            "an older HIP stops",
            " (since 2026 HIP skips such a GPU; from which release is unverified)",
        ),
    };
    Some(format!(
        "{}{runtime} at the first visible GPU without code, so {}{} can break {} too; hide {} with HIP_VISIBLE_DEVICES={}{newer}",
        if is_machine { "" } else { "in a machine with these GPUs in this order, " },
        if all_integrated { "the integrated " } else { "" },
        join(bad.iter().map(describe), ", "),
        if let [only] = &good[..] { describe(only) } else { "the others".into() },
        if bad.len() == 1 { "it" } else { "them" },
        join(good.iter().map(|(index, to)| to.selector.unwrap_or(*index)), ","),
    ))
}
