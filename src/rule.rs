//! The rules, their names and their default levels.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use crate::text::join;

/// Defines [`Rule`]. A row has the variant, the name, the default level, what follows a kernel's
/// name in a heading, and why a finding matters. Findings are listed in the order of the rows,
/// of which those from `EmptyOnTarget` on read machine code.
macro_rules! rules {
    ($($rule:ident: $name:literal, $level:expr, $predicate:literal, $why:literal;)*) => {
        /// One thing that the linter looks for. The names are stable.
        ///
        /// ```
        /// use isa_info::lint::{Level, Rule};
        ///
        /// let rule: Rule = "VGPR_spill".parse()?;
        /// assert_eq!((rule.name(), rule.default_level()), ("vgpr-spill", Some(Level::Warning)));
        /// # Ok::<(), isa_info::lint::UnknownRule>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("A kernel or file ", $predicate, ".")] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            fn row(self) -> Row {
                match self {
                    $(Self::$rule => Row {
                        name: $name,
                        default_level: $level,
                        predicate: $predicate,
                        why: $why,
                        page: include_str!(concat!("../docs/rules/", $name, ".md")),
                    },)*
                }
            }
        }
    };
}

rules! {
    MissingTarget: "missing-target", Some(Level::Error),
        "cannot load on a required GPU",
        "the program fails on that GPU, with an error that does not name the cause";
    NoDeviceCode: "no-device-code", Some(Level::Error),
        "holds no device code",
        "a check of nothing would always pass";
    RefusedObject: "refused-object", Some(Level::Error),
        "is refused by the runtime",
        "it builds, and fails only when a program loads it";
    CannotLaunch: "cannot-launch", Some(Level::Error),
        "cannot launch",
        "it compiles, and fails only when it is launched";
    Regression: "regression", Some(Level::Error),
        "is worse than its budget or baseline",
        "a lost wave or a new spill costs speed without any other sign";
    VgprSpill: "vgpr-spill", Some(Level::Warning),
        "spills VGPRs to memory",
        "each spilled value costs a store and a load of device memory";
    Hostcall: "hostcall", Some(Level::Warning),
        "needs PCIe atomics",
        "without them, as in many virtual machines, the launch is refused";
    DynamicStack: "dynamic-stack", Some(Level::Warning),
        "has a stack of unknown size",
        "an overrun of the stack faults, hangs or corrupts memory";
    CodeObjectVersion: "code-object-version", Some(Level::Error),
        "does not load with the required release",
        "that runtime calls it an invalid code object, or does not start";
    PartialPool: "partial-pool", Some(Level::Warning),
        "has only some of its code objects for a required GPU",
        "the program fails at the first kernel that was not built for that GPU";
    NotChecked: "not-checked", Some(Level::Warning),
        "was not checked",
        "silence about this code would read as a pass";
    Scratch: "scratch", None,
        "uses scratch memory",
        "private arrays in device memory are slow";
    DefaultLaunchBound: "default-launch-bound", None,
        "has the default launch bound",
        "it caps the registers, which can cause spills";
    LowOccupancy: "low-occupancy", None,
        "has low occupancy",
        "few waves hide little memory latency";
    SgprSpill: "sgpr-spill", None,
        "spills SGPRs",
        "they take lanes of a VGPR";
    BoundDoesNotFit: "bound-does-not-fit", Some(Level::Warning),
        "does not fit at its own launch bound",
        "a launch that the kernel promises to accept is refused";
    EmptyOnTarget: "empty-on-target", None,
        "does nothing on one target",
        "a launch there gives wrong results or traps";
    Unoptimized: "unoptimized", None,
        "was built without optimisation",
        "such code can be a hundred times slower";
    NoMatrixOnTarget: "no-matrix-on-target", None,
        "uses no matrix instruction on one target",
        "vector instructions multiply matrices several times slower";
    SpillInLoop: "spill-in-loop", None,
        "spills in a loop",
        "a spill in a loop is paid for in every iteration";
    AtomicLoop: "atomic-loop", None,
        "has a float atomic as a compare-and-swap loop",
        "lanes that contend for an address repeat the round trip to memory";
    WaterfallLoop: "waterfall-loop", None,
        "has a waterfall loop",
        "one instruction becomes a loop of up to one pass for each lane";
    CallInLoop: "call-in-loop", None,
        "calls a function in a loop",
        "each call waits for memory and saves registers, and nothing is optimised across it";
    LoopExceedsCache: "loop-exceeds-cache", None,
        "has a loop that is larger than the instruction cache",
        "each iteration can fetch its instructions again";
    FlatAccess: "flat-access", None,
        "has flat accesses in a loop",
        "they take more registers, and their waits cover LDS and global memory alike";
    AgprMoves: "agpr-moves", None,
        "copies to and from AGPRs in a loop",
        "the copies take issue slots from useful instructions";
    DivisionInLoop: "division-in-loop", None,
        "spends much of a loop on division",
        "no one instruction divides, so the compiler makes a long sequence";
    SoftwareBf16: "software-bf16", None,
        "rounds to bfloat16 in software, in a loop",
        "each value takes about five instructions";
    AccidentalDouble: "accidental-double", None,
        "takes floats through double",
        "it costs two conversions, and on most processors doubles are far slower";
}

struct Row {
    name: &'static str,
    default_level: Option<Level>,
    predicate: &'static str,
    why: &'static str,
    page: &'static str,
}

/// How much a finding matters. Only an error fails a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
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
    /// The name in options, the config and every output.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The level without any setting; `None` for a rule that is off, as those on code are.
    pub fn default_level(self) -> Option<Level> {
        self.row().default_level
    }

    /// Whether it reads machine code. Such a rule is off until it is named, or
    /// [`Linter::code`](crate::lint::Linter::code) makes them all warn.
    pub fn reads_code(self) -> bool {
        self >= Self::EmptyOnTarget
    }

    /// Its page of the manual, in Markdown.
    pub fn page(self) -> &'static str {
        self.row().page
    }

    /// What it detects, in one sentence.
    pub fn summary(self) -> &'static str {
        self.page().lines().nth(2).unwrap_or_default()
    }

    /// Why a finding matters, in one clause.
    pub(crate) fn why(self) -> &'static str {
        self.row().why
    }

    pub(crate) fn predicate(self) -> &'static str {
        self.row().predicate
    }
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
