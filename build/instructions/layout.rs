//! `encodings.txt`: where each form of each encoding has its fields, on each set.

use std::collections::{BTreeMap, HashMap};

use super::bits::Bits;
use super::rows::{Folder, Result, Row, Word, number, split};
use super::sets::Sets;

pub const PLAIN: &str = "plain";

#[derive(Default)]
pub struct Layout {
    /// Equal layouts of different sets are one, with one number.
    pub id: usize,
    pub encoding: Word,
    pub form: Word,
    pub prefix: Word,
    pub when: Bits,
    pub when_values: Vec<u32>,
    pub bytes: u32,
    pub literal_bits: u32,
    pub opcode: Bits,
    pub partner: Option<Word>,
    fields: HashMap<Word, Field>,
}

pub struct Field {
    pub bits: Bits,
    /// The field holds a register's number divided by this.
    pub scale: u32,
    /// How it prints, if it is a modifier.
    pub style: Word,
}

impl Layout {
    pub fn find(&self, name: &str) -> Option<&Field> {
        self.fields.get(name)
    }

    pub fn field(&self, name: &str) -> Result<&Field> {
        let missing = || format!("{} {} has no field `{name}`", self.encoding, self.form);
        self.find(name).ok_or_else(missing)
    }

    /// The run of bits by which the decoder finds an opcode's forms: the opcode's first run, and a
    /// field just below it that tells encodings apart. The forms check any other bits of the opcode.
    pub fn window(&self) -> Bits {
        let in_first_word = self.opcode.runs().find(|run| run[0] < 32).unwrap_or_default();
        match (in_first_word, self.when.0.first()) {
            (&[low, .., high], Some(&when)) if (low.saturating_sub(4)..low).contains(&when) => {
                Bits((when..=high).collect())
            }
            _ => Bits(in_first_word.to_vec()),
        }
    }

    fn define(&mut self, setting: Word) -> Result<()> {
        match split(setting, '=')? {
            ("prefix", value) => self.prefix = value,
            ("bytes", value) => self.bytes = number(value)?,
            ("literal", value) => self.literal_bits = number(value)?,
            ("opcode", value) => self.opcode = Bits::parse(value)?,
            ("partner", value) => self.partner = Some(value),
            ("when", value) => {
                let (bits, values) = split(value, '=')?;
                self.when = Bits::parse(bits)?;
                self.when_values = values.split(',').map(number).collect::<Result<_>>()?;
            }
            (key, value) => {
                let (name, style) = key.split_once(':').unwrap_or((key, ""));
                let (bits, scale) = value.split_once('*').unwrap_or((value, "1"));
                let field = Field { bits: Bits::parse(bits)?, scale: number(scale)?, style };
                self.fields.insert(name, field);
            }
        }
        Ok(())
    }
}

/// An encoding and a form.
type Key = (Word, Word);

pub struct Layouts {
    all: Vec<Layout>,
    by_set: Vec<BTreeMap<Key, usize>>,
}

impl Layouts {
    pub fn read(folder: Folder, sets: &Sets) -> Result<Self> {
        let rows = folder.rows("encodings.txt")?;
        let mut layouts = Self { all: Vec::new(), by_set: Vec::new() };
        let mut ids = HashMap::new();
        for own_rows in rows_by_set(&rows, sets)? {
            let mut own = BTreeMap::new();
            for (&(encoding, form), indexes) in &own_rows {
                let inherited = own_rows.get(&(encoding, PLAIN)).filter(|_| form != PLAIN);
                let indexes = [inherited.map_or(&[][..], Vec::as_slice), indexes].concat();
                let next = layouts.all.len();
                let id = *ids.entry((encoding, form, indexes.clone())).or_insert(next);
                if id == next {
                    layouts.all.push(layout(id, (encoding, form), &rows, &indexes)?);
                }
                own.insert((encoding, form), id);
            }
            layouts.by_set.push(own);
        }
        Ok(layouts)
    }

    pub fn get(&self, set: usize, encoding: Word, form: Word) -> Result<&Layout> {
        let id = self.by_set[set].get(&(encoding, form));
        id.map(|&id| &self.all[id]).ok_or_else(|| format!("encodings.txt lacks {encoding} {form}"))
    }

    /// The plain form of each of the set's encodings.
    pub fn plain(&self, set: usize) -> impl Iterator<Item = &Layout> {
        let own = self.by_set[set].values().map(|&id| &self.all[id]);
        own.filter(|layout| layout.form == PLAIN && !layout.prefix.is_empty())
    }
}

/// For each set, the indexes of the rows about each encoding and form.
fn rows_by_set(rows: &[Row], sets: &Sets) -> Result<Vec<BTreeMap<Key, Vec<usize>>>> {
    let mut by_set = vec![BTreeMap::<Key, Vec<usize>>::new(); sets.0.len()];
    for (index, row) in rows.iter().enumerate() {
        row.read(|[encodings, forms, list], _| {
            for set in sets.indexes(list)? {
                for encoding in encodings.split(',') {
                    for form in forms.split(',') {
                        by_set[set].entry((encoding, form)).or_default().push(index);
                    }
                }
            }
            Ok(())
        })?;
    }
    Ok(by_set)
}

fn layout(id: usize, (encoding, form): Key, rows: &[Row], indexes: &[usize]) -> Result<Layout> {
    let mut layout = Layout { id, encoding, form, when_values: vec![0], ..Layout::default() };
    for &index in indexes {
        rows[index].read(|[_, _, _], settings| {
            settings.iter().try_for_each(|setting| layout.define(setting))
        })?;
    }
    // The second word of an SDWA or DPP instruction is where its literal would be.
    if form != PLAIN {
        layout.literal_bits = 0;
    }
    Ok(layout)
}
