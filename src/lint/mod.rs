//! Checks of built GPU code against rules, budgets and a baseline.

mod config;
mod rule;

pub use config::{Config, ConfigError};
pub use rule::{Level, Rule, UnknownRule};
