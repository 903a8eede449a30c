//! Prints the kernels that could gain a wave: `cargo run --example kernels -- PATH...`

use isa_info::scan::{LaunchOptions, Scanner};
use isa_info::text::printable;

fn main() {
    let inventory = Scanner::new().scan(std::env::args_os().skip(1));
    for problem in &inventory.summary.problems {
        eprintln!("{}", printable(&problem.to_string()));
    }
    for kernel in inventory.records(&LaunchOptions::default()) {
        if let Some(step) = kernel.occupancy.and_then(|occupancy| occupancy.next_step_text()) {
            println!(
                "{} on {}: {step}",
                printable(kernel.demangled().name()),
                kernel.target_label()
            );
        }
    }
}
