//! Looks a GPU up under any spelling: `cargo run --example processor -- "RX 7900 XTX"`.

use std::process::ExitCode;

use isa_info::occupancy::vgpr_steps;

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or("gfx908".into());
    let processor = match isa_info::processor(&name) {
        Ok(processor) => processor,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    println!(
        "{processor} ({}): {} bytes of LDS per CU",
        processor.family, processor.lds.bytes_per_cu
    );
    for step in vgpr_steps(processor, processor.default_wave_size()) {
        println!("{:>2} per SIMD with up to {} VGPRs", step.waves_per_simd, step.up_to);
    }
    ExitCode::SUCCESS
}
