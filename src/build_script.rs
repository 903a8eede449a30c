//! Linting from a build script.
