//! Text for lint.
