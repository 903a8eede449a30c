//! Text for devices.
