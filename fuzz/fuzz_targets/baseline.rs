#![no_main]

use isa_info::diff::{Snapshot, compare};

/// Gives each kernel's line the true checksum of format 1, which no mutation would get past.
fn signed(line: &str) -> String {
    let Some((text, _)) = line.rsplit_once(' ').filter(|_| line.contains('=')) else {
        return format!("{line}\n");
    };
    let mut crc = flate2::Crc::new();
    crc.update(text.as_bytes());
    format!("{text} {:04x}\n", crc.sum() as u16)
}

fn read(bytes: &[u8]) -> Option<Snapshot> {
    let input = isa_info::scan::Input::bytes("baseline", bytes.to_vec());
    Snapshot::read(&isa_info::Request::new(), [input]).ok().filter(|it| !it.entries.is_empty())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(snapshot) = read(bytes).or_else(|| {
        read(String::from_utf8_lossy(bytes).lines().map(signed).collect::<String>().as_bytes())
    }) else {
        return;
    };
    snapshot.entries.iter().for_each(|entry| isa_info_fuzz::check(&entry.record()));
    let mut written = Vec::new();
    snapshot.write(&mut written).unwrap();
    assert!(!compare(&snapshot, &read(&written).expect("what was written opens")).has_regression());
});
