//! The files of `data/instructions` that the database reads too, and so needs no feature for.

#![cfg_attr(any(test, not(feature = "code")), allow(dead_code))]

pub mod matrix;
pub mod rows;
pub mod sets;
