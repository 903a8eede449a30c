//! The questions of `tests/data/analysis-cases.csv`, and what an analysis answers to each.

use isa_info::analysis::{Analyzer, IdiomKind, KernelAnalysis, Spill, SpilledRegisters};
use isa_info::code::Program;
use isa_info::scan::{Input, KernelRecord};

/// One row, for one of its targets.
#[derive(Clone, Debug, serde::Deserialize)]
pub struct Case {
    pub file: String,
    pub kernel: String,
    #[serde(rename = "targets")]
    pub target: String,
    pub flags: String,
    pub question: String,
    pub expected: String,
}

pub fn cases() -> Vec<Case> {
    let text = include_str!("../data/analysis-cases.csv");
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(text.as_bytes());
    let mut cases = Vec::new();
    for row in reader.deserialize::<Case>().map(Result::unwrap) {
        cases.extend(row.target.split(' ').map(|it| Case { target: it.into(), ..row.clone() }));
    }
    cases
}

/// Every kernel of a code object, with all that there is to say of it.
pub fn analyses(input: impl Into<Input>) -> Vec<(KernelRecord, KernelAnalysis)> {
    let inventory = isa_info::read(input).unwrap();
    let object = &inventory.objects[0];
    let program = Program::of(object).unwrap();
    let mut analyzer = Analyzer::new(&program);
    let mut all: Vec<_> =
        object.code.kernels.iter().map(|it| analyzer.survey(it).unwrap()).collect();
    all.iter_mut().for_each(|analysis| analyzer.add_pressure(analysis).unwrap());
    analyzer.add_sources(&mut all).unwrap();
    inventory.kernels().zip(all).collect()
}

impl Case {
    #[track_caller]
    pub fn check(&self, kernels: &[(KernelRecord, KernelAnalysis)]) {
        let is_meant =
            |record: &KernelRecord| self.kernel == "*" || record.demangled().name() == self.kernel;
        let mut meant = kernels.iter().filter(|(record, _)| is_meant(record)).peekable();
        assert!(meant.peek().is_some(), "{self:?}");
        for (record, analysis) in meant {
            assert_eq!(self.answer(record, analysis), self.expected, "{}: {self:?}", record.name);
        }
    }

    fn answer(&self, record: &KernelRecord, analysis: &KernelAnalysis) -> String {
        use IdiomKind::*;
        let idioms = |kind, least_depth| {
            let all = analysis.idioms.iter();
            all.filter(|it| it.kind == kind && it.loop_depth >= least_depth).count().to_string()
        };
        let spills = |registers, test: fn(&Spill) -> bool| {
            let all = analysis.spills.iter().filter(|it| it.registers == registers && it.confirmed);
            all.filter(|it| test(it)).count()
        };
        let in_loops = spills(SpilledRegisters::Vgpr, |it| it.loop_depth > 0);
        let outermost = || analysis.loops.iter().filter(|it| it.depth == 1);
        let yes_or_no = |is_so| if is_so { "yes" } else { "no" }.into();
        match &*self.question {
            "widest global load in a loop (bytes)" => {
                let widths = outermost().flat_map(|it| it.mix.loads.by_bytes());
                widths.max().unwrap().0.to_string()
            }
            "flat accesses in loops" => idioms(FlatAccess, 1),
            "compare-and-swap loops around float arithmetic" => {
                assert_eq!([idioms(AtomicAddF64, 0), idioms(AtomicOtherFloat, 0)], ["0", "0"]);
                idioms(AtomicAddF32, 0)
            }
            "compare-and-swap loops around other float arithmetic" => idioms(AtomicOtherFloat, 0),
            "spills in loops even if unconfirmed" => {
                let vgprs =
                    analysis.spills.iter().filter(|it| it.registers == SpilledRegisters::Vgpr);
                vgprs.filter(|it| it.loop_depth > 0).count().to_string()
            }
            "float-double-float round trips" => idioms(DoubleRoundTrip, 0),
            "32-bit reciprocals in loops" => idioms(DivisionI32, 1),
            "32-bit reciprocals" => idioms(DivisionI32, 0),
            "64-bit divisions in loops" => idioms(DivisionI64, 1),
            "float divisions in loops" => idioms(DivisionF32, 1),
            "waterfall loops" => idioms(Waterfall, 0),
            "independent loads issued only after the one before has returned" => {
                idioms(SerialLoad, 0)
            }
            "bfloat16 roundings in software" => idioms(SoftwareBf16, 0),
            "calls in loops" => idioms(Call, 1),
            "v_accvgpr moves in loops" => idioms(AgprMove, 1),
            "unoptimised" => yes_or_no(analysis.unoptimized),
            "effect" => format!("{:?}", analysis.effect.unwrap()).to_lowercase(),
            "matrix instructions in loops" => {
                outermost().map(|it| it.mix.matrix).sum::<u32>().to_string()
            }
            // Of these targets' caches, the larger has 64 KiB and the smaller 32.
            "largest loop exceeds the instruction cache" => {
                let bytes = outermost().map(|it| it.code_bytes).max().unwrap_or(0);
                assert!(!(32 << 10..=64 << 10).contains(&bytes));
                yes_or_no(bytes > 64 << 10)
            }
            "loops" => analysis.loops.len().to_string(),
            "deepest loop" => analysis.loops.iter().map(|it| it.depth).max().unwrap().to_string(),
            "spill and reload instructions / those in loops / other scratch accesses" => {
                let all = spills(SpilledRegisters::Vgpr, |_| true);
                format!("{all} / {in_loops} / {}", idioms(PrivateAccess, 0))
            }
            "spill and reload instructions in loops of the callee" => in_loops.to_string(),
            "SGPR spills" => spills(SpilledRegisters::Sgpr, |it| !it.reload).to_string(),
            "VGPRs / waves / spill and reload instructions in loops" => {
                let (vgprs, waves) = (record.vgprs().unwrap(), record.waves_per_simd.unwrap());
                format!("{vgprs} / {waves} / {in_loops}")
            }
            "lines of v_div_fixup_f32 from the innermost frame" => {
                let division = analysis.idioms.iter().find(|it| it.kind == DivisionF32).unwrap();
                crate::support::words(division.site.source.iter().flatten().map(|it| it.line))
            }
            other => panic!("no answer to {other:?}"),
        }
    }
}
