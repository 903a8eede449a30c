//! The cycles of matrix instructions, against llvm-mca and the published rates.

use std::collections::BTreeMap;
use std::process::Command;

use isa_info::instruction::{InstructionSet, MatrixOperation};
use isa_info::isa::{self, ElementType};

use super::llvm::{TRIPLE, run};
use super::samples::Target;
use crate::reference;

#[test]
fn cycles_on_cdna_are_those_of_llvm_mca() {
    for target in ["gfx908", "gfx90a", "gfx942", "gfx950"].map(Target::named) {
        let mut instructions: Vec<_> =
            target.examples().iter().map(|each| target.decode(&each.bytes)).collect();
        // llvm-mca takes all the formats of f8f6f4 for the narrow ones.
        let is_wide = |element| matches!(element, ElementType::Fp8 | ElementType::Bf8);
        instructions.retain(|each| {
            let has_formats = each.opcode().unwrap().mnemonic().ends_with("f8f6f4");
            each.matrix()
                .is_some_and(|matrix| !has_formats || !is_wide(matrix.a) && !is_wide(matrix.b))
        });
        assert!(instructions.len() >= 20);

        let source: String = instructions.iter().map(|each| format!("{each}\n")).collect();
        let mut command = Command::new("llvm-mca-22");
        command.args(["-mtriple", TRIPLE, "-mcpu", target.processor, "-iterations=1", "-json"]);
        let report: serde_json::Value =
            serde_json::from_str(&run(&mut command, &source).stdout).unwrap();
        let rows =
            report["CodeRegions"][0]["InstructionInfoView"]["InstructionList"].as_array().unwrap();
        assert_eq!(rows.len(), instructions.len());
        for (instruction, row) in instructions.iter().zip(rows) {
            let cycles = 4.0 * row["RThroughput"].as_f64().unwrap();
            assert_eq!(instruction.matrix().unwrap().cycles, Some(cycles as u32), "{instruction}");
        }
    }
}

#[test]
fn the_fastest_instruction_of_each_type_has_the_published_rate() {
    let mut reader = csv::ReaderBuilder::new()
        .comment(Some(b'#'))
        .from_path(reference("facts/capabilities/rates.csv"))
        .unwrap();
    let mut checked = 0;
    for row in reader.deserialize::<BTreeMap<String, String>>() {
        let row = row.unwrap();
        // Only modifiers choose FP6 and FP4, which the test above covers.
        if row["kind"] != "matrix" || ["fp6", "fp4"].contains(&&*row["type"]) {
            continue;
        }
        let processor = isa::by_name(&row["processor"]).unwrap();
        let has_type = |matrix: &MatrixOperation| {
            let element = if matrix.a == ElementType::F8f6f4 { ElementType::Fp8 } else { matrix.a };
            element.to_string() == row["type"] && !matrix.is_sparse
        };
        let matrices =
            InstructionSet::of(processor).unwrap().opcodes().filter_map(|each| each.matrix());
        let fastest = matrices
            .filter(has_type)
            .filter_map(|each| each.operations_per_cu_clock(processor))
            .max();
        assert_eq!(fastest, row["ops_per_cu_clock"].parse().ok(), "{row:?}");
        checked += 1;
    }
    assert!(checked > 50, "{checked}");
}
