//! kfd.
