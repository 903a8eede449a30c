//! Text for compat.
