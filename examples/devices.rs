//! Lists this machine's GPUs and the flag that builds for them.

use isa_info::device::Machine;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let machine = Machine::from_process()?;
    for device in machine.visible() {
        println!("node {}: {:?} with {:?} CUs", device.node, device.target, device.compute_units);
    }
    match machine.offload_arch() {
        Ok(processors) => println!("--offload-arch={}", processors.join(",")),
        Err(no_gpu) => println!("{no_gpu}"),
    }
    Ok(())
}
