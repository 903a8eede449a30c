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

/// A code object for gfx942 whose first kernel has a loop that starts with `code`, which may have 70,000 bytes.
pub fn kernel_with_code(code: &[u8]) -> Vec<u8> {
    let object = fixture("analysis/size-gfx942.co");
    let first_step = find(&object, &0xd1cb_0002_u32.to_le_bytes());
    patched(object, first_step, code)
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

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// An AOTriton pack of entries that each have a name, dynamic LDS, work-items and a code object.
pub fn aks2(entries: &[(&str, usize, usize, &[u8])]) -> Vec<u8> {
    let u32s = |numbers: &[usize]| {
        numbers.iter().flat_map(|&n| (n as u32).to_le_bytes()).collect::<Vec<_>>()
    };
    let (mut directory, mut code) = (Vec::new(), Vec::new());
    for &(name, lds, work_items, object) in entries {
        directory.extend(u32s(&[lds, work_items, code.len(), object.len(), name.len() + 1]));
        directory.extend(name.bytes().chain([0]));
        code.extend(object);
    }
    let sizes = u32s(&[directory.len() + code.len(), entries.len(), directory.len()]);
    [&b"AKS2"[..], &sizes, &xz(&[directory, code].concat())].concat()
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
    let files: Vec<_> = members.iter().map(|&(name, content)| (b'0', name, content)).collect();
    tar_of_kinds(&files)
}

/// Each member has a type flag. The content of a hard (`1`) or symbolic (`2`) link is its target.
pub fn tar_of_kinds(members: &[(u8, &str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(kind, name, mut content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::new(kind));
        // By hand, since the builder refuses the hostile names that tests need.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        if matches!(kind, b'1' | b'2') {
            header.as_old_mut().linkname[..content.len()].copy_from_slice(content);
            content = b"";
        }
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, content).unwrap();
    }
    builder.into_inner().unwrap()
}

/// A pax file with one member, of which the blocks of zeros are holes, in GNU's format 0.0, 0.1 or 1.0.
pub fn sparse_tar(name: &str, content: &[u8], version: &str) -> Vec<u8> {
    let blocks =
        content.chunks(512).enumerate().filter(|(_, block)| block.iter().any(|&byte| byte > 0));
    let (mut map, mut data) = (Vec::new(), Vec::new());
    for (index, block) in blocks {
        map.extend([index * 512, block.len()].map(|number| number.to_string()));
        data.extend(block);
    }
    let mut records = vec![("name", name.to_owned())];
    records.push((if version == "1.0" { "realsize" } else { "size" }, content.len().to_string()));
    match version {
        "0.0" => records.extend(["offset", "numbytes"].into_iter().cycle().zip(map)),
        "0.1" => records.push(("map", map.join(","))),
        _ => {
            records.extend([("major", "1".into()), ("minor", "0".into())]);
            let mut lines = format!("{}\n{}\n", map.len() / 2, map.join("\n")).into_bytes();
            lines.resize(lines.len().next_multiple_of(512), 0);
            data.splice(..0, lines);
        }
    }
    // Each record starts with its own length.
    let record = |(key, value): &(&str, String)| {
        let text = format!(" GNU.sparse.{key}={value}\n");
        let digits = (text.len() + 2).to_string().len();
        format!("{}{text}", text.len() + digits)
    };
    let header: String = records.iter().map(record).collect();
    tar_of_kinds(&[(b'x', "header", header.as_bytes()), (b'0', "GNUSparseFile.1/other", &data)])
}

fn padded(mut bytes: Vec<u8>, multiple: usize) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(multiple), 0);
    bytes
}

/// Members that follow each other with equal content are hard links, and only the last holds it.
fn linked<'a>(members: &[(&'a str, &'a [u8])]) -> Vec<(&'a str, usize, usize, &'a [u8])> {
    let mut files = Vec::new();
    for (inode, names) in members.chunk_by(|a, b| a.1 == b.1).enumerate() {
        for (index, &(name, content)) in names.iter().enumerate() {
            files.push((
                name,
                inode + 1,
                names.len(),
                if index + 1 == names.len() { content } else { &[] },
            ));
        }
    }
    files
}

