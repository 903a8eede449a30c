//! Choosing processors by family, feature and capability.

use std::collections::BTreeSet;
use std::str::FromStr;

use strum::VariantNames;

use super::{Capability, Feature, Processor, processors};
use crate::text::{join, listed};

/// A feature or a capability that a processor must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// Known of every processor.
    Feature(Feature),
    /// Known of those with an instruction table.
    Capability(Capability),
}

impl Requirement {
    /// Every name, features first.
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        let capabilities = Capability::all().map(Capability::name);
        let only_capabilities = capabilities.filter(|name| !Feature::VARIANTS.contains(name));
        Feature::VARIANTS.iter().copied().chain(only_capabilities)
    }

    fn is_met_by(self, processor: &Processor) -> Option<bool> {
        match self {
            Self::Feature(feature) => Some(processor.has(feature)),
            Self::Capability(capability) => processor.supports(capability),
        }
    }
}

/// A name that is no feature and no capability.
#[derive(Clone, Debug, thiserror::Error)]
#[error("no feature or capability is called {name:?}; {}", close_names(name))]
pub struct UnknownRequirement {
    name: String,
}

/// The names that hold `name`, or else those within two edits of it, or else all.
fn close_names(name: &str) -> String {
    let name = name.trim().to_ascii_lowercase();
    let mut close: Vec<_> = Requirement::names().filter(|known| known.contains(&name)).collect();
    if close.is_empty() {
        close.extend(Requirement::names().filter(|known| strsim::osa_distance(known, &name) <= 2));
    }
    if close.is_empty() {
        return format!("there are {}", join(Requirement::names(), ", "));
    }
    format!(
        "did you mean {}? The features are {}",
        listed(close, "or"),
        Feature::VARIANTS.join(", ")
    )
}

impl FromStr for Requirement {
    type Err = UnknownRequirement;

    fn from_str(name: &str) -> Result<Self, UnknownRequirement> {
        // `mfma` and `wmma` are both, and as features they are known of more processors.
        if let Ok(feature) = name.trim().parse() {
            return Ok(Self::Feature(feature));
        }
        name.parse().map(Self::Capability).map_err(|_| UnknownRequirement { name: name.into() })
    }
}

/// Keeps the processors that are in any of the families and meet all the requirements.
#[derive(Debug, Default)]
pub struct ProcessorFilter {
    /// Families, lines, generations or TheRock's target families; none keeps all.
    pub families: Vec<String>,
    /// What they must have.
    pub requirements: Vec<Requirement>,
}

impl ProcessorFilter {
    /// The processors that are known to pass.
    pub fn kept(&self) -> Vec<&'static Processor> {
        processors().iter().filter(|processor| self.keeps(processor) == Some(true)).collect()
    }

    /// The processors that are left out only because a capability of theirs is unknown.
    pub(crate) fn undecided(&self) -> Vec<&'static Processor> {
        processors().iter().filter(|processor| self.keeps(processor).is_none()).collect()
    }

    /// A message for each family that has no processor.
    pub fn unknown_families(&self) -> Vec<String> {
        let is_unknown = |family: &&String| !processors().iter().any(|p| p.is_in_family(family));
        let message = |family| {
            let known = join(BTreeSet::from_iter(processors().iter().map(|p| p.family)), ", ");
            format!("no family is called {family:?}; there are {known}")
        };
        self.families.iter().filter(is_unknown).map(message).collect()
    }

    fn keeps(&self, processor: &Processor) -> Option<bool> {
        let is_in_family = self.families.iter().any(|family| processor.is_in_family(family));
        let mut verdict = Some(true);
        for requirement in &self.requirements {
            match requirement.is_met_by(processor) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => verdict = None,
            }
        }
        if is_in_family || self.families.is_empty() { verdict } else { Some(false) }
    }
}
