//! The rules that judge whole files. A cause that repeats in a file is one finding.

use std::collections::BTreeMap;

use super::finding::{Diagnostic, Enabled};
use super::policy::Policy;
use super::{Finding, Rule};
use crate::grouping::grouped;
use crate::isa::Target;
use crate::loader::Binary;
use crate::scan::{Gap, Location, Object, Place, ReadError, Summary};
use crate::text::count;

/// A finding names at most this many causes, or binaries of a package.
const MOST_NAMED: usize = 3;

/// One finding for each cause among the binaries of one file, of which a package has several. Its
/// unpacked folder gives as many. Each failure has its target, if it concerns only one.
pub(super) fn for_package(
    enabled: Enabled,
    failures: Vec<(&Binary, Diagnostic, Option<Target>)>,
) -> Vec<Finding> {
    let causes =
        grouped(failures, |(_, own, target)| (own.messages.clone(), own.helps.clone(), *target));
    let finding = |mut alike: Vec<(&Binary, Diagnostic, Option<Target>)>| {
        let named = alike.iter().take(MOST_NAMED);
        let mut members: Vec<String> = named
            .filter_map(|(binary, ..)| binary.place.member.as_deref().map(Into::into))
            .collect();
        if alike.len() > MOST_NAMED {
            members.push(count(alike.len() - MOST_NAMED, "other"));
        }
        let (binary, mut diagnostic, target) = alike.swap_remove(0);
        if !members.is_empty() {
            let message = format!("{} (in {})", diagnostic.messages.join("; "), members.join(", "));
            diagnostic.messages = vec![message];
        }
        diagnostic.about_file(enabled, Some(Place::of_file(&binary.place.file)), target)
    };
    causes.into_iter().map(finding).collect()
}

/// For a code object with kernels whose occupancy is unknown.
pub(super) fn unknown_occupancy(policy: &Policy<'_>, object: &Object) -> Option<Finding> {
    let (enabled, target) = (policy.enabled(Rule::NotChecked)?, object.code.target);
    let diagnostic = match target {
        Target::Unknown(_) => Diagnostic::new(
            "the processor is unknown, so occupancy and launch limits were not checked",
            "update isa-info",
        ),
        Target::Known(_) => Diagnostic::new(
            "some kernels do not state their resources, so their occupancy was not checked",
            "pass the linked file, with its metadata and symbols",
        ),
    };
    let place = object.location.binary();
    (!policy.excuses(Rule::NotChecked, None, target.id()))
        .then(|| diagnostic.about_file(enabled, Some(place), Some(target)))
}

/// Code without figures, and kpack archives that were not found.
pub(super) fn not_checked(policy: &Policy<'_>, summary: &Summary) -> Vec<Finding> {
    const INSTALL: &str = "install the kpack archives, or pass them along with the library";
    let Some(enabled) = policy.enabled(Rule::NotChecked) else { return Vec::new() };
    let mut by_file = BTreeMap::<_, Diagnostic>::new();
    let mut add = |at: &Location, target, message: String, help: &str| {
        if !policy.excuses(Rule::NotChecked, None, target) {
            let diagnostic = by_file.entry((at.binary_or_closed_zip(), target)).or_default();
            if diagnostic.messages.len() < MOST_NAMED {
                diagnostic.add(Diagnostic::new(message, help));
            }
        }
    };
    // By binary, so that a package and its unpacked folder give the same.
    let gaps = summary.gaps_by(Location::binary_or_closed_zip);
    for gap in &gaps {
        match gap {
            Gap::Unexamined { first, .. } if first.format().is_foreign() => {}
            Gap::Unexamined { first, targets, .. } => {
                for &target in targets {
                    let message = format!("{} was not checked", first.format());
                    let mut help = first.format().advice().to_owned();
                    if gap.is_unread() {
                        help += ", or exclude it";
                    }
                    add(first, target, message, &help);
                }
            }
            Gap::MissingArchives { library, paths } => {
                add(library, None, no_archive_text(paths), INSTALL)
            }
            Gap::Links(_) => {}
        }
    }
    for problem in &summary.problems {
        if let ReadError::MissingArchives { tried } = &problem.cause {
            add(&problem.location, None, no_archive_text(tried), INSTALL);
        }
    }
    let finding = |((place, target), diagnostic): ((_, Option<_>), Diagnostic)| {
        diagnostic.about_file(enabled, Some(place), target.map(Target::Known))
    };
    by_file.into_iter().map(finding).collect()
}

fn no_archive_text(paths: &[String]) -> String {
    format!("device code was not checked: there is no kpack archive for it at {}", paths.join(", "))
}
