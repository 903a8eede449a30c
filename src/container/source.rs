//! Input that is not machine code yet: LLVM IR, bitcode and assembly.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::walker::{Label, Walker};
use super::{Format, Location, bitcode, kernel_names};
use crate::bytes::{Cursor, ReadError, Region, Result, lossy};
use crate::isa::TargetId;

const BUNDLE_START: &[u8] = b"__CLANG_OFFLOAD_BUNDLE____START__ ";
const BUNDLE_END: &[u8] = b"__CLANG_OFFLOAD_BUNDLE____END__ ";
// Every text file of a folder is searched for these.
static TRIPLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("target triple"));
static TARGET_DIRECTIVE: LazyLock<Finder> = LazyLock::new(|| Finder::new(".amdgcn_target"));
static HSA_DIRECTIVE: LazyLock<Finder> = LazyLock::new(|| Finder::new(".amdhsa_"));
const BOM: &[u8] = b"\xef\xbb\xbf";

/// The rest of the first line that starts with `start`, after any indentation.
fn line_after<'a>(text: &'a [u8], start: &Finder) -> Option<&'a [u8]> {
    let starts_line = |&at: &usize| {
        matches!(text[..at].iter().rfind(|byte| !b" \t".contains(byte)), None | Some(b'\n'))
    };
    let rest = &text[start.find_iter(text).find(starts_line)? + start.needle().len()..];
    rest.split(|&byte| byte == b'\n').next()
}

fn first_quoted(text: &[u8]) -> Option<String> {
    text.split(|&byte| byte == b'"').nth(1).map(lossy)
}

fn is_for_amdgpu(triple: &str) -> bool {
    triple.starts_with("amdg") || triple.starts_with("spirv64-amd")
}

pub(super) fn text_format(head: &[u8]) -> Option<Format> {
    let head = head.strip_prefix(BOM).unwrap_or(head);
    if head.windows(BUNDLE_START.len()).take(16).any(|start| start == BUNDLE_START) {
        Some(Format::TextBundle)
    } else if line_after(head, &TRIPLE)
        .and_then(first_quoted)
        .is_some_and(|triple| is_for_amdgpu(&triple))
    {
        Some(Format::LlvmIr)
    } else {
        line_after(head, &TARGET_DIRECTIVE)
            .or_else(|| line_after(head, &HSA_DIRECTIVE))
            .map(|_| Format::Assembly)
    }
}

impl Walker<'_> {
    pub(super) fn source(
        &mut self,
        cursor: Cursor<'_>,
        at: &Location,
        listed: Option<TargetId>,
    ) -> Result<()> {
        // A compiler's run outweighs any reading.
        let work = self.context.options.compile.then_some(u64::MAX);
        self.defer(cursor, at, work, move |walker, region, at| {
            walker.read_source(&region, at, listed)
        })
    }

    fn read_source(
        &mut self,
        region: &Region,
        at: &Location,
        listed: Option<TargetId>,
    ) -> Result<()> {
        let bytes = region.read(0, region.len(), "the source")?;
        let text = bytes.strip_prefix(BOM).unwrap_or(&bytes);
        let named = match at.format() {
            Format::Assembly => line_after(text, &TARGET_DIRECTIVE).and_then(first_quoted),
            Format::LlvmIr => {
                let cpu = memmem::find(text, b"\"target-cpu\"=");
                // Newer triples name the processor themselves.
                cpu.and_then(|at| first_quoted(&text[at + 13..]))
                    .or_else(|| line_after(text, &TRIPLE).and_then(first_quoted))
            }
            _ => match bitcode::summary(text)? {
                module if is_for_amdgpu(&module.triple) => module.processor.or(Some(module.triple)),
                module if module.triple.starts_with("nvptx") => {
                    self.unexamined(at.with_format(Format::Nvidia), None);
                    return Ok(());
                }
                module if module.has_device_section => {
                    let kernels = kernel_names::of(Format::HostBitcode, text);
                    self.unexamined_with(at.with_format(Format::HostBitcode), None, kernels);
                    return Ok(());
                }
                _ => return Ok(()),
            },
        };
        let options = &self.context.options;
        let target = listed.or_else(|| named?.parse().ok());
        if !options.compile || target.is_some_and(|target| !options.selection.wants(Some(target))) {
            self.unexamined_with(at.clone(), target, kernel_names::of(at.format(), text));
            return Ok(());
        }
        let targets = target
            .map_or_else(|| options.selection.named_targets().to_vec(), |target| vec![target]);
        if targets.is_empty() {
            return Err(ReadError::NoCompileTarget);
        }
        for target in targets {
            let (object, compiler) = self.context.compiler.compile(text, at.format(), target)?;
            self.read_code_object(&Region::of_bytes(object), at, None, Some(compiler))?;
        }
        Ok(())
    }

    /// Bundled text has no table, only a comment line before and after each entry.
    pub(super) fn text_bundle(&mut self, cursor: Cursor<'_>, at: &Location) -> Result<()> {
        let origin = cursor.offset();
        let region = cursor.into_region(at.max_piece_bytes())?;
        let text = region.read(0, region.len(), "the text")?;
        let mut position = 0;
        while let Some(marker) = memmem::find(&text[position..], BUNDLE_START) {
            at.origin.budget.charge_part()?;
            let cut = || ReadError::CutShort("an entry of the text bundle");
            let id_start = position + marker + BUNDLE_START.len();
            let start = id_start + memchr::memchr(b'\n', &text[id_start..]).ok_or_else(cut)?;
            position = start + memmem::find(&text[start..], BUNDLE_END).ok_or_else(cut)?;
            let size = memchr::memrchr(b'\n', &text[start..position]).unwrap_or(0);
            let entry = Cursor::of_region(
                region.slice(start as u64, size as u64, "an entry")?,
                origin + start as u64,
            );
            // Preprocessed source is bundled this way too, and is no code for this tool.
            self.descend(
                entry,
                at,
                Label {
                    is_expected: false,
                    ..Label::entry(lossy(text[id_start..start].trim_ascii()))
                },
            );
        }
        Ok(())
    }
}
