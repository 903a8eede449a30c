//! Verdicts for people: the answer for all the inputs first, and then each cause once.

use std::io::{self, Write};

use super::sentences::{Sentences, libraries_text};
use crate::cli::render::fields::TEXT_COLUMN;
use crate::cli::render::{Look, Tone};
use crate::code_object::demangle;
use crate::compat::{Cause, CompatReport, Match, OverallVerdict, OversizedKernel, Reason, Verdict};
use crate::grouping::{IndexMap, grouped};
use crate::scan::{Gap, Place, Summary};
use crate::text::{count, first_few, join, listed, printable, ranges, thousands};

/// A name that would be cut to less gets a line of its own.
const LEAST_NAME_WIDTH: usize = 32;

/// Writes the verdict on each kind of device. Devices of one kind share theirs.
pub fn write_verdicts(out: &mut dyn Write, look: Look, report: &CompatReport) -> io::Result<()> {
    let Some(first) = report.results.first() else { return Ok(()) };
    let kinds = grouped(report.overall.iter().enumerate(), |(_, overall)| {
        (overall.device, overall.product, overall.gfx_override.as_ref().map(ToString::to_string))
    });
    let devices: Vec<_> = kinds.iter().map(|alike| OnDevice::new(report, alike)).collect();
    let inputs = &report.summary.inputs;
    let is_one_file = report.results.len() == report.overall.len()
        && first.place.member.is_none()
        && inputs.contains(&first.place.file);
    if is_one_file && inputs.len() == 1 {
        writeln!(out, "{}", look.paint(Tone::Strong, look.fit(&printable(&inputs[0]), 0)))?;
    } else {
        write_headline(out, look, &first_few(inputs, "path"), &devices)?;
    }
    for device in &devices {
        device.write(out, look, !is_one_file || inputs.len() > 1)?;
    }
    let mut sentences = Sentences::new(look);
    sentences.add_all("needs", libraries_text(&report.libraries));
    sentences.add_all("warning", report.warnings.clone());
    sentences.write(out)
}

/// `torch.whl: loads on gfx1100; does not load on gfx1102`.
fn write_headline(
    out: &mut dyn Write,
    look: Look,
    name: &str,
    devices: &[OnDevice<'_>],
) -> io::Result<()> {
    let mut parts = Vec::new();
    for alike in grouped(devices, |device| device.outcome().1) {
        let (tone, words, _) = alike[0].outcome();
        let chips: IndexMap<_, ()> = alike.iter().map(|device| (device.chip(), ())).collect();
        let chips = match chips.len() {
            ..=3 => listed(chips.keys(), "and"),
            many => count(many, "kind") + " of GPU",
        };
        parts.push((tone, format!("{words} on {chips}")));
    }
    let used: usize = parts.iter().map(|(_, text)| text.len() + 2).sum();
    let name = printable(name);
    let room = look.width.map_or(usize::MAX, |width| width.saturating_sub(used));
    let fits = room >= name.chars().count().min(LEAST_NAME_WIDTH);
    let name = look.fit(&name, if fits { used } else { 1 });
    let parts = parts.iter().map(|(tone, text)| look.paint(*tone, text));
    match fits {
        true => writeln!(out, "{}: {}", look.paint(Tone::Strong, name), join(parts, "; ")),
        false => writeln!(out, "{}:\n{}", look.paint(Tone::Strong, name), join(parts, "\n")),
    }
}

/// All that is said of one kind of device.
struct OnDevice<'a> {
    report: &'a CompatReport,
    overall: &'a OverallVerdict,
    hip_indexes: Vec<usize>,
    /// One for each binary.
    verdicts: Vec<&'a Verdict>,
}

