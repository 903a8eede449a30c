//! A lint report for people and for pull requests.

mod github;
mod human;
mod markdown;

pub use github::write_github;
pub use human::{write_human, write_page, write_rules};
pub use markdown::write_markdown;
