//! Caches, rates and peaks.

use std::io::{self, Write};

use crate::cli::render::fields::{Comparison, INDENT, write_sentences};
use crate::cli::render::{Align, Cell, Look, Table, Tone};
use crate::isa::{Capability, ElementType, Gpu, Peak, Processor, Product, RateKind};
use crate::text::{self, join, thousands};

const KINDS: [RateKind; 2] = [RateKind::Vector, RateKind::Matrix];
/// The types that have rates, the widest first.
const TYPES: [ElementType; 10] = {
    use ElementType::{Bf16, F16, F32, F64, Fp4, Fp6, Fp8, I4, I8, Xf32};
    [F64, F32, Xf32, F16, Bf16, Fp8, Fp6, Fp4, I8, I4]
};

/// Every unit and type that can have a rate.
pub(super) fn kinds_and_types() -> impl Iterator<Item = (RateKind, ElementType)> {
    KINDS.into_iter().flat_map(|kind| TYPES.map(|element| (kind, element)))
}

/// `0.49`, `81.7` or `1,307`.
pub(super) fn tflops(peak: &Peak) -> String {
    match peak.tflops() {
        few @ ..10.0 => format!("{few:.2}"),
        some @ ..1000.0 => format!("{some:.1}"),
        many => thousands(many.round() as u64),
    }
}

pub(super) fn clock(product: &Product) -> Option<String> {
    product.clock_mhz.map(|mhz| format!("{} MHz", thousands(mhz.into())))
}

fn size(kib: Option<u32>) -> Option<String> {
    kib.map(|kib| if kib == 0 { "none".into() } else { text::bytes(u64::from(kib) << 10) })
}

fn llc_kib(product: &Product) -> Option<u32> {
    Some(product.llc_mib? << 10)
}

fn rate(processor: &Processor, kind: RateKind, element: ElementType) -> Option<String> {
    let rate = processor.rates?.iter().find(|it| (it.kind, it.element_type) == (kind, element))?;
    Some(thousands(rate.operations_per_cu_clock.into()))
}

fn peak(gpu: &Gpu, kind: RateKind, element: ElementType) -> Option<String> {
    gpu.product?.peak(kind, element).map(tflops)
}

/// `?` in place of a figure, unless the processor is known to have no such instructions.
fn unknown(processor: &Processor, kind: RateKind, element: ElementType) -> Option<String> {
    let has = match (kind, element) {
        (RateKind::Vector, ElementType::F64 | ElementType::F32) => Some(true),
        (RateKind::Vector, ElementType::F16) => processor.supports(Capability::F16),
        (RateKind::Vector, ElementType::Bf16) => match processor.supports(Capability::Bf16Arith) {
            Some(false) => processor.supports(Capability::DotBf16),
            known_or_not => known_or_not,
        },
        (RateKind::Vector, _) => processor.supports(format!("dot-{element}").parse().ok()?),
        (RateKind::Matrix, _) => processor.supports(format!("matrix-{element}").parse().ok()?),
    };
    (has != Some(false)).then(|| "?".into())
}

/// Writes a line for each cache that is there and of which something is known.
pub(super) fn write_caches(out: &mut dyn Write, look: Look, gpu: Gpu) -> io::Result<()> {
    let caches = &gpu.target.processor.caches;
    let shared = caches.shared_by_cus.map(|units| format!("{units} CUs"));
    let card = Some(if gpu.product.is_some() {
        "the card"
    } else {
        "the card; name a product for the size"
    });
    let rows = [
        ("vector", caches.vector_kib, caches.vector_line_bytes, Some("each CU")),
        ("scalar", caches.scalar_kib, caches.scalar_line_bytes, shared.as_deref()),
        ("instruction", caches.instruction_kib, caches.instruction_line_bytes, shared.as_deref()),
        (
            "graphics L1",
            caches.graphics_l1_kib,
            caches.graphics_l1_line_bytes,
            Some("a shader array"),
        ),
        ("L2", gpu.product.and_then(|it| it.l2_kib), caches.l2_line_bytes, card),
        ("last level", gpu.product.and_then(llc_kib), caches.llc_line_bytes, card),
    ];
    let columns = [
        ("Caches", Align::Left),
        ("size", Align::Right),
        ("line", Align::Right),
        ("for", Align::Left),
    ];
    let (mut table, mut is_empty) = (Table::new(columns).indent(INDENT), true);
    for (name, kib, line, users) in rows {
        if kib == Some(0) || (kib.is_none() && line.is_none()) {
            continue;
        }
        let figures = [size(kib), line.map(|bytes| format!("{bytes} B"))].map(Cell::optional);
        let users = Cell::plain(users.unwrap_or_default());
        table.row([Cell::plain(name)].into_iter().chain(figures).chain([users]));
        is_empty = false;
    }
    if is_empty {
        return write_sentences(out, look, &[("Caches", Some("unknown".into()))]);
    }
    table.write(out, look)
}

