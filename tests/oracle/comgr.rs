//! comgr.
