//! What a scan saw and has no figures for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use super::{Location, Nothing, Place, ReadError, Summary};
use crate::isa::TargetId;
use crate::text::{count, join, thousands};

/// Something that may hold kernels which the results lack, though nothing is damaged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Gap {
    /// The code of one format in one file that has no figures.
    #[non_exhaustive]
    Unexamined {
        /// Where the first is; [`Location::format`] says what it is.
        first: Location,
        /// How many there are.
        places: usize,
        /// The targets that they name; `None` stands for those that name none.
        targets: BTreeSet<Option<TargetId>>,
    },
    /// Some of a library's kpack archives are not there.
    #[non_exhaustive]
    MissingArchives {
        /// The library.
        library: Location,
        /// Where they were looked for.
        paths: Vec<String>,
    },
    /// Symbolic links to a folder that holds the link and more than the input. They are not followed.
    Links(Vec<PathBuf>),
}

impl Summary {
    /// What may hold further kernels, with one entry for each cause in a file.
    pub fn gaps(&self) -> Vec<Gap> {
        self.gaps_by(|at| Place::of_file(at.file()))
    }

    /// The same, with one entry for each cause in what `place` gives.
    pub(crate) fn gaps_by(&self, place: impl Fn(&Location) -> Place) -> Vec<Gap> {
        let mut gaps = Vec::new();
        if !self.links_not_followed.is_empty() {
            gaps.push(Gap::Links(self.links_not_followed.clone()));
        }
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        // Other vendors' code is worth a word only where it is all that there is.
        let is_all_foreign = matches!(self.nothing(), Some(Nothing::NoDeviceCode { .. }));
        for code in &self.unexamined {
            if code.location.format().is_foreign() && !is_all_foreign {
                continue;
            }
            kinds.entry((place(&code.location), code.location.format())).or_default().push(code);
        }
        for all in kinds.into_values() {
            let targets = all.iter().map(|code| code.target).collect();
            let (first, places) = (all[0].location.clone(), all.len());
            gaps.push(Gap::Unexamined { first, places, targets });
        }
        for library in self.split_libraries.iter().filter(|library| !library.missing.is_empty()) {
            let is_a_problem = self.problems.iter().any(|problem| {
                matches!(problem.cause, ReadError::MissingArchives { .. })
                    && problem.location == library.location
            });
            if !is_a_problem {
                let (library, paths) = (library.location.clone(), library.missing.clone());
                gaps.push(Gap::MissingArchives { library, paths });
            }
        }
        gaps
    }
}

impl Gap {
    /// Whether it was not looked into at all, and so may hold code that loads.
    pub(crate) fn is_unread(&self) -> bool {
        match self {
            Self::Unexamined { first, .. } => first.format().way_to_read().is_some(),
            Self::MissingArchives { .. } => false,
            Self::Links(_) => true,
        }
    }

    /// Whether [`crate::Request::compile`] would close it.
    pub fn is_compilable(&self) -> bool {
        matches!(self, Self::Unexamined { first, .. } if first.format().is_compilable())
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unexamined { first, places, targets } => {
                let (format, advice) = (first.format(), first.format().advice());
                let advice =
                    if self.is_unread() { format!("not checked; {advice}") } else { advice.into() };
                let named = join(targets.iter().flatten(), ", ");
                let what =
                    format!("{format}{}{named}", if named.is_empty() { "" } else { " for " });
                match thousands(*places as u64) {
                    _ if *places == 1 => write!(f, "{first}: {what}: {advice}"),
                    places => write!(f, "{}: {what} in {places} places: {advice}", first.file()),
                }
            }
            Self::MissingArchives { library, paths } => {
                write!(f, "{library}: no kpack archive at {}", paths.join(", "))
            }
            Self::Links(links) => write!(
                f,
                "{} to a folder above the input went unfollowed, such as {}; name a link to read it",
                count(links.len(), "symbolic link"),
                join(links.first().map(|link| link.display()), "")
            ),
        }
    }
}
