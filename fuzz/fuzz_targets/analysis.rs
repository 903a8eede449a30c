#![no_main]

use isa_info::analysis::Analyzer;
use isa_info::code::Program;
use isa_info::scan::Input;

const OBJECT: &[u8] = include_bytes!("../../tests/fixtures/analysis/spills-gfx90a.co");

// The input replaces the start of the first kernel, which spills.
libfuzzer_sys::fuzz_target!(|code: &[u8]| {
    let inventory = isa_info::read(Input::bytes("template", OBJECT.to_vec())).unwrap();
    let program = Program::of(&inventory.objects[0]).unwrap();
    let body = program.read(&program.functions()[0]).unwrap();
    let original = body.instructions().remaining();
    let start = OBJECT.windows(original.len()).position(|window| window == original).unwrap();
    let (mut bytes, length) = (OBJECT.to_vec(), code.len().min(original.len()));
    bytes[start..start + length].copy_from_slice(&code[..length]);

    let object = &isa_info::read(Input::bytes("input", bytes)).unwrap().objects[0];
    let program = Program::of(object).unwrap();
    let mut analyzer = Analyzer::new(&program);
    let mut analysis = analyzer.survey(&object.code.kernels[0]).unwrap();
    analyzer.add_pressure(&mut analysis).unwrap();
    if let Some(pressure) = &analysis.pressure {
        assert_eq!(
            Some(pressure.values.iter().map(|value| value.count).sum()),
            analysis.peak_vgprs
        );
    }
    assert!(analysis.loops.iter().enumerate().all(|(index, each)| each.parent < Some(index)));
});
