//! `compat` on real packages and recorded machines.

use crate::support::{isa_info, rows};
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

/// The counts are those of these mnemonics in llvm-objdump 22's listing of the picked code.
#[test]
fn overrides_of_real_libraries_name_what_llvm_lists() {
    for (set, device, version, kinds, commonest) in [
        ("snowllm", "gfx1100", "11.5.1", 18, ["s_mul_f32 1971", "s_cvt_f32_u32 1802"]),
        ("llama", "gfx950", "9.4.2", 2, ["v_mfma_f32_16x16x8_xf32 12288", "v_cvt_f32_fp8 173"]),
    ] {
        let path = corpus(set);
        let compat = |more: &[&str]| {
            let line = ["compat", path.to_str().unwrap(), "-d", device, "-f", "json"];
            isa_info(&[&line, more].concat()).exits(1).json()
        };
        assert!(compat(&[])["overall"][0]["suggested_override"].is_null());
        let report = compat(&["--override", version]);
        let wrong = rows(&report["results"][0]["wrong_instructions"], &["mnemonic", "occurrences"]);
        assert_eq!(wrong.len(), kinds);
        assert_eq!(wrong[..2], commonest);
    }
}
