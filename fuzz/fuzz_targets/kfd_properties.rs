#![no_main]

use std::sync::LazyLock;

use isa_info::device::{Environment, Machine, Topology};

static TREE: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

// One text serves as a node and as its memory bank, whose keys differ.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let node = TREE.path().join("nodes/0");
    std::fs::create_dir_all(node.join("mem_banks/0")).unwrap();
    for file in ["properties", "mem_banks/0/properties"] {
        std::fs::write(node.join(file), bytes).unwrap();
    }
    Machine::read(&Topology::recorded(TREE.path()), &Environment::default()).unwrap().check();
});
