//! The way from a word to the forms that it can be.
//!
//! The word's top 9 bits choose a `Route`, which says where the opcode is and which block of
//! `DISPATCH` it indexes. The entry there has the first candidate, and where in `CANDIDATES` the
//! list of them all starts.

use std::collections::HashMap;

use super::bits::Bits;
use super::layout::{Layout, Layouts};
use super::opcodes::{Candidate, Opcodes};
use super::output::{Output, Pool, two_bytes};
use super::sets::Sets;

const TOP_BITS: usize = 9;
/// Ends every list: the form that any word is, which is data.
const DATA: Candidate = (0, 0);

/// As `table::Route` reads it.
type Route = [u8; 8];

#[derive(Default)]
struct Tables {
    candidates: Pool<Candidate>,
    dispatch: Pool<usize>,
    route_maps: Pool<Vec<Route>>,
}

/// One set in one wave size.
#[derive(Clone, Copy)]
struct Target<'a> {
    set: usize,
    lanes: u32,
    layouts: &'a Layouts,
    opcodes: &'a Opcodes,
}

/// Returns, as source, each set's `RouteMaps` for the two wave sizes.
pub fn write(
    sets: &Sets,
    layouts: &Layouts,
    opcodes: &Opcodes,
    output: &mut Output,
) -> Vec<String> {
    let mut tables = Tables::default();
    tables.candidates.index(DATA);
    let mut sources = Vec::new();
    for (set, record) in sets.0.iter().enumerate() {
        let mut by_lanes = HashMap::new();
        for &lanes in &record.lanes {
            by_lanes.insert(lanes, tables.route_maps(Target { set, lanes, layouts, opcodes }));
        }
        let [narrow, wide] = record.lanes_for_each_size().map(|lanes| &by_lanes[&lanes]);
        sources.push(format!("[{narrow}, {wide}]"));
    }

    let candidates = &tables.candidates.items;
    let candidate = |&(opcode, form): &Candidate| {
        let ([a, b], [c, d]) = (two_bytes(opcode), two_bytes(form));
        [a, b, c, d]
    };
    let entry = |&start: &usize| {
        let ([a, b, c, d], [e, f]) = (candidate(&candidates[start]), two_bytes(start));
        [a, b, c, d, e, f]
    };
    output.bytes("CANDIDATES", &candidates.iter().map(candidate).collect::<Vec<_>>());
    output.bytes("DISPATCH", &tables.dispatch.items.iter().map(entry).collect::<Vec<_>>());
    output.bytes("ROUTES", &tables.route_maps.items.concat());
    sources
}

impl Tables {
    /// The map for an instruction, and that for the second half of a dual one.
    fn route_maps(&mut self, target: Target) -> String {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        let mut known = HashMap::new();
        for top in 0..1 << TOP_BITS {
            let mut layouts = target.layouts_starting(top);
            let ids: Vec<_> = layouts.iter().map(|layout| layout.id).collect();
            let routes = known.entry(ids).or_insert_with(|| {
                let partner = layouts.pop_if(|layout| layout.partner.is_some());
                (self.route(target, &layouts), self.route(target, partner.as_slice()))
            });
            first.push(routes.0);
            second.push(routes.1);
        }
        let (first, second) = (self.route_maps.index(first), self.route_maps.index(second));
        format!("RouteMaps {{ first: {first}, second: {second} }}")
    }

    /// `layouts` have one prefix. If there are several, they differ in a further field, or the last
    /// is made of two instructions of the first.
    fn route(&mut self, target: Target, layouts: &[&Layout]) -> Route {
        let window = layouts.first().map(|layout| layout.window()).unwrap_or_default();
        let shift = window.0.first().copied().unwrap_or(0);
        let mut lists = vec![Vec::new(); 1 << window.0.len()];
        // The longer instruction must be tried first.
        for layout in layouts.iter().rev() {
            for (number, candidates) in target.opcodes_of(layout) {
                let when = layout.when.holding(layout.when_values[0]);
                let word = layout.opcode.holding(*number).values | when.values;
                let known = layout.opcode.mask() | when.bits;
                for index in indexes_with(&window, known, word) {
                    lists[index].extend(candidates);
                }
            }
        }

        let start_of = |mut list: Vec<Candidate>| {
            list.push(DATA);
            self.candidates.start(list)
        };
        let block = self.dispatch.start(lists.into_iter().map(start_of).collect());
        let [a, b, c, d] = (block as u32).to_le_bytes();
        let [e, f] = two_bytes((1 << window.0.len()) - 1);
        [a, b, c, d, e, f, shift as u8, layouts.first().map_or(4, |layout| layout.bytes as u8)]
    }
}

/// The values of the bits of `window` that agree with `word` in the `known` bits.
fn indexes_with(window: &Bits, known: u128, word: u128) -> Vec<usize> {
    let mut indexes = vec![0];
    for (place, &position) in window.0.iter().enumerate() {
        let with_one: Vec<_> = indexes.iter().map(|index| index | 1 << place).collect();
        if known >> position & 1 == 0 {
            indexes.extend(with_one);
        } else if word >> position & 1 == 1 {
            indexes = with_one;
        }
    }
    indexes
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
