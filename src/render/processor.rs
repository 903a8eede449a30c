//! Text for processors.
