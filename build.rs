//! Turns the tables in `data/` into static records and phf maps.

use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/isa/generate/mod.rs"]
mod generate;
#[cfg(feature = "code")]
#[path = "build/instructions/mod.rs"]
mod instructions;
#[path = "src/isa/name_key.rs"]
mod name_key;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    #[cfg(feature = "code")]
    if let Err(message) = instructions::compile(Path::new("data/instructions"), &out_dir) {
        println!("cargo::error={message}");
    }
    match generate::database(&|name| fs::read_to_string(Path::new("data").join(name))) {
        Ok(code) => fs::write(out_dir.join("database.rs"), code),
        Err(message) => {
            println!("cargo::error={message}");
            Ok(())
        }
    }
}
