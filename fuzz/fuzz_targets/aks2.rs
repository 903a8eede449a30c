#![no_main]

// The input is the header's three numbers and the expanded data, since xz's checksum would
// otherwise keep every change from the directory's parser.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((numbers, expanded)) = bytes.split_at_checked(12) {
        let stream = liblzma::encode_all(expanded, 0).unwrap();
        isa_info_fuzz::scan(&[b"AKS2", numbers, &stream].concat(), &[b""]);
    }
});
