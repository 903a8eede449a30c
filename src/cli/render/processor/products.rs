//! Many products, a line for each.

use std::io::{self, Write};

use serde::Serialize;

use super::compute_units;
use super::speed::{kinds_and_types, tflops};
use crate::cli::render::{Align, Cell, Look, Table, Tone, csv};
use crate::isa::{ElementType, Processor, Product, RateKind};

/// The JSON of `list --products`.
#[derive(Serialize, schemars::JsonSchema)]
pub struct ProductList {
    /// The products, in the order of their processors.
    products: Vec<ProductRecord>,
}

/// A product and its processor.
#[derive(Serialize, schemars::JsonSchema)]
struct ProductRecord {
    #[serde(flatten)]
    product: &'static Product,
    /// The name of its processor.
    processor: &'static str,
}

impl ProductList {
    /// The products that are built on `processors`.
    pub fn new(processors: &[&'static Processor]) -> Self {
        let mut products = Vec::new();
        for processor in processors {
            let record = |product| ProductRecord { product, processor: processor.name };
            products.extend(processor.products.iter().map(record));
        }
        Self { products }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.products.is_empty()
    }

    pub(crate) fn write(&self, out: &mut dyn Write, look: Look) -> io::Result<()> {
        let figures = ["CUs", "MHz", "GiB", "GB/s", "f32", "matrix"].map(|it| (it, Align::Right));
        let columns = [("processor", Align::Left)].into_iter().chain(figures);
        let mut table = Table::new(columns.chain([("product", Align::Left)]));
        for ProductRecord { product, processor } in &self.products {
            table.row([
                Cell::new(Tone::Accent, processor),
                Cell::optional(compute_units(product)),
                Cell::optional(product.clock_mhz),
                Cell::optional(product.memory_gib),
                Cell::optional(product.peak_gbps),
                Cell::optional(product.peak(RateKind::Vector, ElementType::F32).map(tflops)),
                Cell::optional(product.peak(RateKind::Matrix, ElementType::F16).map(tflops)),
                Cell::plain(product.name),
            ]);
        }
        table.write(out, look)?;
        let legend = "f32 is the vector peak and matrix the dense f16 peak, both in TFLOPS.";
        writeln!(out, "\n{}", look.paint(Tone::Faint, legend))
    }

    /// An empty cell is unknown, or a peak that the product does not have.
    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        type Column = (&'static str, fn(&Product) -> Option<u32>);
        let figures: [Column; 7] = [
            ("gpus_per_card", |product| Some(product.gpus_per_card)),
            ("compute_units", |product| product.compute_units),
            ("memory_gib", |product| product.memory_gib),
            ("peak_gbps", |product| product.peak_gbps),
            ("clock_mhz", |product| product.clock_mhz),
            ("l2_kib", |product| product.l2_kib),
            ("llc_mib", |product| product.llc_mib),
        ];
        // The columns do not depend on the filters.
        let every_product = || crate::isa::processors().iter().flat_map(|it| it.products);
        let peaks: Vec<_> = kinds_and_types()
            .filter(|&(kind, element)| every_product().any(|it| it.peak(kind, element).is_some()))
            .collect();

        let mut header = vec!["name".to_string(), "processor".into()];
        header.extend(figures.map(|(name, _)| name.into()));
        header.extend(peaks.iter().map(|(kind, element)| format!("{kind}_{element}_tflops")));
        let mut rows = vec![header];
        for &ProductRecord { product, processor } in &self.products {
            let mut row = vec![product.name.to_string(), processor.into()];
            row.extend(figures.map(|(_, figure)| csv::optional(figure(product))));
            for &(kind, element) in &peaks {
                row.push(csv::optional(product.peak(kind, element).map(|peak| peak.tflops())));
            }
            rows.push(row);
        }
        csv::write(out, rows)
    }
}
