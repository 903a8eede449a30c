//! What changed in a kernel's machine code, where both builds' code was read.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::{Change, Entry, Snapshot};
use crate::grouping::grouped;
use crate::rule::Rule;
use crate::symptoms::{CodeSummary, examine};
use crate::text::Tone;
use crate::{Request, parallel};

/// Unless all code is read, it is read for this many of the worst changes.
const EXPLAINED: usize = 100;

/// One way in which a kernel's code differs between two builds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CodeChange {
    /// `spills-in-loops`, `matrix-instructions`, `load-bytes`, `empty`, or a rule on code.
    pub what: &'static str,
    /// The old count, or for loads the bytes of a lane.
    pub before: u32,
    /// The new one.
    pub after: u32,
    /// The same for people.
    pub message: String,
    #[serde(skip)]
    pub(crate) tone: Tone,
}

const SPILLS: &str = "spills-in-loops";

impl CodeChange {
    /// Whether it is more spills in loops. The rest explains, and fails nothing.
    pub fn is_regression(&self) -> bool {
        self.what == SPILLS && self.after > self.before
    }

    /// `None` unless the code of both was read.
    pub(super) fn between(old: &Entry, new: &Entry) -> Option<Vec<Self>> {
        let (old, new) = old.code.as_deref().zip(new.code.as_deref())?;
        Some(if old == new { Vec::new() } else { Self::of_summaries(old, new) })
    }

    fn of_summaries(old: &CodeSummary, new: &CodeSummary) -> Vec<Self> {
        let mut changes = Vec::new();
        let mut add = |what, before, after, tone, message| {
            changes.extend((before != after).then_some(Self { what, before, after, message, tone }))
        };
        let tone = |is_worse, bad| if is_worse { bad } else { Tone::Good };

        let (before, after) = (old.loop_spills, new.loop_spills);
        let label = match (before, after) {
            (0, _) => "spills entered a loop:",
            (_, 0) => "spills left the loops:",
            _ => "spills in loops",
        };
        let message = format!("{label} {before} -> {after} scratch accesses");
        add(SPILLS, before, after, tone(after > before, Tone::Bad), message);

        let message = if new.is_empty { "now writes no memory" } else { "now writes memory" };
        let is_empty = tone(new.is_empty, Tone::Warning);
        add("empty", old.is_empty.into(), new.is_empty.into(), is_empty, message.into());

        let (before, after) = (old.matrix, new.matrix);
        let (label, matrix) = match (before, after) {
            (_, 0) => ("matrix instructions went away:", Tone::Warning),
            (0, _) => ("matrix instructions", Tone::Good),
            // Unrolling alone changes their number.
            _ => ("matrix instructions", Tone::Plain),
        };
        add("matrix-instructions", before, after, matrix, format!("{label} {before} -> {after}"));

        if let (before @ 1.., after @ 1..) = (old.load_bytes, new.load_bytes) {
            let label = if after < before { "narrower" } else { "wider" };
            let message = format!("{label} loads: {before} -> {after} bytes a lane");
            add("load-bytes", before, after, tone(after < before, Tone::Warning), message);
        }
        for rule in BTreeSet::from_iter(old.counts.iter().chain(&new.counts).map(|it| it.0)) {
            let (before, after) = (old.count(rule), new.count(rule));
            let message = match (before, after) {
                _ if rule == Rule::SpillInLoop && old.loop_spills != new.loop_spills => continue,
                (0, _) => format!("new {rule}"),
                (_, 0) => format!("no more {rule}"),
                _ => format!("{rule} {before} -> {after}"),
            };
            add(rule.name(), before, after, tone(after > before, Tone::Warning), message);
        }
        changes
    }
}

/// Reads the code of the first kernels that both builds have and that differ, to say how. It
/// changes no verdict, so code that cannot be had only leaves a change unexplained.
pub(super) fn explain(changes: &mut [Change], builds: [&Snapshot; 2], request: &Request) {
    let paired = changes.iter_mut().filter(|change| change.old.is_some() && change.new.is_some());
    let mut paired = Vec::from_iter(paired.take(EXPLAINED));
    let mut unread = Vec::new();
    for change in &mut paired {
        let objects = [(builds[0], change.before()), (builds[1], change.after())]
            .map(|(build, entry)| entry.map(|it| (it.code.is_some(), build.object_of(it))));
        if objects.iter().flatten().all(|(is_read, object)| *is_read || object.is_some()) {
            let sides = [&mut change.old, &mut change.new].into_iter().flatten();
            for (side, (_, object)) in sides.zip(objects.into_iter().flatten()) {
                unread.extend(object.map(|object| (object, &mut *side.entry)));
            }
        }
    }
    let by_object = grouped(unread, |(object, _)| std::ptr::from_ref(*object));
    let examined = parallel::map(&by_object, request.reading.threads(), 1, |entries| {
        let kernels = entries.iter().map(|(_, entry)| entry.kernel.clone()).collect();
        examine(&entries[0].0.with_kernels(kernels), request, &|_, _| false).kernels
    });
    for ((_, entry), code) in by_object.into_iter().flatten().zip(examined.into_iter().flatten()) {
        entry.code = code.map(|code| Arc::new(code.summary));
    }
    for change in paired {
        change.code =
            change.before().zip(change.after()).and_then(|it| CodeChange::between(it.0, it.1));
    }
}
