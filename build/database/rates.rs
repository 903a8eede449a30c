//! Each processor's operations per CU and clock, and from those each product's peaks.

use super::rows::{Result, Row};
use super::shared::matrix::MatrixRow;
use super::shared::rows::variant;

/// The columns of `vector-rates.csv`.
const VECTOR_TYPES: [&str; 4] = ["f64", "f32", "f16", "i8"];
const MATRIX_TYPES: [&str; 10] =
    ["f64", "f32", "xf32", "f16", "bf16", "fp8", "fp6", "fp4", "i8", "i4"];

struct Rate {
    kind: &'static str,
    element: &'static str,
    per_cu_clock: u32,
}

#[derive(Default)]
pub struct Rates(Vec<Rate>);

impl Rates {
    /// From a processor's row of `vector-rates.csv`, its matrix instructions and its SIMDs per CU.
    pub fn new(vector: Option<&Row>, matrices: &[&MatrixRow], simds: u32) -> Result<Self> {
        let mut rates = Vec::new();
        for element in VECTOR_TYPES {
            let rate = vector.map(|row| row.optional_number(element)).transpose()?.flatten();
            rates.extend(rate.map(|per_cu_clock| Rate { kind: "Vector", element, per_cu_clock }));
        }
        for element in MATRIX_TYPES {
            let rate = matrices.iter().filter_map(|row| dense_rate(row, element, simds)).max();
            rates.extend(rate.map(|per_cu_clock| Rate { kind: "Matrix", element, per_cu_clock }));
        }
        Ok(Self(rates))
    }

    /// The field of a processor.
    pub fn field(&self) -> String {
        let rates = self.0.iter().map(|rate| {
            format!("Rate {{ {}, operations_per_cu_clock: {} }}", rate.label(), rate.per_cu_clock)
        });
        format!("rates: {}", known_list(rates.collect()))
    }

    /// The fields of a product that give its speed.
    pub fn product_fields(&self, product: &Row) -> Result<String> {
        let clock = product.optional_number("clock_mhz")?;
        let own_f64_rate = product.optional_number("f64_rate")?;
        let mut peaks = Vec::new();
        if let (Some(clock), Some(units)) = (clock, product.optional_number("compute_units")?) {
            for rate in &self.0 {
                let per_cu_clock = match (rate.kind, rate.element, own_f64_rate) {
                    ("Vector", "f64", Some(own)) => own,
                    _ => rate.per_cu_clock,
                };
                let mflops = u64::from(per_cu_clock) * u64::from(units) * u64::from(clock);
                peaks.push(format!("Peak {{ {}, mflops: {mflops} }}", rate.label()));
            }
        }
        Ok(format!("clock_mhz: {clock:?}, peaks: {}", known_list(peaks)))
    }
}

impl Rate {
    fn label(&self) -> String {
        let (kind, element) = (self.kind, variant(self.element));
        format!("kind: RateKind::{kind}, element_type: ElementType::{element}")
    }
}

/// What one instruction reaches with dense inputs of this type, if it takes them.
fn dense_rate(row: &MatrixRow, element: &str, simds: u32) -> Option<u32> {
    let cycles = match (row.types[0], element) {
        _ if row.is_sparse => None,
        ("f8f6f4", "fp8") => row.cycles,
        ("f8f6f4", "fp6" | "fp4") => row.narrow_cycles,
        (input, _) if input == element => row.cycles,
        _ => None,
    };
    let [m, n, k] = row.shape;
    Some(2 * m * n * k * row.blocks * simds / cycles?)
}

fn known_list(items: Vec<String>) -> String {
    if items.is_empty() { "None".into() } else { format!("Some(&[{}])", items.join(", ")) }
}
