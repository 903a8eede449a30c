//! What to read: paths, bytes and open files, alone or several.

use std::path::PathBuf;
use std::sync::Arc;

use isa_info::scan::Input;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyMemoryView, PyString};

use crate::errors::nothing_to_examine;

/// A `bytes` object, which is read in place.
#[derive(Clone)]
pub struct SharedBytes(Arc<PyBackedBytes>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub enum Part {
    Path(PathBuf),
    Bytes(SharedBytes),
}

impl Part {
    /// `None` for an object of any other type.
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let bytes = if object.is_instance_of::<PyBytes>() {
            object.clone()
        } else if object.is_instance_of::<PyString>() || object.hasattr("__fspath__")? {
            return Ok(Some(Self::Path(object.extract()?)));
        } else if let Ok(view) = PyMemoryView::from(object) {
            // A copy, as another thread could change the buffer during the scan.
            view.call_method0("tobytes")?
        } else if object.hasattr("read")? {
            object.call_method0("read")?
        } else {
            return Ok(None);
        };
        Ok(Some(Self::Bytes(SharedBytes(Arc::new(bytes.extract()?)))))
    }
}

/// The inputs of one call; never empty.
pub struct Source(pub Vec<Part>);

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Some(part) = Part::of(&object)? {
            return Ok(Self(vec![part]));
        }
        let wrong_type = |object: &Bound<'_, PyAny>| {
            let class = object.get_type();
            PyTypeError::new_err(format!("expected a path, bytes or a list of them, not {class}"))
        };
        let items = object.try_iter().map_err(|_| wrong_type(&object))?;
        let part = |item: Bound<'_, PyAny>| Part::of(&item)?.ok_or_else(|| wrong_type(&item));
        let parts: Vec<_> = items.map(|item| part(item?)).collect::<PyResult<_>>()?;
        if parts.is_empty() {
            return Err(nothing_to_examine("the list of inputs is empty"));
        }
        Ok(Self(parts))
    }
}

impl Source {
    /// Several buffers get their index in their name, as results are grouped by name.
    pub fn inputs(&self) -> Vec<Input> {
        let input = |(index, part): (usize, &Part)| match part {
            Part::Path(path) => path.into(),
            Part::Bytes(bytes) if self.0.len() == 1 => Input::bytes("<bytes>", bytes.clone()),
            Part::Bytes(bytes) => Input::bytes(&format!("<bytes {index}>"), bytes.clone()),
        };
        self.0.iter().enumerate().map(input).collect()
    }
}