pub fn cpio(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (name, inode, links, content) in
        linked(members).into_iter().chain([("TRAILER!!!", 0, 1, &b""[..])])
    {
        let fields =
            [inode, 0o100_644, 0, 0, links, 0, content.len(), 0, 0, 0, 0, name.len() + 1, 0];
        let header =
            format!("070701{}{name}\0", fields.map(|field| format!("{field:08x}")).concat());
        bytes.extend([header.into_bytes(), content.to_vec()].map(|part| padded(part, 4)).concat());
    }
    bytes
}

/// Each tag has its type, its number of values and their bytes.
fn rpm_header(tags: &[(u32, u32, usize, Vec<u8>)]) -> Vec<u8> {
    let (mut index, mut data) = (Vec::new(), Vec::new());
    for (tag, kind, count, values) in tags {
        data = padded(data, 8);
        index
            .extend([*tag, *kind, data.len() as u32, *count as u32].map(u32::to_be_bytes).concat());
        data.extend(values);
    }
    let start = [0x8ead_e801, 0, tags.len() as u32, data.len() as u32].map(u32::to_be_bytes);
    [start.concat(), index, data].concat()
}

fn rpm_with(header: &[u8], payload: &[u8]) -> Vec<u8> {
    let signatures = padded(rpm_header(&[(1000, 4, 1, vec![0; 4])]), 8);
    [&padded(b"\xed\xab\xee\xdb".to_vec(), 96), &signatures, header, payload].concat()
}

pub fn rpm(payload: &[u8]) -> Vec<u8> {
    rpm_with(&rpm_header(&[(1000, 6, 1, b"kernels\0".to_vec())]), payload)
}

/// A package as RPM 6 writes it, whose payload names each file by its number in the header.
pub fn rpm_6(members: &[(&str, &[u8])]) -> Vec<u8> {
    let (files, count) = (linked(members), members.len());
    let header = rpm_header(&[
        (1030, 3, count, 0o100_644u16.to_be_bytes().repeat(count)),
        (1037, 4, count, vec![0; 4 * count]),
        (1096, 4, count, files.iter().flat_map(|file| (file.1 as u32).to_be_bytes()).collect()),
        (1116, 4, count, vec![0; 4 * count]),
        (1117, 8, count, members.iter().flat_map(|(name, _)| name.bytes().chain([0])).collect()),
        (1118, 8, 1, b"/\0".to_vec()),
        (
            5008,
            5,
            count,
            members.iter().flat_map(|(_, content)| (content.len() as u64).to_be_bytes()).collect(),
        ),
    ]);
    let mut payload = Vec::new();
    for (number, (.., content)) in files.into_iter().enumerate() {
        payload
            .extend(format!("07070X{number:08x}\0\0").bytes().chain(padded(content.to_vec(), 4)));
    }
    rpm_with(&header, &[payload, cpio(&[])].concat())
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    zip_by(zip::write::SimpleFileOptions::default().compression_level(Some(1)), members)
}

pub fn stored_zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let options = zip::write::SimpleFileOptions::default();
    zip_by(options.compression_method(zip::CompressionMethod::Stored), members)
}

/// A zip whose one member has these flags and this method, and is `stored` for `size` bytes.
pub fn zip_with_method(flags: u8, method: u8, stored: &[u8], size: usize) -> Vec<u8> {
    let mut bytes = stored_zip(&[("member", stored)]);
    for start in [6, find(&bytes, b"PK\x01\x02") + 8] {
        bytes = patched(bytes, start, &[flags, 0, method, 0]);
        bytes = patched(bytes, start + 16, &(size as u32).to_le_bytes());
    }
    bytes
}

fn zip_by(options: zip::write::SimpleFileOptions, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in members {
        writer.start_file(*name, options).unwrap();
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
