//! `compat` on real packages and recorded machines.

use crate::support::isa_info;
use crate::{corpus, reference};

#[test]
fn aiter_loads_on_both_of_its_targets() {
    let aiter = corpus("aiter");
    let run = |device| isa_info(&["compat", aiter.to_str().unwrap(), "--device", device]);
    run("gfx942,gfx950").exits(0).prints("gfx942 has none of 112 code objects");
    run("gfx1100").exits(1).prints("--offload-arch=gfx1100");
}

/// Its library is too large to hold, and patchelf has moved its dynamic table behind the code.
#[test]
fn a_wheel_needs_what_its_unpacked_files_need() {
    let wheel =
        "archives/inferna_rocm-0.7.0-cp312-abi3-manylinux_2_31_x86_64.manylinux_2_35_x86_64.whl";
    for input in ["llama", wheel] {
        let path = corpus(input);
        let arguments =
            ["compat", path.to_str().unwrap(), "-d", "gfx1100", "--rocm", "7.2", "-f", "json"];
        let report = isa_info(&arguments).exits(1).json();
        // As `readelf -d` lists them.
        let needed = serde_json::json!(["libamdhip64.so.6", "libhipblas.so.2", "librocblas.so.4"]);
        assert_eq!(report["libraries"], needed);
        assert_eq!(report["results"][0]["reasons"][0]["cause"], "hip_library");
    }
}

#[test]
fn each_gpu_of_a_recorded_machine_gets_a_verdict() {
    let tree = reference("oracle/kfd/mi210-x8");
    let run =
        isa_info(&["compat", "library.so", "--topology", tree.to_str().unwrap(), "-f", "json"]);
    assert_eq!(run.exits(0).json()["results"].as_array().unwrap().len(), 8);
}
