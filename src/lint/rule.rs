//! The rules, their names and their default levels.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use strum::VariantArray;

use crate::text::join;

/// One thing that the linter looks for. The names are stable.
///
/// ```
/// use isa_info::lint::{Level, Rule};
///
/// let rule: Rule = "VGPR_spill".parse()?;
/// assert_eq!((rule.name(), rule.default_level()), ("vgpr-spill", Some(Level::Warning)));
/// # Ok::<(), isa_info::lint::UnknownRule>(())
/// ```
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    strum::IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has a page in docs/rules")]
pub enum Rule {
    MissingTarget,
    NoDeviceCode,
    CannotLaunch,
    Regression,
    VgprSpill,
    Hostcall,
    DynamicStack,
    CodeObjectVersion,
    NotChecked,
    Scratch,
    DefaultLaunchBound,
    LowOccupancy,
    SgprSpill,
    BoundDoesNotFit,
}

/// How much a finding matters. Only an error fails a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    /// Reported, and the check passes.
    Warning,
    /// Fails the check.
    Error,
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name in options, the config and every output.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The level without any setting; `None` for a rule that is off.
    pub fn default_level(self) -> Option<Level> {
        match self {
            Self::MissingTarget
            | Self::NoDeviceCode
            | Self::CannotLaunch
            | Self::Regression
            | Self::CodeObjectVersion => Some(Level::Error),
            Self::VgprSpill
            | Self::Hostcall
            | Self::DynamicStack
            | Self::NotChecked
            | Self::BoundDoesNotFit => Some(Level::Warning),
            Self::Scratch | Self::DefaultLaunchBound | Self::LowOccupancy | Self::SgprSpill => None,
        }
    }

    /// Its page of the manual, in Markdown.
    pub fn page(self) -> &'static str {
        self.texts().page
    }

    /// What it detects, in one sentence.
    pub fn summary(self) -> &'static str {
        self.page().lines().nth(2).unwrap_or_default()
    }

    /// Why a finding matters, in one clause.
    pub fn why(self) -> &'static str {
        self.texts().why
    }

    pub(super) fn predicate(self) -> &'static str {
        self.texts().predicate
    }

    fn texts(self) -> Texts {
        macro_rules! texts {
            ($name:literal, $predicate:literal, $why:literal) => {
                Texts {
                    page: include_str!(concat!("../../docs/rules/", $name, ".md")),
                    predicate: $predicate,
                    why: $why,
                }
            };
        }
        match self {
            Self::MissingTarget => texts!(
                "missing-target",
                "cannot load on a required GPU",
                "the program fails on that GPU, with an error that does not name the cause"
            ),
            Self::NoDeviceCode => texts!(
                "no-device-code",
                "holds no device code",
                "a check of nothing would always pass"
            ),
            Self::CannotLaunch => texts!(
                "cannot-launch",
                "cannot launch",
                "it compiles, and fails only when it is launched"
            ),
            Self::Regression => texts!(
                "regression",
                "is worse than its budget or baseline",
                "a lost wave or a new spill costs speed without any other sign"
            ),
            Self::VgprSpill => texts!(
                "vgpr-spill",
                "spills VGPRs to memory",
                "each spilled value costs a store and a load of device memory"
            ),
            Self::Hostcall => texts!(
                "hostcall",
                "needs PCIe atomics",
                "without them, as in many virtual machines, the launch is refused"
            ),
            Self::DynamicStack => texts!(
                "dynamic-stack",
                "has a stack of unknown size",
                "an overrun of the stack faults, hangs or corrupts memory"
            ),
            Self::CodeObjectVersion => texts!(
                "code-object-version",
                "is too new for the runtime",
                "that runtime calls it an invalid code object"
            ),
            Self::NotChecked => texts!(
                "not-checked",
                "was not checked",
                "silence about this code would read as a pass"
            ),
            Self::Scratch => {
                texts!("scratch", "uses scratch memory", "private arrays in device memory are slow")
            }
            Self::DefaultLaunchBound => texts!(
                "default-launch-bound",
                "has the default launch bound",
                "it caps the registers, which can cause spills"
            ),
            Self::LowOccupancy => {
                texts!("low-occupancy", "has low occupancy", "few waves hide little memory latency")
            }
            Self::SgprSpill => texts!("sgpr-spill", "spills SGPRs", "they take lanes of a VGPR"),
            Self::BoundDoesNotFit => texts!(
                "bound-does-not-fit",
                "does not fit at its own launch bound",
                "a launch that the kernel promises to accept is refused"
            ),
        }
    }
}

struct Texts {
    page: &'static str,
    /// What follows the kernel's name in a heading.
    predicate: &'static str,
    why: &'static str,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no rule has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no rule {name:?}; {}", match suggestion {
    Some(rule) => format!("did you mean {rule}?"),
    None => format!("the rules are {}", join(Rule::ALL, ", ")),
})]
pub struct UnknownRule {
    name: String,
    suggestion: Option<Rule>,
}

impl FromStr for Rule {
    type Err = UnknownRule;

    /// Ignores letter case and separators.
    fn from_str(text: &str) -> Result<Self, UnknownRule> {
        let key = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let wanted = key(text);
        let distance = |rule: &Self| strsim::osa_distance(&key(rule.name()), &wanted);
        let rules = || Self::ALL.iter().copied();
        let suggestion = match rules().min_by_key(distance) {
            Some(rule) if distance(&rule) == 0 => return Ok(rule),
            Some(rule) if distance(&rule) <= wanted.len() / 3 => Some(rule),
            _ => rules().find(|rule| wanted.len() > 3 && key(rule.name()).contains(&wanted)),
        };
        Err(UnknownRule { name: text.into(), suggestion })
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
