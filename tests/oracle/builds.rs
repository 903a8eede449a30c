//! The Cargo and CMake examples, built with clang 22.

use std::path::Path;
use std::process::Command;

use crate::build::{fixture, folder};
use crate::support::{Run, isa_info};

const CLANG: &str = "clang++-22";

fn example(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)
}

#[test]
fn the_cargo_example_passes_fails_and_does_without_a_compiler() {
    let command = |compiler, tile| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--verbose", "--color=never", "--target-dir"]);
        cargo.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo-build-script"));
        cargo.current_dir(example("cargo-build-script")).env("HIPCXX", compiler).env("TILE", tile);
        cargo.env_remove("ISA_INFO_ACCEPT");
        cargo
    };
    let cargo = |compiler, tile| Run::of(&mut command(compiler, tile));
    cargo("no-such-compiler", "8").exits(0).prints("for the CPU alone").says("left out");
    for _ in 0..2 {
        cargo(CLANG, "200").exits(101).says("[vgpr-spill] `scale` spills");
    }
    cargo(CLANG, "8").exits(0).prints("bytes of GPU code");
    cargo(CLANG, "8").exits(0).says("Fresh gpu-optional");

    // A copy with a baseline, which shares the built dependencies.
    let copy = tempfile::tempdir().unwrap();
    for name in ["Cargo.toml", "build.rs", "src"] {
        Run::of(
            Command::new("cp")
                .arg("-r")
                .arg(example("cargo-build-script").join(name))
                .arg(copy.path()),
        )
        .exits(0);
    }
    let manifest = std::fs::read_to_string(copy.path().join("Cargo.toml")).unwrap();
    let manifest =
        manifest.replace("../..", env!("CARGO_MANIFEST_DIR")).replace("gpu-optional", "gated");
    std::fs::write(copy.path().join("Cargo.toml"), manifest).unwrap();
    std::fs::write(copy.path().join("isa-info.toml"), "baseline = 'gpu.baseline'").unwrap();
    let gated = |tile, accept| {
        Run::of(command(CLANG, tile).current_dir(&copy).env("ISA_INFO_ACCEPT", accept))
    };
    gated("8", "0").exits(101).says("ISA_INFO_ACCEPT=1");
    gated("8", "1").exits(0).says("2 added");
    gated("200", "0").exits(101).says("is worse than its baseline").says("ISA_INFO_ACCEPT=1");
    gated("200", "1").exits(0).says("2 changed");
    gated("200", "0").exits(0);

    // Its manifest lacks the feature `code`.
    for setting in ["code = true", "rules.spill-in-loop = 'warn'"] {
        wait_for_next_tick();
        std::fs::write(copy.path().join("isa-info.toml"), setting).unwrap();
        gated("200", "0").exits(101).says("needs the feature `code`");
    }
}

/// Returns once a new file is newer than all there are, however coarse the file system's clock is.
/// Make and Ninja would overlook a change within the tick in which they last wrote.
pub fn wait_for_next_tick() {
    let now = || tempfile::tempfile().unwrap().metadata().unwrap().modified().unwrap();
    let start = now();
    while now() <= start {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

fn configure(source: &Path, build: &Path, options: &[&str]) {
    wait_for_next_tick();
    let mut cmake = Command::new("cmake");
    cmake.arg("-S").arg(source).arg("-B").arg(build).arg(format!("-DCMAKE_CXX_COMPILER={CLANG}"));
    cmake.arg(concat!("-DISA_INFO_EXECUTABLE=", env!("CARGO_BIN_EXE_isa-info")));
    Run::of(cmake.args(options)).exits(0);
}

fn build(folder: &Path) -> Run {
    Run::of(Command::new("cmake").arg("--build").arg(folder))
}

#[test]
fn the_cmake_example_passes_and_keeps_failing() {
    let out = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
    configure(&example("cmake"), out.path(), &[]);
    build(out.path()).exits(0).says("required gfx90a, gfx1100: no findings");
    configure(&example("cmake"), out.path(), &["-DTILE=200"]);
    for _ in 0..2 {
        build(out.path()).exits(2).prints("error[vgpr-spill]: `reverse`");
    }
}

#[test]
fn the_module_requires_a_targets_own_architectures() {
    let lists = b"cmake_minimum_required(VERSION 3.16)
        project(test CXX)
        include(IsaInfo.cmake)
        set(GPU_TARGETS gfx906)
        add_library(kernels ${KIND} empty.cpp)
        set_target_properties(kernels PROPERTIES HIP_ARCHITECTURES \"${GPUS}\")
        isa_info_lint(kernels CODE MIN_WAVES 2 EXCLUDE \"absent.*\" ARGS \"${CMAKE_SOURCE_DIR}/stencil.o\" absent.o)";
    let module = isa_info(&["cmake"]).exits(0).stdout;
    let source = folder(&[
        ("CMakeLists.txt", lists),
        ("IsaInfo.cmake", module.as_bytes()),
        ("empty.cpp", b""),
        ("stencil.o", &fixture("stencil.o")),
    ]);
    for kind in ["-DKIND=STATIC", "-DKIND=OBJECT"] {
        let attempt = |gpus| {
            let out = tempfile::tempdir().unwrap();
            configure(source.path(), out.path(), &[kind, gpus]);
            build(out.path())
        };
        attempt("-DGPUS=gfx90a:xnack+;amdgcnspirv").exits(0).says("required gfx90a:xnack+");
        attempt("-DGPUS=gfx90a;gfx942").exits(2).prints("no code for gfx942");
        attempt("-DGPUS=").exits(2).prints("no code for gfx906");
        assert!(!attempt("-DGPUS=OFF").exits(0).stderr.contains("required"));
    }
}
