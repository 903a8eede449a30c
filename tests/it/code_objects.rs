//! code_objects.
