//! A CMake project with the language HIP, built with Debian's hipcc packages and clang 15.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::builds::wait_for_next_tick;
use crate::support::{Run, isa_info, isa_info_in};

const CLANG: &str = "clang++-15";
const ACCEPT: &str = "ISA_INFO_ACCEPT";

struct Project(TempDir);

impl Project {
    fn new(generator: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oracle/hip-project");
        Run::of(Command::new("cp").arg("-r").arg(source.join(".")).arg(project.0.path())).exits(0);
        project.write("IsaInfo.cmake", &isa_info(&["cmake"]).exits(0).stdout);

        // CMake looks for this file under lib/cmake, and Debian has it in the multiarch folder.
        let ask = |tool, question| {
            Run::of(Command::new(tool).arg(question)).exits(0).stdout.trim().to_owned()
        };
        let (arch, resources) = (ask("cc", "-print-multiarch"), ask(CLANG, "-print-resource-dir"));
        let shim = format!(
            "set(CMAKE_LIBRARY_ARCHITECTURE {arch})\n\
             set(HIP_CLANG_INCLUDE_PATH {resources}/include)\n\
             include(/usr/lib/{arch}/cmake/hip-lang/hip-lang-config.cmake)\n"
        );
        project.write("rocm/lib/cmake/hip-lang/hip-lang-config.cmake", &shim);
        let options = [
            format!("-G{generator}"),
            format!("-DCMAKE_HIP_COMPILER={CLANG}"),
            format!("-DCMAKE_HIP_COMPILER_ROCM_ROOT={}/rocm", project.0.path().display()),
            format!(
                "-DCMAKE_HIP_FLAGS=-O2 --rocm-path=/usr --hip-device-lib-path=/usr/lib/{arch}/amdgcn/bitcode"
            ),
            concat!("-DISA_INFO_EXECUTABLE=", env!("CARGO_BIN_EXE_isa-info")).into(),
        ];
        Run::of(project.cmake("-S . -B build").args(options)).exits(0);
        project
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old));
        wait_for_next_tick();
        self.write(path, &self.read(path).replace(old, new));
    }

    fn cmake(&self, line: &str) -> Command {
        let mut cmake = Command::new("cmake");
        cmake.current_dir(&self.0).args(line.split(' ')).env_remove(ACCEPT);
        cmake
    }

    /// Ninja prints to one stream what Make prints to two, so all is in `stdout`.
    fn build(&self, target: &str, accepts: bool) -> Run {
        let mut cmake = self.cmake(&format!("--build build --parallel 3 --target {target}"));
        let run = Run::of(cmake.envs(accepts.then_some((ACCEPT, "1"))));
        Run { code: run.code.min(1), stdout: run.stdout + &run.stderr, stderr: String::new() }
    }

    fn run(&self, line: &str) -> Run {
        isa_info_in(&self.0, &Vec::from_iter(line.split(' ')))
    }
}

fn goes_through_a_projects_life(generator: &str) {
    let project = Project::new(generator);
    let baseline = || project.read("isa-info.baseline");

    // The first baseline. The whole folder, with its objects and links, gives the same one.
    project.build("all", false).exits(1).prints("ISA_INFO_ACCEPT=1");
    let first_build = project.build("all", true).exits(0).prints("recorded").stdout;
    assert!(!first_build.contains("matches no kernel"), "{first_build}");
    let first = baseline();
    let sections: Vec<_> = first.lines().filter(|line| line.starts_with("in ")).collect();
    assert_eq!(sections, ["in libsolver.so", "in libfilters.a app", "in app"]);
    assert_eq!(project.run("baseline build -o -").exits(0).stdout, first);
    assert!(!project.build("isa_info_lint", false).exits(0).stdout.contains("warning"));

    // A regression, which keeps failing. The other library's `init` has as many registers.
    project.edit("solver/kernels.hip", "v39", "v139");
    for _ in 0..2 {
        let failure =
            project.build("all", false).exits(1).prints("`init` is worse than its baseline");
        failure.prints("waves 8 -> 3").prints("ISA_INFO_ACCEPT=1");
    }

    // Accepting it leaves the other library's gate on.
    project.build("all", true).exits(0).prints("2 changed, 0 dropped");
    project.build("all", false).exits(0);
    project.edit("filters/kernels.hip", "v63", "v127");
    project.build("all", false).exits(1).prints("`blur` is worse than its baseline");
    // The stale program beside the new object hides nothing.
    project.run("lint build").exits(1).prints("kernels.hip.o");
    project.build("all", true).exits(0);
    project.run("lint build --deny warnings").exits(0).says("0 kernels not in the baseline");

    // An installed copy and a new version are the same binaries.
    let accepted = baseline();
    Run::of(&mut project.cmake("--install build --prefix installed")).exits(0);
    wait_for_next_tick();
    Run::of(&mut project.cmake("-S . -B build -DVERSION=2.1.0")).exits(0);
    // The program's four kernels from the static library and its own two.
    project.build("all", false).exits(0).prints("ok: checked 6 kernels");
    for versioned in ["solver/libsolver.so.1.0.0", "solver/libsolver.so.2.1.0", "app-2.1.0"] {
        assert!(project.0.path().join("build").join(versioned).is_file(), "{versioned}");
    }
    project
        .run("lint build installed --deny warnings")
        .exits(0)
        .says("0 kernels not in the baseline");
    project.run("baseline build installed").exits(0).says("0 added, 0 changed, 0 dropped");
    assert_eq!(baseline(), accepted);

    // A new budget in the folder above reaches the static library, which is up to date.
    project.edit(
        "isa-info.toml",
        "kernel = \"relax\"\nmin-waves = 2",
        "kernel = \"blur\"\nmin-waves = 8",
    );
    project.build("filters", true).exits(1).prints("misses its budget");
    assert_eq!(baseline(), accepted);
}

#[test]
fn under_ninja() {
    goes_through_a_projects_life("Ninja");
}

#[test]
fn under_make() {
    goes_through_a_projects_life("Unix Makefiles");
}
