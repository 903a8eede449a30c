//! Containers written byte by byte, from the formats' descriptions and not with the readers' code.

use std::io::Write;

use crate::support::fixtures;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(name)).unwrap()
}

pub fn find(haystack: &[u8], needle: &[u8]) -> usize {
    haystack.windows(needle.len()).position(|window| window == needle).expect("the bytes are there")
}

/// `bytes` with each `old` replaced by a `new` of the same length.
pub fn replaced(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(old)).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| bytes[at..][..old.len()].copy_from_slice(new));
    bytes
}

pub fn patched(mut bytes: Vec<u8>, offset: usize, new: &[u8]) -> Vec<u8> {
    bytes[offset..][..new.len()].copy_from_slice(new);
    bytes
}

fn u64s(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u64).to_le_bytes()).collect()
}

/// A bundle with an entry for each target, and no alignment.
pub fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let ids: Vec<_> =
        entries.iter().map(|(target, _)| format!("hipv4-amdgcn-amd-amdhsa--{target}")).collect();
    let mut offset = 32 + ids.iter().map(|id| 24 + id.len()).sum::<usize>();
    let mut bytes = [b"__CLANG_OFFLOAD_BUNDLE__".to_vec(), u64s(&[entries.len()])].concat();
    for (id, (_, payload)) in ids.iter().zip(entries) {
        bytes.extend(u64s(&[offset, payload.len(), id.len()]));
        bytes.extend(id.bytes());
        offset += payload.len();
    }
    entries.iter().for_each(|(_, payload)| bytes.extend(*payload));
    bytes
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

/// A compressed bundle of version 1, 2 or 3, with zlib (method 0) or zstd (method 1).
pub fn compressed_bundle(plain: &[u8], version: u8, method: u8) -> Vec<u8> {
    let stream = if method == 1 {
        zstd(plain)
    } else {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(plain).unwrap();
        encoder.finish().unwrap()
    };
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [24 + stream.len(), plain.len()]
            .iter()
            .flat_map(|&size| (size as u32).to_le_bytes())
            .collect(),
        _ => u64s(&[32 + stream.len(), plain.len()]),
    };
    [&b"CCOB"[..], &[version, 0, method, 0], &sizes, &[0; 8], &stream].concat()
}

/// A linked x86-64 ELF file with these sections; `None` makes one without bytes.
pub fn host(sections: &[(&str, Option<&[u8]>)]) -> Vec<u8> {
    let mut names = b"\0.shstrtab\0".to_vec();
    let (mut body, mut table) = (Vec::new(), vec![0; 64]);
    let mut add = |name: usize, kind: u32, bytes: &[u8]| {
        table.extend([(name as u32).to_le_bytes(), kind.to_le_bytes()].concat());
        table.extend(u64s(&[0, 0, 64 + body.len(), bytes.len(), 0, 1, 0]));
        body.extend(bytes);
    };
    for (name, bytes) in sections {
        add(names.len(), if bytes.is_some() { 1 } else { 8 }, bytes.unwrap_or_default());
        names.extend(name.bytes().chain([0]));
    }
    add(1, 3, &names);
    let count = sections.len() as u16 + 2;
    let ident = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x3e\0\x01\0\0\0";
    let sizes: Vec<_> =
        [0, 0, 64, 56, 0, 64, count, count - 1].into_iter().flat_map(u16::to_le_bytes).collect();
    [&ident[..], &u64s(&[0, 0, 64 + body.len()]), &sizes, &body, &table].concat()
}

fn text(text: &str) -> Vec<u8> {
    [&[0xd9, text.len() as u8], text.as_bytes()].concat()
}

fn number(number: usize) -> Vec<u8> {
    [&[0xce][..], &(number as u32).to_be_bytes()].concat()
}

fn map(pairs: Vec<(&str, Vec<u8>)>) -> Vec<u8> {
    [0x80 | pairs.len() as u8]
        .into_iter()
        .chain(pairs.into_iter().flat_map(|(key, value)| [text(key), value].concat()))
        .collect()
}

fn array(items: Vec<Vec<u8>>) -> Vec<u8> {
    [vec![0x90 | items.len() as u8], items.concat()].concat()
}

/// A kpack archive of entries that each have a library's key, a target and a payload.
pub fn kpack(entries: &[(&str, &str, &[u8])], compress: bool) -> Vec<u8> {
    let mut data =
        if compress { (entries.len() as u32).to_le_bytes().to_vec() } else { Vec::new() };
    let mut blobs = Vec::new();
    for (_, _, payload) in entries {
        blobs.push(map(vec![("offset", number(64 + data.len())), ("size", number(payload.len()))]));
        let frame = zstd(payload);
        data.extend(if compress {
            [&(frame.len() as u32).to_le_bytes()[..], &frame].concat()
        } else {
            payload.to_vec()
        });
    }
    let mut keys: Vec<_> = entries.iter().map(|(key, ..)| *key).collect();
    keys.dedup();
    let targets = |key| {
        let own = entries.iter().enumerate().filter(|(_, entry)| entry.0 == key);
        map(own
            .map(|(ordinal, entry)| {
                (entry.1, map(vec![("type", text("hsaco")), ("ordinal", number(ordinal))]))
            })
            .collect())
    };
    let index = map(vec![
        ("toc", map(keys.into_iter().map(|key| (key, targets(key))).collect())),
        ("compression_scheme", text(if compress { "zstd-per-kernel" } else { "none" })),
        if compress { ("zstd_offset", number(64)) } else { ("blobs", array(blobs)) },
    ]);
    [&b"KPAK\x01\0\0\0"[..], &u64s(&[64 + data.len()]), &[0; 48], &data, &index].concat()
}

/// The content of a `.rocm_kpack_ref` section.
pub fn kpack_reference(key: &str, search_paths: &[&str]) -> Vec<u8> {
    map(vec![
        ("kpack_search_paths", array(search_paths.iter().map(|path| text(path)).collect())),
        ("kernel_name", text(key)),
    ])
}

/// A library whose device code has been moved into kpack archives.
pub fn split_library(key: &str, search_paths: &[&str]) -> Vec<u8> {
    host(&[(".hip_fatbin", None), (".rocm_kpack_ref", Some(&kpack_reference(key, search_paths)))])
}

pub fn ar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = b"!<arch>\n".to_vec();
    for (name, content) in members {
        bytes.extend(format!("{name:<16}{:<32}{:<10}`\n", "0", content.len()).bytes());
        bytes.extend(*content);
        bytes.extend(&b"\n"[..content.len() % 2]);
    }
    bytes
}

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        // By hand, since the builder refuses the hostile names that tests need.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, *content).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in members {
        writer
            .start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1)))
            .unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn deb(members: &[(&str, &[u8])]) -> Vec<u8> {
    ar(&[
        ("debian-binary", b"2.0\n"),
        ("control.tar.gz", &gzip(&tar(&[]))),
        ("data.tar.xz", &xz(&tar(members))),
    ])
}

/// A temporary folder with these files in it.
pub fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

/// The code objects of a fixture for one target, uncompressed.
pub fn code_objects(name: &str, target: &str) -> Vec<Vec<u8>> {
    let objects = isa_info::read(fixtures().join(name)).unwrap().objects.into_iter();
    let of_target = objects.filter(|object| object.code.target.to_string() == target);
    of_target.map(|object| object.image().unwrap().bytes().unwrap().into()).collect()
}
