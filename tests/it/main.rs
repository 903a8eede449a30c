//! Tests that need only Rust and the files in this repository.

mod advice;
mod database;
mod devices;
mod occupancy;
mod show;
mod spelling;
mod support;
