//! Names that stand for several processors.

use super::{PROCESSORS, Processor, TARGET_GROUPS};

/// A set of chips that people name as one.
#[derive(Clone, Copy)]
enum Group {
    /// One of TheRock's target families, by the indexes of its members.
    Listed(&'static [usize]),
    /// An architecture, such as `CDNA3`.
    Family(&'static str),
    /// The chips whose names have this start and this length, such as `gfx110X`.
    Wildcard(&'static str, usize),
}

impl Group {
    fn named(name: &str) -> Option<Self> {
        let listed = TARGET_GROUPS.iter().find(|(group, _)| group.eq_ignore_ascii_case(name));
        if let Some(&(_, members)) = listed {
            return Some(Self::Listed(members));
        }
        if let Some(chip) = chips().find(|chip| family_key(chip.family).eq(family_key(name))) {
            return Some(Self::Family(chip.family));
        }
        let start = name.trim_end_matches(['x', 'X']);
        if start.len() == name.len() || start.len() <= "gfx".len() {
            return None;
        }
        chips().find_map(|chip| {
            let own = chip.name.get(..start.len()).filter(|own| own.eq_ignore_ascii_case(start))?;
            (chip.name.len() == name.len()).then_some(Self::Wildcard(own, name.len()))
        })
    }

    fn covers(self, chip: &Processor) -> bool {
        match self {
            Self::Listed(members) => members.iter().any(|&index| PROCESSORS[index] == *chip),
            Self::Family(family) => chip.family == family,
            Self::Wildcard(start, length) => {
                chip.name.starts_with(start) && chip.name.len() == length
            }
        }
    }

    /// Chips that were never sold, such as gfx940, are left out of a family that has others.
    fn members(self) -> impl Iterator<Item = &'static Processor> + use<> {
        let covered = move || chips().filter(move |chip| self.covers(chip));
        let takes_all =
            matches!(self, Self::Listed(_)) || covered().all(|chip| chip.products.is_empty());
        covered().filter(move |chip| takes_all || !chip.products.is_empty())
    }
}

fn chips() -> impl Iterator<Item = &'static Processor> {
    PROCESSORS.iter().filter(|processor| !processor.is_generic)
}

/// `RDNA 3.5` and `rdna3_5` are one.
fn family_key(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b" -_.".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

/// The chips of a family such as `gfx110X-all`, `gfx11xx` or `CDNA 3`, in any letter case.
pub(crate) fn target_group(name: &str) -> Option<impl Iterator<Item = &'static Processor> + use<>> {
    Some(Group::named(name)?.members())
}

/// What AMD's packages call the family of `chip`, such as `gfx110X`.
pub(crate) fn package_label(chip: &Processor) -> Option<&'static str> {
    // A chip with a family of its own has left the shared one.
    if TARGET_GROUPS.iter().any(|(name, _)| name.starts_with(chip.name)) {
        return None;
    }
    TARGET_GROUPS.iter().find_map(|&(name, members)| {
        let label = name.strip_suffix("-all").filter(|label| label.ends_with('X'))?;
        Group::Listed(members).covers(chip).then_some(label)
    })
}
