//! Attributes that convert one field of a serde type at a time, for results that must be cheap.

use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;
use pyo3::types::{PyCFunction, PyDict};
use pyo3::{PyClass, intern};

use crate::record::{Record, plain};

/// A class whose attributes are the fields of a Rust struct.
pub trait View: PyClass<Frozen = True> + Sync {
    type Fields: Record;

    fn fields(&self) -> &Self::Fields;

    /// The field `name`, as `json.loads` would give it.
    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>>;

    /// For `__reduce__`: the figures are pickled as a record.
    fn reduce<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((Self::Fields::class(py)?, (plain(py, self.fields())?,)))
    }
}

pub type Reduced<'py> = (Bound<'py, PyAny>, (Bound<'py, PyAny>,));

/// Gives the class a documented property for each field that it has no getter for.
pub fn add_properties<V: View>(py: Python<'_>) -> PyResult<()> {
    let (class, record) = (py.get_type::<V>(), V::Fields::class(py)?);
    let property = py.import("builtins")?.getattr("property")?;
    let nested = record.getattr("_nested")?;
    let schema = V::Fields::schema();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        if class.hasattr(name)? {
            continue;
        }
        let (key, nested) = (name.clone(), nested.cast::<PyDict>()?.get_item(name)?.map(Py::from));
        let getter = PyCFunction::new_closure(py, None, None, move |arguments, _| {
            let (py, view) = (arguments.py(), arguments.get_item(0)?);
            let value = view.cast::<V>()?.get().field(py, &key)?;
            match &nested {
                Some(class) => class.call_method1(py, intern!(py, "_wrap"), (value,)),
                None => Ok(value.unbind()),
            }
        })?;
        let doc = field["description"].as_str();
        class.setattr(name, property.call1((getter, py.None(), py.None(), doc))?)?;
    }
    record.call_method1("register", (class,)).map(drop)
}
