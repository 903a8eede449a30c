//! Turns a form's modifiers into `ModifierRecord`s.

use super::bits::Bits;
use super::layout::Layout;
use super::output::{Output, Pool, record};
use super::rows::{Result, Word, number, variant};
use super::shape::{Form, name_of};

/// A buffer's format is left out when it is this one.
const DEFAULT_FORMAT: u32 = 1;
/// A list's element that is always 0 is given a bit that no list has.
const NO_ELEMENT: u32 = 7;

/// What a form's record needs to know of its modifiers.
pub struct Compiled {
    pub span: String,
    /// Unless `always_print` holds, none prints while these bits are zero.
    pub bits: u128,
    pub always_print: bool,
}

#[derive(Default)]
pub struct Modifiers {
    distinct: Pool<String>,
    lists: Pool<String>,
}

struct Modifier {
    bits: Bits,
    style: String,
    /// The bits of the field's value that count.
    value_mask: u32,
    /// The value at which it is left out.
    hidden_at: Option<u32>,
}

impl Modifiers {
    pub fn compile(
        &mut self,
        form: &Form,
        layout: &Layout,
        output: &mut Output,
    ) -> Result<Compiled> {
        let (mut list, mut bits, mut always_print) = (Vec::new(), 0, false);
        for entry in &form.modifiers {
            let name = name_of(entry);
            let field = layout.field(name)?;
            let modifier = Modifier::new(entry, &field.bits, field.style)?;
            if field.style != "part" {
                bits |= modifier.bits.mask();
                always_print |= modifier.hidden_at != Some(0);
            }
            let source = record(
                "ModifierRecord",
                &[
                    ("name", &format!("Modifier::{}", variant(name))),
                    ("field", &modifier.bits.field(field.style.starts_with("signed"))?),
                    ("value_mask", &modifier.value_mask.cast_signed()),
                    ("style", &format!("Style::{}", modifier.style)),
                    ("hidden_at", &format!("{:?}", modifier.hidden_at)),
                    ("label", &output.name(&label(name, field.style))),
                ],
            );
            list.push(format!("MODIFIER_{}", self.distinct.index(source)));
        }
        Ok(Compiled { span: self.lists.span(list), bits, always_print })
    }

    pub fn write(&self, output: &mut Output) {
        for (index, source) in self.distinct.items.iter().enumerate() {
            output.item(&format!("const MODIFIER_{index}: ModifierRecord = {source};"));
        }
        output.array("MODIFIERS", "ModifierRecord", &self.lists.items);
    }
}

/// What prints before the value.
fn label(name: Word, style: Word) -> String {
    match style {
        "flag" => name.into(),
        "bare-name" | "dpp" => String::new(),
        "part" => format!("{name}("),
        "swizzle" => "offset:".into(),
        _ => format!("{name}:"),
    }
}

impl Modifier {
    /// `entry` is as in `shapes.tsv`: a name, perhaps some of the field's bits, perhaps a kind.
    fn new(entry: Word, field: &Bits, style: Word) -> Result<Self> {
        let name = name_of(entry);
        let elements = entry.split(['[', ']']).nth(1).map(|list| list.split(','));
        let elements = elements.into_iter().flatten();
        let elements =
            elements.map(|index| if index == "-" { Ok(NO_ELEMENT) } else { number(index) });
        let elements: Vec<u32> = elements.collect::<Result<_>>()?;
        let kind = entry.split_once(':').map_or("", |(_, kind)| kind);

        let (style, mut hidden_at) = match style.strip_suffix("-always") {
            Some(style) => (style, None),
            None => (style, Some(0)),
        };
        let (mut bits, mut value_mask) = (field.clone(), u32::MAX);
        let style = match style {
            "decimal" if !elements.is_empty() => {
                bits = Bits(elements.iter().map(|&index| field.0[index as usize]).collect());
                "Decimal".into()
            }
            "decimal" | "signed" => "Decimal".into(),
            "hex" | "signed-hex" => "Hex".into(),
            "name" | "bare-name" => format!("Name(NameTable::{})", variant(name)),
            "hint" => format!("Hint(NameTable::Th{})", variant(kind)),
            "list" => {
                let used = elements.iter().filter(|&&index| index != NO_ELEMENT);
                value_mask = used.map(|index| 1 << index).sum();
                if kind == "ones" {
                    hidden_at = (!elements.contains(&NO_ELEMENT)).then_some(value_mask);
                }
                let padded: [_; 4] = std::array::from_fn(|place| elements.get(place).unwrap_or(&0));
                format!("List {{ bits: {padded:?}, len: {} }}", elements.len())
            }
            "format" | "split-format" => {
                hidden_at = Some(DEFAULT_FORMAT);
                variant(style)
            }
            "flag" | "truth-table" | "dpp" | "lanes" | "swizzle" | "part" => {
                hidden_at = hidden_at.filter(|_| !matches!(style, "dpp" | "lanes"));
                variant(style)
            }
            _ => return Err(format!("`{style}` is no style for the modifier {name}")),
        };
        Ok(Self { bits, style, value_mask, hidden_at })
    }
}
