//! Values of the config, in each of the forms that people write them.

use serde::Deserialize;

use crate::isa::{InvalidRocmVersion, RocmVersion};
use crate::rule::{Level, Rule, UnknownRule};
use crate::units::{InvalidSize, parse_bytes, parse_dimensions};

/// One string, or a list of them.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub(crate) enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Texts {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

/// A whole number, or text such as "32k" or "16x16".
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a whole number that is not negative, or a string")]
enum Amount {
    Number(u32),
    Text(String),
}

impl Amount {
    fn text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}

/// Defines a value that is checked as it is read, so that an error points at its line.
macro_rules! checked {
    ($(#[$doc:meta])* $name:ident($inner:ty) from $written:literal $from:ty, $error:ty, $parse:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(try_from = $written)]
        pub(crate) struct $name(
            #[cfg_attr(feature = "schema", schemars(with = $written))] pub $inner,
        );

        impl TryFrom<$from> for $name {
            type Error = $error;

            fn try_from(value: $from) -> Result<Self, $error> {
                let parse: fn($from) -> Result<$inner, $error> = $parse;
                parse(value).map(Self)
            }
        }
    };
}

checked! {
    /// Bytes, such as 4096 or "32k".
    Bytes(u32) from "Amount" Amount, InvalidSize, |amount| parse_bytes(&amount.text())
}

checked! {
    /// Work-items, such as 256 or "16x16".
    Extent(u32) from "Amount" Amount, InvalidSize, |amount| parse_dimensions(&amount.text())
}

checked! {
    /// A ROCm release, such as "6.4".
    Release(RocmVersion) from "String" String, InvalidRocmVersion, |text| text.parse()
}

checked! {
    /// Targets, products or target families.
    TargetList(Vec<String>) from "Texts" Texts, crate::isa::NameError, |texts| {
        texts.as_slice().iter().map(|list| crate::gpus(list).map(|_| list.clone())).collect()
    }
}

checked! {
    /// Names of rules.
    Rules(Vec<Rule>) from "Texts" Texts, UnknownRule, |texts| {
        texts.as_slice().iter().map(|name| name.parse()).collect()
    }
}

checked! {
    /// "deny", "warn" or "allow".
    Setting(Option<Level>) from "String" String, String, |text| {
        match text.trim().to_lowercase().as_str() {
            "deny" | "error" => Ok(Some(Level::Error)),
            "warn" | "warning" => Ok(Some(Level::Warning)),
            "allow" | "off" => Ok(None),
            _ => Err(format!("{text:?} is no level; write \"deny\", \"warn\" or \"allow\"")),
        }
    }
}
