//! The way from a word to the forms that it can be.
//!
//! The word's top 9 bits choose a `Route`. That says where the opcode is, and which block of
//! `DISPATCH` it indexes. The entry there is the start of a list in `CANDIDATES`.

use super::bits::Bits;
use super::layout::{Layout, Layouts};
use super::opcodes::{Candidate, Opcodes};
use super::output::{Output, Pool, two_bytes};
use super::rows::Result;
use super::sets::Sets;

const TOP_BITS: usize = 9;
/// An opcode's second run of bits counts from this bit of the index.
const HIGH_SHIFT: usize = 8;
/// Ends every list: the form that any word is, which is data.
const DATA: Candidate = (0, 0);

#[derive(Default)]
struct Tables {
    candidates: Pool<Candidate>,
    dispatch: Pool<usize>,
    routes: Pool<String>,
    route_maps: Pool<[[u8; 2]; 1 << TOP_BITS]>,
}

/// One set in one wave size.
#[derive(Clone, Copy)]
struct Target<'a> {
    set: usize,
    lanes: u32,
    layouts: &'a Layouts,
    opcodes: &'a Opcodes,
}

/// Returns, as source, the indexes of each set's maps for the two wave sizes.
pub fn write(sets: &Sets, layouts: &Layouts, opcodes: &Opcodes, output: &mut Output) -> Result<Vec<String>> {
    let mut tables = Tables::default();
    tables.candidates.index(DATA);
    let mut indexes = Vec::new();
    for (set, record) in sets.0.iter().enumerate() {
        let [narrow, wide] = record.lanes_for_each_size().map(|lanes| Target { set, lanes, layouts, opcodes });
        let narrow_map = tables.route_map(narrow)?;
        let wide_map = if wide.lanes == narrow.lanes { narrow_map } else { tables.route_map(wide)? };
        indexes.push(format!("[{narrow_map}, {wide_map}]"));
    }

    let candidate = |&(opcode, form): &Candidate| {
        let ([a, b], [c, d]) = (two_bytes(opcode), two_bytes(form));
        [a, b, c, d]
    };
    output.bytes("CANDIDATES", &tables.candidates.items.iter().map(candidate).collect::<Vec<_>>());
    output.bytes("DISPATCH", &tables.dispatch.items.into_iter().map(two_bytes).collect::<Vec<_>>());
    output.bytes("ROUTE_MAPS", tables.route_maps.items.as_flattened());
    output.array("ROUTES", "Route", &tables.routes.items);
    Ok(indexes)
}

impl Tables {
    fn route_map(&mut self, target: Target) -> Result<usize> {
        let mut map = [[0; 2]; 1 << TOP_BITS];
        let mut previous: Option<(Vec<usize>, usize)> = None;
        for (top, entry) in map.iter_mut().enumerate() {
            let layouts = target.layouts_starting(top);
            let ids: Vec<_> = layouts.iter().map(|layout| layout.id).collect();
            let route = match previous.take() {
                Some((same, route)) if same == ids => route,
                _ => self.route(target, &layouts)?,
            };
            *entry = two_bytes(route);
            previous = Some((ids, route));
        }
        Ok(self.route_maps.index(map))
    }

    /// `layouts` have one prefix. They differ in a further field, or are the halves of a dual
    /// instruction, or one is made of two instructions of the other.
    fn route(&mut self, target: Target, layouts: &[&Layout]) -> Result<usize> {
        let (prefixed, simple): (Vec<&Layout>, Vec<_>) = layouts.iter().partition(|l| l.is_prefixed());
        match simple[..] {
            [first, second] if first.partner == Some(second.encoding) => {
                let partner = self.add_route(target, &[second], &[], None)?;
                self.add_route(target, &[first], &[], Some(partner))
            }
            _ => self.add_route(target, &simple, &prefixed, None),
        }
    }

    fn add_route(
        &mut self,
        target: Target,
        layouts: &[&Layout],
        prefixed: &[&Layout],
        partner: Option<usize>,
    ) -> Result<usize> {
        let (low, high) = layouts.first().map_or_else(Default::default, |first| {
            let mut runs = first.opcode.runs().map(|run| Bits(run.to_vec()));
            let low = runs.next().unwrap_or_default();
            (low, if layouts.len() > 1 { first.when.clone() } else { runs.next().unwrap_or_default() })
        });
        let size = (((1 << high.0.len()) - 1) << HIGH_SHIFT) + (1 << low.0.len());
        let mut lists = vec![Vec::new(); size];

        // The longer instruction comes first, under the opcode of the one that it starts with.
        for layout in prefixed {
            for (number, candidates) in target.opcodes_of(layout) {
                let first = *number as usize >> (layout.opcode.0.len() - low.0.len());
                lists[first].extend(candidates);
            }
        }
        for layout in layouts {
            for (number, candidates) in target.opcodes_of(layout) {
                let number = *number as usize;
                let upper = if layouts.len() > 1 { layout.when_values[0] as usize } else { number >> low.0.len() };
                lists[(upper << HIGH_SHIFT) + number % (1 << low.0.len())].extend(candidates);
            }
        }

        let start_of = |mut list: Vec<Candidate>| {
            list.push(DATA);
            self.candidates.start(list)
        };
        let block = self.dispatch.start(lists.into_iter().map(start_of).collect());
        Ok(self.routes.index(format!(
            "Route {{ low: {}, high: {}, block: {block}, length: {}, partner: {partner:?} }}",
            low.part()?,
            high.part()?,
            layouts.first().map_or(4, |layout| layout.bytes),
        )))
    }
}

impl<'a> Target<'a> {
    /// The layouts with the longest prefix that a word with these top bits has.
    fn layouts_starting(self, top: usize) -> Vec<&'a Layout> {
        let top = format!("{top:0TOP_BITS$b}");
        let mut layouts: Vec<_> = self.layouts.plain(self.set).collect();
        layouts.retain(|layout| top.starts_with(layout.prefix));
        let longest = layouts.iter().map(|layout| layout.prefix.len()).max();
        layouts.retain(|layout| Some(layout.prefix.len()) == longest);
        layouts
    }

    fn opcodes_of(self, layout: &Layout) -> &'a [(u32, Vec<Candidate>)] {
        let found = self.opcodes.candidates.get(&(self.set, self.lanes, layout.encoding));
        found.map_or(&[], Vec::as_slice)
    }
}
