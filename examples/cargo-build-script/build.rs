//! Builds and lints the GPU part if there is a compiler: `HIPCXX=clang++ cargo run`.
//! With `TILE=200` the kernel spills and the build fails.

use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

const TARGETS: &str = "gfx90a,gfx1100";

fn main() {
    println!("cargo::rerun-if-changed=src/scale.hip");
    println!("cargo::rerun-if-env-changed=HIPCXX");
    println!("cargo::rerun-if-env-changed=TILE");
    println!("cargo::rustc-check-cfg=cfg(gpu)");

    let bundle = PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("scale.hipfb");
    let compiled = Command::new(env::var_os("HIPCXX").unwrap_or("hipcc".into()))
        .args(["-xhip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-O2", "src/scale.hip"])
        .arg(format!("--offload-arch={TARGETS}"))
        .arg(format!("-DTILE={}", env::var("TILE").unwrap_or("8".into())))
        .args(["-c", "-o"])
        .arg(&bundle)
        .status();
    match compiled {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return println!("cargo::warning=no HIP compiler, so the GPU part is left out");
        }
        status => assert!(status.unwrap().success(), "src/scale.hip does not compile"),
    }
    println!("cargo::rustc-cfg=gpu");

    isa_info::build_script::Lint::new().input(&bundle).require_target(TARGETS).run();
}
