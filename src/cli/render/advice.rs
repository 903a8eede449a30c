//! An occupancy for people: what each resource allows, and what to change.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;
use strum::VariantArray;

use super::fields::{Comparison, INDENT, write_sentences};
use super::{Align, Cell, Look, Table, Tone};
use crate::isa::Agprs;
use crate::occupancy::{Budget, Calculation, GridFill, Limiter, Occupancy, SizePoint};
use crate::text::{count, join, thousands};
use crate::units::{exact_bytes, percent};

/// The JSON of `occupancy`.
#[derive(Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum Calculations {
    /// For one processor, its fields stand at the top level.
    One(Box<Calculation>),
    /// For several processors.
    Several {
        /// One for each processor, in the order that they were named.
        results: Vec<Calculation>,
    },
}

/// Writes the result, the table of resources and the advice for one kernel. All lines are
/// indented, to stand under the caller's heading.
pub fn write(
    out: &mut dyn Write,
    look: Look,
    occupancy: &Occupancy,
    advice: Vec<(&str, String)>,
) -> io::Result<()> {
    let runs = occupancy.workgroups() > 0;
    let tone = if runs { Tone::Strong } else { Tone::Bad };
    writeln!(out, "{:INDENT$}{}", "", look.paint(tone, occupancy.result_text()))?;
    if runs {
        let groups = count(occupancy.workgroups(), "work-group");
        let size = count(occupancy.workgroup_size(), "work-item");
        let (unit, wave_size) = (occupancy.unit(), occupancy.wave_size());
        writeln!(out, "{:INDENT$}{groups} of {size} per {unit}, {wave_size}", "")?;
    }
    writeln!(out)?;
    resources(occupancy).write(out, look)?;
    writeln!(out)?;
    let advice = advice.into_iter().map(|(label, text)| (label, Some(text)));
    write_sentences(out, look, &Vec::from_iter(advice))
}

fn bar(waves: u32, slots: u32) -> String {
    let filled = waves.min(slots);
    "█".repeat(filled as usize) + &"░".repeat((slots - filled) as usize)
}

fn usage(occupancy: &Occupancy, resource: Limiter) -> String {
    let (vgprs, agprs) = (occupancy.vgprs(), occupancy.agprs());
    match resource {
        Limiter::Vgprs if occupancy.vector_registers() == 0 => "-".into(),
        Limiter::Vgprs if agprs == 0 => vgprs.to_string(),
        Limiter::Vgprs if occupancy.processor().agprs == Agprs::Unified => {
            let together = occupancy.without_padding().vector_registers();
            format!("{together} ({vgprs} + {})", count(agprs, "AGPR"))
        }
        Limiter::Vgprs => format!("{vgprs}, {}", count(agprs, "AGPR")),
        Limiter::Sgprs => occupancy.sgprs().map_or("-".into(), |sgprs| sgprs.to_string()),
        Limiter::Lds => exact_bytes(occupancy.lds_bytes()),
        Limiter::WaveSlots => format!("{} a group", occupancy.waves_per_workgroup()),
        Limiter::Barriers => format!("{} a group", u32::from(occupancy.waves_per_workgroup() > 1)),
    }
}

fn resources(occupancy: &Occupancy) -> Table {
    use Align::{Left, Right};
    let columns =
        [("", Left), ("uses", Left), ("groups", Right), ("waves", Right), ("", Left), ("", Left)];
    let mut table = Table::new(columns).indent(INDENT);
    let (binding, padded) = (occupancy.binding(), occupancy.padded());
    let slots = occupancy.max_waves_per_simd();
    for &resource in Limiter::VARIANTS {
        let binds = binding.contains(resource);
        let tone = match binds {
            false => Tone::Plain,
            true if occupancy.workgroups() == 0 => Tone::Bad,
            true if occupancy.waves_per_simd() == slots => Tone::Good,
            true => Tone::Warning,
        };
        let remarks = [binds.then_some("limit"), padded.contains(resource).then_some("padded")];
        let waves = occupancy.waves_allowed_by(resource);
        table.row([
            Cell::new(tone, resource.label()),
            Cell::plain(usage(occupancy, resource)),
            Cell::optional(occupancy.workgroups_allowed_by(resource)),
            Cell::optional(waves),
            match waves {
                Some(waves) => Cell::new(if binds { tone } else { Tone::Faint }, bar(waves, slots)),
                None => Cell::new(Tone::Faint, "no limit"),
            },
            Cell::new(tone, join(remarks.into_iter().flatten(), ", ")),
        ]);
    }
    table
}

/// `gfx942`, or `Instinct MI300X (gfx942)`.
pub fn title(calculation: &Calculation) -> String {
    let processor = calculation.processor;
    calculation.product.map_or(processor.into(), |product| format!("{product} ({processor})"))
}

/// Writes one calculation, with whatever was asked for beside the advice.
pub fn write_calculation(
    out: &mut dyn Write,
    look: Look,
    calculation: &Calculation,
) -> io::Result<()> {
    let occupancy = &calculation.occupancy;
    writeln!(out, "{}", look.paint(Tone::Strong, title(calculation)))?;
    write(out, look, occupancy, occupancy.advice())?;
    let grid = calculation.grid.zip(calculation.compute_units).map(|(grid, units)| {
        format!(
            "{} of up to {} on {}; the last has {} ({})",
            count(grid.rounds, "round"),
            count(grid.workgroups_per_round, "work-group"),
            count(units, "CU"),
            thousands(grid.last_round_workgroups),
            last_round(grid)
        )
    });
    write_sentences(out, look, &[("Grid", grid), ("Assumed", assumptions(calculation))])?;
    if let Some(waves) = calculation.wanted_waves {
        writeln!(out)?;
        let budget = calculation.budget.as_ref();
        let figures = budget.map(|budget| format!("at most {}", occupancy.budget_text(budget)));
        let refusal = occupancy.no_budget_text(waves).map(|why| format!("out of reach: {why}"));
        let label = format!("For {}", count(waves, "wave"));
        write_sentences(out, look, &[(&label, figures.or(refusal))])?;
        // Never wrapped, so that they can be copied.
        let code = [
            ("HIP", calculation.launch_bounds.clone()),
            ("Attribute", budget.map(|budget| occupancy.attribute_text(budget))),
        ];
        write_sentences(out, Look { width: None, ..look }, &code)?;
    }
    if let Some(points) = &calculation.sweep {
        writeln!(out)?;
        sweep(calculation, points).write(out, look)?;
    }
    Ok(())
}

