//! Text for diff.
