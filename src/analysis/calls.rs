//! Counting a kernel's callees towards it.

use foldhash::{HashMap, HashSet};

use super::survey::Survey;
use super::{Callee, Effect, Idiom, IdiomKind, KernelAnalysis, Loop, Spill, Unknown};

/// Where a function is called: the kernel's loops around its deepest call.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u32,
    loop_index: Option<usize>,
}

/// Puts together the survey of a kernel and those of all that it may call, by function.
pub(super) fn combine(kernel: &Survey, callees: &HashMap<usize, &Survey>) -> KernelAnalysis {
    let mut analysis = KernelAnalysis {
        instructions: kernel.instructions,
        mix: Default::default(),
        matrix_input: None,
        entry: kernel.entry.clone(),
        callees: Vec::new(),
        loops: Vec::new(),
        spills: Vec::new(),
        idioms: Vec::new(),
        effect: None,
        unoptimized: false,
        peak_vgprs: None,
        pressure: None,
        unknowns: Vec::new(),
    };
    let order = callers_first(kernel, callees);
    // Under `None` is the deepest call through a pointer.
    let mut calls = HashMap::<Option<usize>, Nesting>::default();
    for (position, &survey) in order.iter().enumerate() {
        let call = calls.get(&Some(survey.entry.function_index)).or(calls.get(&None));
        let outer = call.copied().unwrap_or_default();
        let first_loop = analysis.loops.len();
        let nesting = |own: Option<usize>| Nesting {
            depth: outer.depth + survey.depth_of(own),
            loop_index: own.map(|index| first_loop + index).or(outer.loop_index),
        };
        add(&mut analysis, survey, nesting);
        if position > 0 {
            let (site, instructions) = (survey.entry.clone(), survey.instructions);
            analysis.callees.push(Callee { site, instructions, loop_depth: outer.depth });
        }
        for call in &survey.calls {
            let (deepest, this) = (calls.entry(call.callee).or_default(), nesting(call.loop_index));
            if this.depth > deepest.depth {
                *deepest = this;
            }
        }
    }

    let any = |test: fn(&Survey) -> bool| order.iter().any(|survey| test(survey));
    let has_hidden_code = calls.contains_key(&None);
    let has_invalid_words = any(|it| it.has_invalid_words);
    analysis.unknowns.extend(has_hidden_code.then_some(Unknown::HiddenCode));
    analysis.unknowns.extend(has_invalid_words.then_some(Unknown::InvalidWords));
    analysis
        .unknowns
        .extend(any(|it| it.has_unconfirmed_spills).then_some(Unknown::UnconfirmedSpills));
    analysis.effect = if any(|it| it.stores) {
        Some(Effect::Stores)
    } else if has_hidden_code || has_invalid_words {
        None
    } else if any(|it| it.traps) {
        Some(Effect::Trap)
    } else {
        Some(Effect::None)
    };
    analysis
}

fn add(analysis: &mut KernelAnalysis, survey: &Survey, nesting: impl Fn(Option<usize>) -> Nesting) {
    analysis.mix += survey.mix;
    analysis.matrix_input = analysis.matrix_input.or(survey.matrix_input);
    for own in &survey.loops {
        let outer = nesting(own.parent);
        analysis.loops.push(Loop {
            depth: outer.depth + 1,
            parent: outer.loop_index,
            ..own.clone()
        });
    }
    for own in &survey.spills {
        let Nesting { depth, loop_index } = nesting(own.loop_index);
        analysis.spills.push(Spill { loop_depth: depth, loop_index, ..own.clone() });
    }
    for own in &survey.idioms {
        let Nesting { depth, loop_index } = nesting(own.loop_index);
        if depth > 0 || own.kind != IdiomKind::AgprMove {
            analysis.idioms.push(Idiom { loop_depth: depth, loop_index, ..own.clone() });
        }
    }
}

/// The kernel, and each function after all that call it, recursion aside. Those that only a pointer
/// leads to come last.
fn callers_first<'a>(kernel: &'a Survey, callees: &HashMap<usize, &'a Survey>) -> Vec<&'a Survey> {
    let mut roots: Vec<_> = callees.values().copied().collect();
    roots.sort_by_key(|survey| survey.entry.function_index);
    let (mut order, mut seen) = (Vec::new(), HashSet::default());
    for root in std::iter::once(kernel).chain(roots) {
        if !seen.insert(root.entry.function_index) {
            continue;
        }
        let (start, mut path) = (order.len(), vec![(root, root.calls.iter())]);
        while let Some((caller, calls)) = path.last_mut() {
            let unseen = calls.filter_map(|call| call.callee).find(|&index| seen.insert(index));
            match unseen.and_then(|index| callees.get(&index)) {
                Some(callee) => path.push((callee, callee.calls.iter())),
                None => {
                    order.push(*caller);
                    path.pop();
                }
            }
        }
        order[start..].reverse();
    }
    order
}