fn last_round(grid: GridFill) -> String {
    percent(grid.last_round_workgroups as f64 / grid.workgroups_per_round as f64)
}

fn assumptions(calculation: &Calculation) -> Option<String> {
    let assumed = calculation.launch.assumed(calculation.occupancy.processor());
    (!assumed.is_empty()).then(|| join(assumed.iter().map(|(_, text)| text), ", "))
}

fn sweep(calculation: &Calculation, points: &[SizePoint]) -> Table {
    use Align::{Left, Right};
    let figures = ["size", "groups", "waves", "filled"].map(|heading| (heading, Right));
    let columns = figures.into_iter().chain([("", Left), ("limited by", Left), ("", Left)]);
    let mut table = Table::new(columns).indent(INDENT);
    for point in points {
        let is_best = calculation.best_size.is_some_and(|best| best.fraction == point.fraction);
        let is_current = point.workgroup_size == calculation.workgroup_size;
        let remarks = [
            is_best.then_some("best"),
            is_current.then_some("this launch"),
            (point.workgroups == 0).then_some("cannot launch"),
        ];
        let tone = if is_best { Tone::Good } else { Tone::Faint };
        table.row([
            Cell::plain(point.workgroup_size),
            Cell::plain(point.workgroups),
            Cell::plain(point.waves_per_simd),
            Cell::plain(percent(point.fraction)),
            Cell::new(tone, bar(point.waves_per_simd, calculation.max_waves_per_simd)),
            Cell::plain(point.limiters),
            Cell::new(tone, join(remarks.into_iter().flatten(), ", ")),
        ]);
    }
    table
}

/// Writes one launch on several GPUs side by side, then the next step for each.
pub fn write_comparison(
    out: &mut dyn Write,
    look: Look,
    calculations: &[Calculation],
) -> io::Result<()> {
    let pooled_sgprs =
        |s: &Calculation, budget: Budget| s.occupancy.processor().sgprs.total.and(budget.sgprs);
    let mut table = Comparison::new(calculations, |s| s.processor.into());
    table.optional_row("product", |s| s.product);
    table.row("waves per SIMD", |s| format!("{} of {}", s.waves_per_simd, s.max_waves_per_simd));
    table.row("slots filled", |s| percent(s.fraction));
    table.row("work-groups", |s| format!("{} per {}", s.workgroups, s.occupancy.unit()));
    table.row("limited by", |s| s.occupancy.cause_text());
    table.row("wave size", |s| s.wave_size.lanes());
    for &resource in Limiter::VARIANTS {
        let label = format!("waves by {}", resource.label());
        table.optional_row(&label, |s| s.occupancy.waves_allowed_by(resource));
    }
    table.optional_row("headroom: VGPRs", |s| Some(s.headroom?.vgprs));
    table.optional_row("headroom: SGPRs", |s| pooled_sgprs(s, s.headroom?));
    table.optional_row("headroom: LDS", |s| Some(exact_bytes(s.headroom?.lds_bytes)));
    table.optional_row("free dynamic LDS", |s| s.free_dynamic_lds_bytes.map(exact_bytes));
    table.optional_row("best size", |s| Some(s.best_size?.workgroup_size));
    table.optional_row("LLVM 22", |s| s.llvm_waves_per_simd);
    table.optional_row("budget: VGPRs", |s| Some(s.budget?.vgprs));
    table.optional_row("budget: SGPRs", |s| pooled_sgprs(s, s.budget?));
    table.optional_row("budget: LDS", |s| Some(exact_bytes(s.budget?.lds_bytes)));
    table.optional_row("budget: HIP", |s| s.launch_bounds.clone());
    table.optional_row("grid: rounds", |s| Some(thousands(s.grid?.rounds)));
    table.optional_row("grid: last round", |s| s.grid.map(last_round));
    let points = calculations.iter().flat_map(|s| s.sweep.iter().flatten());
    for size in BTreeSet::from_iter(points.map(|point| point.workgroup_size)) {
        table.optional_row(&format!("waves at size {size}"), |s| {
            let point = s.sweep.iter().flatten().find(|point| point.workgroup_size == size)?;
            Some(format!("{} ({})", point.waves_per_simd, percent(point.fraction)))
        });
    }
    table.write(out, look)?;

    for calculation in calculations {
        let occupancy = &calculation.occupancy;
        let refusal = calculation.wanted_waves.and_then(|waves| occupancy.no_budget_text(waves));
        writeln!(out, "\n{}", look.paint(Tone::Strong, title(calculation)))?;
        let fields = [
            ("Cannot run", calculation.launch_error.clone()),
            ("To fit", calculation.what_fits.clone()),
            ("Next step", (calculation.workgroups > 0).then(|| occupancy.next_step_advice())),
            ("No budget", refusal),
            ("Processor", occupancy.processor().caveat().map(String::from)),
            ("Assumed", assumptions(calculation)),
        ];
        write_sentences(out, look, &fields)?;
    }
    Ok(())
}
