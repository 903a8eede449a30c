//! The `key number` files of the topology.

use std::collections::HashMap;

/// The lines of one `properties` file.
///
/// Keys come and go between kernels, so a value is judged only when it is asked for.
#[derive(Clone, Debug)]
pub struct Properties(HashMap<String, Option<u64>>);

/// A key whose value is no decimal number, or too large for what it counts.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the value of {0} is not a decimal number in its range")]
pub struct InvalidProperty(String);

impl Properties {
    /// Reads the bytes of a file.
    pub fn parse(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let pairs = text.trim_start_matches('\u{feff}').lines().map(str::trim).map(|line| {
            let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            (key.to_owned(), value.trim_start().parse().ok())
        });
        Self(pairs.collect())
    }

    /// The value of `key`, or `None` if the file lacks it.
    pub fn get<T: TryFrom<u64>>(&self, key: &str) -> Result<Option<T>, InvalidProperty> {
        let convert = |value: &Option<u64>| {
            value.and_then(|value| value.try_into().ok()).ok_or_else(|| InvalidProperty(key.into()))
        };
        self.0.get(key).map(convert).transpose()
    }

    /// Like [`Self::get`], for keys where the driver writes 0 when it does not know.
    pub(super) fn nonzero<T: TryFrom<u64>>(&self, key: &str) -> Result<Option<T>, InvalidProperty> {
        if self.get::<u64>(key)? == Some(0) { Ok(None) } else { self.get(key) }
    }
}
