//! Running the command and finding fixtures.

use std::path::{Path, PathBuf};
use std::process::Command;

/// What one run of the command left behind.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().expect("no signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// The command, in the fixtures' folder and with none of the caller's environment.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isa-info"));
    command.current_dir(fixtures()).env_clear();
    command
}

pub fn isa_info(arguments: &[&str]) -> Run {
    Run::of(command().args(arguments))
}

/// Runs the command in `folder`.
pub fn isa_info_in(folder: impl AsRef<Path>, arguments: &[&str]) -> Run {
    Run::of(command().current_dir(&folder).args(arguments))
}

/// Runs the command with `bytes` on its standard input.
pub fn isa_info_with_input(bytes: &[u8], arguments: &[&str]) -> Run {
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::thread::scope(|scope| {
        // The command need not read to the end.
        scope.spawn(move || drop(std::io::Write::write_all(&mut writer, bytes)));
        Run::of(command().args(arguments).stdin(reader))
    })
}

/// Each element of a JSON list as the values of `fields`, with spaces between them.
pub fn rows(list: &serde_json::Value, fields: &[&str]) -> Vec<String> {
    let text =
        |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let row = |element: &serde_json::Value| {
        fields.iter().map(|&field| text(&element[field])).collect::<Vec<_>>().join(" ")
    };
    list.as_array().expect("a list").iter().map(row).collect()
}

/// The items with spaces between them.
pub fn words(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// What the command prints on a terminal of this width.
#[cfg(unix)]
pub fn on_terminal(command: &mut Command, columns: u16) -> String {
    use std::io::Read;
    use std::os::unix::ffi::OsStrExt;

    use rustix::{pty, termios};

    let master =
        pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY | pty::OpenptFlags::CLOEXEC)
            .unwrap();
    pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
    let size = termios::Winsize { ws_row: 50, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    termios::tcsetwinsize(&master, size).unwrap();
    let name = pty::ptsname(&master, Vec::new()).unwrap();
    let terminal = std::fs::File::create(std::ffi::OsStr::from_bytes(name.as_bytes())).unwrap();
    let mut child = command
        .env("NO_COLOR", "1")
        .stdout(terminal)
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    // Closes this process's end, so that reading stops when the command ends.
    command.stdout(std::process::Stdio::null());
    let mut text = Vec::new();
    let _ = std::fs::File::from(master).read_to_end(&mut text);
    child.wait().unwrap();
    String::from_utf8(text).unwrap().replace("\r\n", "\n")
}
