//! Tests that need only Rust and the files in this repository.

mod advice;
mod agreement;
mod baseline;
mod build;
mod code_objects;
mod compat;
mod config;
mod containers;
mod damage;
mod database;
mod devices;
mod diff;
mod docs;
mod gates;
mod image;
mod inspect;
mod kernels;
mod lint;
mod occupancy;
mod release;
mod report;
mod show;
mod snapshots;
mod spelling;
mod support;
mod topology;