/// Writes a product's peaks, or else its processor's rates.
pub(super) fn write_rates(out: &mut dyn Write, look: Look, gpu: Gpu) -> io::Result<()> {
    let processor = gpu.target.processor;
    if processor.rates.is_none() {
        return write_sentences(out, look, &[("Rates", Some("unknown".into()))]);
    }
    let has_peaks = gpu.product.is_some_and(|product| product.peaks.is_some());
    let figure = |kind, element| {
        if has_peaks { peak(&gpu, kind, element) } else { rate(processor, kind, element) }
    };
    let is_known = |&element: &ElementType| KINDS.iter().any(|&it| figure(it, element).is_some());
    let types: Vec<_> = TYPES.into_iter().filter(is_known).collect();
    let heading = if has_peaks { "Peak TFLOPS" } else { "Ops/CU/clock" };
    let columns = types.iter().map(|element| (element.to_string(), Align::Right));
    let mut table =
        Table::new([(heading.into(), Align::Left)].into_iter().chain(columns)).indent(INDENT);
    for kind in KINDS {
        if types.iter().any(|&element| figure(kind, element).is_some()) {
            let cell =
                |&it| Cell::optional(figure(kind, it).or_else(|| unknown(processor, kind, it)));
            table.row([Cell::plain(kind)].into_iter().chain(types.iter().map(cell)));
        }
    }
    table.write(out, look)?;
    if let Some(product) = gpu.product.filter(|_| !has_peaks) {
        let clock = product.clock_mhz.is_none().then_some("clock");
        let units = product.compute_units.is_none().then_some("CU count");
        let unknown = join([clock, units].into_iter().flatten(), " and ");
        let remark = format!("Its peaks are unknown, for want of its {unknown}.");
        writeln!(out, "{:INDENT$}{}", "", look.paint(Tone::Faint, remark))?;
    }
    Ok(())
}

/// Adds the caches, and the peaks of products. Rates are added unless all have peaks.
pub(super) fn add_rows(table: &mut Comparison<(&Processor, &Gpu)>, gpus: &[Gpu]) {
    let mut cache_row = |label, figure: fn(&Gpu) -> Option<String>| {
        if gpus.iter().any(|gpu| figure(gpu).is_some()) {
            table.optional_row(label, |(_, gpu)| figure(gpu).or(Some("?".into())));
        }
    };
    cache_row("vector cache", |gpu| size(gpu.target.processor.caches.vector_kib));
    cache_row("vector cache line", |gpu| {
        gpu.target.processor.caches.vector_line_bytes.map(|bytes| format!("{bytes} B"))
    });
    cache_row("scalar cache", |gpu| size(gpu.target.processor.caches.scalar_kib));
    cache_row("instruction cache", |gpu| size(gpu.target.processor.caches.instruction_kib));
    if gpus.iter().any(|gpu| matches!(gpu.target.processor.caches.graphics_l1_kib, Some(1..))) {
        cache_row("graphics L1", |gpu| size(gpu.target.processor.caches.graphics_l1_kib));
    }
    cache_row("L2", |gpu| size(gpu.product?.l2_kib));
    cache_row("last-level cache", |gpu| size(llc_kib(gpu.product?)));
    if !gpus.iter().all(|gpu| gpu.product.is_some_and(|product| product.peaks.is_some())) {
        for (kind, element) in kinds_and_types() {
            if gpus.iter().any(|gpu| rate(gpu.target.processor, kind, element).is_some()) {
                table.optional_row(&format!("{kind} {element} ops/CU/clock"), |(p, _)| {
                    rate(p, kind, element).or_else(|| unknown(p, kind, element))
                });
            }
        }
    }
    for (kind, element) in kinds_and_types() {
        let unit =
            if matches!(element, ElementType::I8 | ElementType::I4) { "TOPS" } else { "TFLOPS" };
        if gpus.iter().any(|gpu| peak(gpu, kind, element).is_some()) {
            table.optional_row(&format!("{kind} {element} {unit}"), |(p, gpu)| {
                peak(gpu, kind, element).or_else(|| gpu.product.and(unknown(p, kind, element)))
            });
        }
    }
}