impl<'a> OnDevice<'a> {
    fn new(report: &'a CompatReport, alike: &[(usize, &'a OverallVerdict)]) -> Self {
        let (index, overall) = alike[0];
        Self {
            report,
            overall,
            hip_indexes: alike.iter().filter_map(|(_, overall)| overall.hip_index).collect(),
            verdicts: report.results.iter().skip(index).step_by(report.overall.len()).collect(),
        }
    }

    fn chip(&self) -> &'static str {
        self.overall.device.map_or("an unknown processor", |target| target.processor.name)
    }

    /// `devices 0-3,6, gfx1032 (Radeon RX 6600)`.
    fn label(&self) -> String {
        let indexes = ranges(self.hip_indexes.iter().copied());
        let mut label = match self.hip_indexes.len() {
            0 => String::new(),
            1 => format!("device {indexes}, "),
            _ => format!("devices {indexes}, "),
        };
        label += &self.overall.device.map_or(self.chip().into(), |target| target.to_string());
        label.extend(self.overall.product.map(|product| format!(" ({product})")));
        label
    }

    /// The tone, and the outcome in a few words and in full.
    fn outcome(&self) -> (Tone, &'static str, String) {
        let any = |test: fn(&Verdict) -> bool| self.verdicts.iter().any(|verdict| test(verdict));
        let plain = |tone, words: &'static str| (tone, words, words.to_owned());
        let failing = self.verdicts.iter().filter(|verdict| !verdict.loads).count();
        let (limited, unfit): (Vec<_>, Vec<_>) =
            self.overall.unfit.iter().partition(|kernel| kernel.size_is_guessed);
        if failing > 0 && self.verdicts.len() > 1 {
            let verb = if failing == 1 { "does" } else { "do" };
            let share =
                format!("{} of {}", thousands(failing as u64), count(self.verdicts.len(), "part"));
            (Tone::Bad, "does not load", format!("{share} {verb} not load"))
        } else if failing > 0 {
            plain(Tone::Bad, "does not load")
        } else if any(|verdict| verdict.reasons.iter().any(is_certain)) {
            plain(Tone::Bad, "loads the wrong code")
        } else if any(|verdict| !verdict.reasons.is_empty()) {
            plain(Tone::Bad, "loads but may not run")
        } else if !unfit.is_empty() {
            let kernels = count(unfit.len(), "kernel");
            (Tone::Bad, "loads but does not fit", format!("loads, but {kernels} cannot launch"))
        } else if any(|verdict| !verdict.complete) || has_unread_parts(&self.report.summary) {
            plain(Tone::Warning, "what could be read loads")
        } else if any(|verdict| !verdict.unverified.is_empty()) {
            plain(Tone::Warning, "may load (unverified)")
        } else if any(|verdict| !verdict.warnings.is_empty()) {
            plain(Tone::Warning, "loads in part")
        } else if !limited.is_empty() {
            let kernels = count(limited.len(), "kernel");
            (Tone::Warning, "loads with limits", format!("loads, with a size limit for {kernels}"))
        } else {
            plain(Tone::Good, "loads")
        }
    }

    fn write(&self, out: &mut dyn Write, look: Look, names_files: bool) -> io::Result<()> {
        let (label, (tone, _, outcome)) = (self.label(), self.outcome());
        let fits = look.width.is_none_or(|width| label.len() + outcome.len() + 4 <= width);
        let gap = if fits { " " } else { "\n    " };
        writeln!(out, "  {label}:{gap}{}", look.paint(tone, outcome))?;

        let mut sentences = Sentences::new(look);
        if self.overall.loads {
            self.add_picks(&mut sentences);
        }
        self.add_reasons(&mut sentences, names_files);
        self.add_remarks(&mut sentences, "  note", |one| &one.unverified, false);
        self.add_remarks(&mut sentences, "  warning", |one| &one.warnings, names_files);
        self.add_remarks(&mut sentences, "  note", |one| &one.notes, false);
        if self.overall.loads {
            sentences.add("  runs with", self.releases_text());
        }
        self.add_fit(&mut sentences, look);
        sentences.write(out)
    }

    fn releases_text(&self) -> String {
        match self.overall.releases.possible {
            Some(_) => self.overall.releases.to_string(),
            None => "no one release: its parts need different ones".into(),
        }
    }

    fn add_picks(&self, sentences: &mut Sentences) {
        let picked = self.verdicts.iter().flat_map(|verdict| &verdict.picked);
        for alike in grouped(picked, |picked| &picked.target) {
            let how = match alike[0].how {
                Match::Exact => "exact",
                Match::Generic => "generic",
                Match::Spirv => "SPIR-V, compiled at load",
            };
            let objects = alike.iter().map(|picked| picked.code_objects).sum::<usize>();
            let mut text =
                format!("{} ({how}), {}", alike[0].target, count(objects, "code object"));
            if alike.len() > 1 {
                text += &format!(" in {}", count(alike.len(), "part"));
            }
            sentences.add("  picks", text);
        }
    }

    /// Each cause once, with the files that have it, and then each fix once.
    fn add_reasons(&self, sentences: &mut Sentences, names_files: bool) {
        let with_place = |verdict: &&'a Verdict| {
            let place = &verdict.place;
            verdict.reasons.iter().map(move |reason| (reason, place))
        };
        let reasons: Vec<_> = self.verdicts.iter().flat_map(with_place).collect();
        let mut causes = grouped(reasons.iter(), |(reason, _)| &reason.message);
        let hidden = sentences.cut(&mut causes);
        for alike in &causes {
            sentences.add("  cause", &alike[0].0.message);
            if names_files {
                sentences
                    .add_list("  in", alike.iter().map(|(_, place)| self.name_of(place)).collect());
            }
        }
        sentences.add_all("  cause", hidden);
        // A bare code object or bundle comes from one's own build.
        let is_shipped = |verdict: &&Verdict| verdict.is_package || !verdict.libraries.is_empty();
        if names_files || self.verdicts.iter().any(is_shipped) {
            sentences.add_all("  next step", self.overall.next_step.clone());
        }
        if let Some(value) = &self.overall.suggested_override {
            let text = format!(
                "HSA_OVERRIDE_GFX_VERSION={value} makes it load, and the chip has all its instructions; this is unsupported, and applies to every GPU and library of the process"
            );
            sentences.add("  way round", text);
        }
        for alike in grouped(reasons.iter(), |(reason, _)| &reason.fix) {
            sentences.add("  fix", &alike[0].0.fix);
        }
    }

    fn add_remarks(
        &self,
        sentences: &mut Sentences,
        label: &'static str,
        remarks: fn(&Verdict) -> &Vec<String>,
        names_files: bool,
    ) {
        let mut places: IndexMap<&String, Vec<String>> = IndexMap::default();
        for verdict in &self.verdicts {
            for remark in remarks(verdict) {
                places.entry(remark).or_default().push(self.name_of(&verdict.place));
            }
        }
        let mut places = Vec::from_iter(places);
        let hidden = sentences.cut(&mut places);
        for (remark, names) in places {
            sentences.add(label, remark);
            if names_files {
                sentences.add_list("  in", names);
            }
        }
        sentences.add_all(label, hidden);
    }

    fn add_fit(&self, sentences: &mut Sentences, look: Look) {
        let Some(checked @ 1..) = self.overall.kernels_checked else { return };
        let (limited, unfit): (Vec<_>, Vec<_>) =
            self.overall.unfit.iter().partition(|kernel| kernel.size_is_guessed);
        let mut found = Vec::new();
        if !unfit.is_empty() {
            found.push(format!("{} would load but not fit", thousands(unfit.len() as u64)));
        }
        if !limited.is_empty() {
            let limited = thousands(limited.len() as u64);
            found.push(format!("a size limit for {limited} whose launch is not known"));
        }
        let found = if found.is_empty() { "all fit".into() } else { found.join("; ") };
        let (kernels, chip) = (count(checked, "kernel"), self.chip());
        sentences.add(
            "  checked",
            format!("{kernels} against the registers and LDS of {chip}: {found}"),
        );
        for (label, mut kernels) in [("  unfit", unfit), ("  limit", limited)] {
            let hidden = sentences.cut(&mut kernels);
            sentences.add_all(label, kernels.into_iter().map(|kernel| describe(kernel, look)));
            sentences.add_all(label, hidden);
        }
    }

    /// A binary's path below the input, if there is only one.
    fn name_of(&self, place: &Place) -> String {
        let whole = place.to_string();
        let [input] = &self.report.summary.inputs[..] else { return whole };
        match whole
            .strip_prefix(&**input)
            .map(|rest| rest.trim_start_matches(['/', '\\', ' ', '>']))
        {
            Some("") => "its loose code objects".into(),
            Some(rest) => rest.into(),
            None => whole,
        }
    }
}

fn is_certain(reason: &Reason) -> bool {
    reason.cause != Cause::UncheckedInstructions
}

fn has_unread_parts(summary: &Summary) -> bool {
    !summary.problems.is_empty() || summary.gaps().iter().any(Gap::is_unread)
}

fn describe(kernel: &OversizedKernel, look: Look) -> String {
    // A limit is short, so it can share the name's line.
    let beside = TEXT_COLUMN + if kernel.size_is_guessed { kernel.message.len() + 2 } else { 1 };
    let room =
        look.width.map_or(usize::MAX, |width| width.saturating_sub(beside).max(LEAST_NAME_WIDTH));
    let largest = kernel.largest_workgroup_size.filter(|_| !kernel.size_is_guessed);
    let largest = largest.map(|size| format!("; at most {size} fit")).unwrap_or_default();
    format!("{}: {}{largest}", demangle(&kernel.name).shortened(room), kernel.message)
}
