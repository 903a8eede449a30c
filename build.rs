//! Turns the tables in `data/` into static records and phf maps.

use std::path::{Path, PathBuf};
use std::{env, fs};

mod build {
    pub mod database;
    #[cfg(feature = "code")]
    pub mod instructions;
    mod shared;
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=data");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let read = |name: &str| fs::read_to_string(Path::new("data").join(name));
    #[cfg(feature = "code")]
    if let Err(message) = build::instructions::compile(&read, &out_dir) {
        println!("cargo::error={message}");
    }
    match build::database::generate(&read) {
        Ok(code) => fs::write(out_dir.join("database.rs"), code),
        Err(message) => {
            println!("cargo::error={message}");
            Ok(())
        }
    }
}
