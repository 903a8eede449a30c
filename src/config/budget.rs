//! A `[[budget]]` entry, whose keys come from the table of figures.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::values::{Bytes, TargetList, Texts};
use crate::kernels::{Figure, Unit};
use crate::text::join;

#[derive(Default)]
pub(crate) struct Budget {
    pub kernel: Option<Texts>,
    pub target: Option<TargetList>,
    pub limits: Vec<(Figure, u32)>,
}

fn limit_keys() -> impl Iterator<Item = (&'static str, Figure)> {
    Figure::ranked().filter_map(|figure| Some((figure.row().budget_key?, figure)))
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
enum Key {
    Kernel,
    Target,
    Limit(Figure),
}

impl TryFrom<String> for Key {
    type Error = String;

    fn try_from(key: String) -> Result<Self, String> {
        match (&*key, limit_keys().find(|(known, _)| *known == key)) {
            ("kernel", _) => Ok(Self::Kernel),
            ("target", _) => Ok(Self::Target),
            (_, Some((_, figure))) => Ok(Self::Limit(figure)),
            (_, None) => Err(format!(
                "unknown field `{key}`, expected one of `kernel`, `target`, `{}`",
                join(limit_keys().map(|(known, _)| known), "`, `")
            )),
        }
    }
}

impl<'de> Deserialize<'de> for Budget {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Budget {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table of limits")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key()? {
            match key {
                Key::Kernel => self.kernel = Some(map.next_value()?),
                Key::Target => self.target = Some(map.next_value()?),
                Key::Limit(figure) if figure.row().unit == Unit::Bytes => {
                    self.limits.push((figure, map.next_value::<Bytes>()?.0))
                }
                Key::Limit(figure) => self.limits.push((figure, map.next_value()?)),
            }
        }
        Ok(self)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Budget {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Budget".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut properties = serde_json::Map::new();
        let mut add = |key: &str, mut schema: schemars::Schema, about: String| {
            schema.insert("description".into(), about.into());
            properties.insert(key.into(), schema.into());
        };
        let patterns = "Patterns over demangled names; every kernel if left out.";
        add("kernel", generator.subschema_for::<Texts>(), patterns.into());
        add("target", generator.subschema_for::<TargetList>(), "Every target if left out.".into());
        for (key, figure) in limit_keys() {
            let schema = match figure.row().unit {
                Unit::Bytes => generator.subschema_for::<Bytes>(),
                _ => generator.subschema_for::<u32>(),
            };
            add(key, schema, format!("The limit for a kernel's {}.", figure.label()));
        }
        schemars::json_schema!({
            "type": "object", "properties": properties, "additionalProperties": false
        })
    }
}
