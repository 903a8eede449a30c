//! Choosing an override, and deciding what has to be decoded for that.

use std::collections::{BTreeSet, HashMap};

use super::fit::{Fit, Fits};
use super::instructions::InstructionChecks;
use crate::container::Header;
use crate::isa::Processor;
use crate::loader::{Load, Match};
use crate::scan::Location;

/// What a chip would load under an override.
pub(super) struct OverrideChoice<'a> {
    pub processor: &'static Processor,
    pub load: Load<'a>,
}

/// All that is known of code on chips that it was not compiled for.
#[derive(Default)]
pub(super) struct Evidence {
    pub fits: Fits,
    pub instructions: InstructionChecks,
}

/// What comes of looking for an override.
pub(super) enum Offer<'a, 'e> {
    Safe(&'a OverrideChoice<'e>, Fit),
    /// One would load, and this is what speaks against the best.
    Withheld(String),
    Nothing,
}

impl Evidence {
    pub fn merge(&mut self, other: Self) {
        self.fits.merge(other.fits);
        self.instructions.merge(other.instructions);
    }

    /// The best of `overrides` under which every instruction is known to be right on `chip`.
    pub fn offer<'a, 'e>(
        &self,
        chip: &'static Processor,
        overrides: &'a [OverrideChoice<'e>],
    ) -> Offer<'a, 'e> {
        let mut objection = None;
        for (choice, fit) in self.fits.ranked(chip, overrides) {
            let check = self.instructions.on(chip, &choice.load.picked);
            if check.is_safe() {
                return Offer::Safe(choice, fit);
            }
            let code = format!("the {} code", choice.processor);
            objection.get_or_insert_with(|| {
                match (check.instructions_text("this chip"), check.gap) {
                    (Some(wrong), _) => format!("no override is offered: in {code}, {wrong}"),
                    (None, gap) => format!(
                        "no override is offered: {code} cannot be checked, as {}",
                        gap.unwrap_or_default()
                    ),
                }
            });
        }
        objection.map_or(Offer::Nothing, Offer::Withheld)
    }
}

/// The questions whose answers may take decoding.
#[derive(Default)]
pub(super) struct Questions<'a, 'e> {
    /// What a chip loads.
    pub in_force: Vec<(&'static Processor, &'a [(Match, &'e Header)])>,
    /// The overrides that a chip could be offered.
    pub choices: Vec<(&'static Processor, &'a [OverrideChoice<'e>])>,
}

/// Code objects, each with the chips that it has to be decoded for.
pub(super) type Undecoded<'e> = HashMap<&'e Location, (&'e Header, BTreeSet<&'static Processor>)>;

impl<'e> Questions<'_, 'e> {
    /// What to decode next: for each chip at most `limit` overrides, the best first, and none that
    /// ranks below one which is known to be safe.
    pub fn undecoded(&self, evidence: &Evidence, limit: usize) -> Undecoded<'e> {
        let mut undecoded = Undecoded::new();
        let mut add = |chip, picked: &[(Match, &'e Header)]| {
            let mut is_open = false;
            for entry in evidence.instructions.undecoded(chip, picked) {
                undecoded.entry(&entry.location).or_insert((entry, BTreeSet::new())).1.insert(chip);
                is_open = true;
            }
            is_open
        };
        for &(chip, picked) in &self.in_force {
            add(chip, picked);
        }
        for &(chip, overrides) in &self.choices {
            let is_settled = |choice: &OverrideChoice| {
                evidence.instructions.undecoded(chip, &choice.load.picked).next().is_none()
            };
            if overrides.iter().all(is_settled) {
                continue;
            }
            let mut added = 0;
            for (choice, _) in evidence.fits.ranked(chip, overrides) {
                if add(chip, &choice.load.picked) {
                    added += 1;
                } else if evidence.instructions.on(chip, &choice.load.picked).is_safe() {
                    break;
                }
                if added == limit {
                    break;
                }
            }
        }
        undecoded
    }
}
