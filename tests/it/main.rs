//! Tests that need only Rust and the files in this repository.

mod advice;
mod baseline;
mod compat;
mod config;
mod database;
mod devices;
mod diff;
mod lint;
mod occupancy;
mod show;
mod spelling;
mod support;
