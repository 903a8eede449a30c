//! The findings that `analyze` shows: those on code, and those on figures that bear on a launch.
//!
//! It explains and does not gate, so no level or exemption of a config applies.

use super::code_findings;
use crate::analysis::{IdiomKind, KernelAnalysis, SpilledRegisters};
use crate::lint::finding::Diagnostic;
use crate::lint::kernel_rules::KERNEL_RULES;
use crate::lint::{Config, Finding, Level, Rule};
use crate::scan::KernelRecord;
use crate::symptoms::{Examined, scratch_cost};

/// A launch that fails comes before anything that is slow.
const FAILS: u64 = 1 << 52;
/// One that fails on some machines or at some sizes comes after what a loop repeats.
const MAY_FAIL: u64 = 16;

/// All findings about one kernel, in no order. `across_targets` are about it or its namesakes.
pub(crate) fn findings_to_explain(
    record: &KernelRecord,
    analysis: &KernelAnalysis,
    across_targets: &[Finding],
) -> Vec<Finding> {
    let mut findings = code_findings(record, analysis);
    if let Some(own) = across_targets.iter().find(|it| it.address == Some(analysis.entry.address)) {
        let mut finding = own.clone();
        finding.source.clone_from(&analysis.entry.source);
        findings.push(finding);
    }

    let (config, mut examined) = (Config::default(), None);
    for rule in KERNEL_RULES.iter().filter(|rule| (rule.is_broken_by)(record, &config)) {
        let Some(cost) = cost(rule.rule, analysis) else { continue };
        let examined = examined.get_or_insert_with(|| Examined::of(record, analysis));
        let spot = examined.spot_for(rule.rule).unwrap_or(&examined.entry);
        let diagnostic = Diagnostic { cost, spot: Some(spot.clone()), ..(rule.describe)(record) };
        let level = rule.rule.default_level().unwrap_or(Level::Warning);
        findings.push(diagnostic.about_kernel((rule.rule, level), record).in_its_place());
    }
    findings
}

/// On the scale of the rules on code; `None` for what is not worth saying, or said by one of them.
fn cost(rule: Rule, analysis: &KernelAnalysis) -> Option<u64> {
    let spills = analysis.spills.iter().filter(|spill| spill.registers == SpilledRegisters::Vgpr);
    let spills = spills.map(|spill| spill.loop_depth);
    let private = analysis.idioms.iter().filter(|idiom| idiom.kind == IdiomKind::PrivateAccess);
    // What a callee touches once is the registers that it saves for its caller.
    let private =
        private.filter(|it| it.loop_depth > 0 || it.site.function == analysis.entry.function);
    let private = private.map(|idiom| idiom.loop_depth);
    match rule {
        Rule::CannotLaunch => Some(FAILS),
        Rule::Hostcall | Rule::DynamicStack | Rule::BoundDoesNotFit => Some(MAY_FAIL),
        Rule::VgprSpill | Rule::Scratch if analysis.unoptimized => None,
        Rule::VgprSpill if spills.clone().any(|depth| depth > 0) => None,
        Rule::VgprSpill => Some(scratch_cost(spills).max(1)),
        Rule::Scratch => Some(scratch_cost(private)).filter(|&cost| cost > 0),
        _ => None,
    }
}
