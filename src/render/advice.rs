//! Text for advices.
