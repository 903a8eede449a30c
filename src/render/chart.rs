//! Text for charts.
