//! Evaluates one kernel on three GPUs: `cargo run --example occupancy`.

use isa_info::occupancy::Launch;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let launch = Launch::new().vgprs(100).sgprs(48).lds_bytes(20 * 1024).workgroup_size(256);
    for name in ["MI100", "MI300X", "RX 7900 XTX"] {
        let occupancy = launch.on(isa_info::processor(name)?)?;
        println!("{name}: {}", occupancy.result_text());
        let advice =
            [occupancy.next_step_text(), occupancy.headroom_text(), occupancy.best_size_text()];
        for sentence in advice.into_iter().flatten() {
            println!("  {sentence}");
        }
    }
    Ok(())
}
