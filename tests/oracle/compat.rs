//! `compat` on real packages and recorded machines.

use crate::support::isa_info;
use crate::{corpus, reference};

#[test]
fn aiter_loads_on_both_of_its_targets() {
    let aiter = corpus("aiter/aiter_meta");
    let run = |device| isa_info(&["compat", aiter.to_str().unwrap(), "--device", device]);
    run("gfx942,gfx950").exits(0);
    run("gfx1100").exits(1).prints("--offload-arch=gfx1100");
}

#[test]
fn each_gpu_of_a_recorded_machine_gets_a_verdict() {
    let tree = reference("oracle/kfd/mi210-x8");
    let run =
        isa_info(&["compat", "library.so", "--topology", tree.to_str().unwrap(), "-f", "json"]);
    assert_eq!(run.exits(0).json()["results"].as_array().unwrap().len(), 8);
}
