//! Analysed kernels as text for people: a page for one, and a ranking of many.

mod builds;
mod findings;
mod loops;
mod page;
mod plot;
mod pressure;
mod quotes;
mod ranking;
mod sites;
mod spills;

pub use page::Pages;
pub use ranking::write_ranking;

use crate::analyze::AnalyzedKernel;
use crate::scan::Summary;

/// The JSON of `analyze`, which is written piece by piece.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct AnalyzedKernelList {
    kernels: Vec<AnalyzedKernel>,
    #[serde(flatten)]
    summary: Summary,
}
