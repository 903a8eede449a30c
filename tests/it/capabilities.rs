//! Capabilities, caches, rates and peaks, in the library and in `show` and `list`.

use std::collections::HashMap;

use isa_info::instruction::{InstructionSet, Opcode};
use isa_info::isa::{self, Capability, ElementType, Processor, RateKind};
use serde_json::json;
use wildmatch::WildMatch;

use crate::support::{Run, isa_info, rows, words};

fn run(line: &str) -> Run {
    isa_info(&line.split(' ').collect::<Vec<_>>())
}

fn table(text: &str) -> Vec<HashMap<String, String>> {
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

fn having(capability: Capability) -> String {
    words(isa::processors().iter().filter(|it| it.supports(capability) == Some(true)))
}

/// Whether the set has an instruction such as `v_mfma_*`, or with `+lds` also that modifier.
fn has_instruction(set: InstructionSet, pattern: &str) -> bool {
    let (glob, modifier) = pattern.split_once('+').unwrap_or((pattern, ""));
    let glob = WildMatch::new(glob);
    let fits =
        |opcode: Opcode| opcode.modifiers().contains(modifier) && glob.matches(opcode.mnemonic());
    set.opcodes().any(fits)
}

#[test]
fn each_capability_is_on_exactly_the_processors_with_its_instructions() {
    let mut without_instruction = Vec::new();
    for row in table(include_str!("../../data/capabilities.csv")) {
        let capability: Capability = row["name"].parse().unwrap();
        let patterns: Vec<_> = row["instructions"].split_whitespace().collect();
        if patterns.is_empty() {
            without_instruction.push(capability);
            continue;
        }
        for set in InstructionSet::all() {
            let expected = patterns.iter().any(|pattern| has_instruction(set, pattern));
            for processor in set.processors() {
                assert_eq!(
                    processor.supports(capability),
                    Some(expected),
                    "{capability} {processor}"
                );
            }
        }
    }
    // The next two tests cover these.
    assert_eq!(words(without_instruction), "full-rate-f64 fp8-fnuz fp8-ocp");
}

#[test]
fn a_processor_with_fp8_instructions_has_one_number_format() {
    for set in InstructionSet::all() {
        let expected = usize::from(has_instruction(set, "*fp8*"));
        for processor in set.processors() {
            let formats =
                [Capability::Fp8Fnuz, Capability::Fp8Ocp].map(|it| processor.supports(it));
            assert_eq!(formats.iter().filter(|&&has| has == Some(true)).count(), expected);
        }
    }
    assert_eq!(having(Capability::Fp8Fnuz), "gfx942");
}

fn rate(processor: &Processor, kind: RateKind, element: ElementType) -> Option<u32> {
    let rate = processor.rates?.iter().find(|it| (it.kind, it.element_type) == (kind, element))?;
    Some(rate.operations_per_cu_clock)
}

#[test]
fn rates_agree_with_capabilities() {
    let mut checked = 0;
    for processor in isa::processors() {
        // One multiply-add for each of a CU's 64 lanes.
        if let Some(f64_rate) = rate(processor, RateKind::Vector, ElementType::F64) {
            assert_eq!(processor.supports(Capability::FullRateF64), Some(f64_rate == 2 * 64));
        }
        let rates = processor.rates.unwrap_or_default().iter();
        for rate in rates.filter(|rate| rate.kind == RateKind::Matrix) {
            let capability = format!("matrix-{}", rate.element_type).parse().unwrap();
            assert_eq!(processor.supports(capability), Some(true), "{processor} {capability}");
            checked += 1;
        }
    }
    assert!(checked > 50, "{checked}");
}

#[test]
fn a_processor_without_a_table_is_unknown() {
    for processor in isa::processors() {
        assert_eq!(processor.capabilities.is_some(), InstructionSet::of(processor).is_some());
    }
    assert_eq!(isa::by_name("gfx1250").unwrap().supports(Capability::FullRateF64), None);
    let gfx940 = &run("show gfx940 -f json").json()["processors"][0];
    assert_eq!((&gfx940["capabilities"], &gfx940["rates"]), (&json!(null), &json!(null)));
    run("show gfx940").prints("Capabilities unknown");
    let compared = run("show gfx940 gfx942").prints("unknown for gfx940");
    assert!(!compared.stdout.contains("adds"));
}

#[test]
fn peaks_are_within_one_percent_of_the_published_ones() {
    let published = table(include_str!("../data/published-peaks.csv"));
    let listed = run("list --products -f json").exits(0).json();
    for row in &published {
        let products = listed["products"].as_array().unwrap();
        let product = products.iter().find(|it| it["name"] == row["product"]).unwrap();
        let is_meant =
            |it: &&serde_json::Value| it["kind"] == row["kind"] && it["type"] == row["type"];
        let peak = product["peaks"].as_array().unwrap().iter().find(is_meant).unwrap();
        let ratio = peak["tflops"].as_f64().unwrap() / row["tflops"].parse::<f64>().unwrap();
        assert!((0.99..=1.01).contains(&ratio), "{row:?}: {peak}");
    }
    assert_eq!(published.len(), 57);
}

#[test]
fn a_product_can_have_its_own_f64_rate_or_no_known_peak() {
    let product = |name| isa_info::gpu(name).unwrap().product.unwrap();
    let f32_over_f64 = |name| {
        let peak = |element| product(name).peak(RateKind::Vector, element).unwrap().tflops();
        (peak(ElementType::F32) / peak(ElementType::F64)).round()
    };
    assert_eq!(["MI60", "Radeon VII"].map(f32_over_f64), [2.0, 4.0]);
    assert_eq!((product("780M").clock_mhz, product("780M").peaks), (None, None));
    run("show 780M").prints("Ops/CU/clock").prints("peaks are unknown");
}

#[test]
fn show_gives_caches_and_tells_none_from_unknown() {
    let shown = run("show MI250X gfx1201 -f json").json();
    let (mi250x, gfx1201) = (&shown["processors"][0], &shown["processors"][1]);
    assert_eq!(
        rows(&json!([mi250x["product"]]), &["clock_mhz", "l2_kib", "llc_mib"]),
        ["1700 16384 0"]
    );
    let caches = json!([mi250x["caches"], gfx1201["caches"]]);
    let fields = ["vector_kib", "vector_line_bytes", "instruction_kib", "graphics_l1_kib"];
    assert_eq!(rows(&caches, &fields), ["16 64 32 0", "32 null 32 0"]);
}

#[test]
fn side_by_side_shows_what_each_adds() {
    let text = run("gfx942 gfx950").exits(0).stdout;
    let (_, added) = text.split_once("gfx950 adds over gfx942").unwrap();
    let (added, dropped) = added.split_once("gfx942 adds over gfx950").unwrap();
    assert!(
        added.contains("matrix-fp4") && added.contains("fp8-ocp") && !added.contains("matrix-f16")
    );
    assert!(dropped.contains("matrix-xf32") && dropped.contains("fp8-fnuz"));
    run("gfx1030 gfx1031").prints("have the same capabilities");

    let three = run("gfx90a gfx942 gfx1310").stdout;
    let row = three.lines().find(|line| line.contains("matrix-fp8")).unwrap();
    assert_eq!(words(row.split_whitespace()), "* matrix-fp8 no yes ?");
}

#[test]
fn list_filters_by_capability_and_names_the_unknown() {
    let listed = run("list --feature Matrix_FP8 -f json").exits(0).says("gfx940 gfx941");
    assert_eq!(
        words(rows(&listed.json()["processors"], &["name"])),
        "gfx942 gfx950 gfx1200 gfx1201 gfx1250 gfx1251 gfx12-generic"
    );
    let products = run("list --products --feature matrix-fp4,mfma -f json").exits(0).json();
    let expected = ["Instinct MI350X gfx950", "Instinct MI355X gfx950"];
    assert_eq!(rows(&products["products"], &["name", "processor"]), expected);
    run("list --feature bf16").exits(2).says("did you mean matrix-bf16");
    run("list --products --feature generic").exits(3).says("no product matches");
    run("list --products -f def").exits(2);
}

#[test]
fn the_list_of_capabilities_has_each_with_its_processors() {
    let listed = table(&run("list --capabilities -f csv").exits(0).stdout);
    assert_eq!(listed.len(), Capability::all().count());
    let xf32 = listed.iter().find(|row| row["name"] == "matrix-xf32").unwrap();
    assert_eq!(xf32["processors"], "gfx942");
    assert!(xf32["unknown_on"].starts_with("gfx940 gfx941 "));
}

#[cfg(unix)]
#[test]
fn a_narrow_terminal_gets_no_longer_line() {
    for line in [
        "list",
        "list --feature f16",
        "list --products",
        "list --capabilities",
        "show MI355X",
        "show MI300X MI355X",
        "instruction *",
        "instruction v_mfma*",
        "instruction v_mfma* v_wmma* image_sample --details",
        "instruction * --target gfx90a,gfx1201",
    ] {
        let text = crate::support::on_terminal(crate::support::command().args(line.split(' ')), 80);
        assert!(text.lines().count() > 10, "{line}");
        assert_eq!(text.lines().find(|line| line.chars().count() > 80), None, "{line}");
    }
}
