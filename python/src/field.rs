//! Attributes that convert one field of a serde type at a time, for results that must be cheap.

use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;
use pyo3::types::{PyCFunction, PyDict};
use pyo3::{PyClass, intern};
use pythonize::PythonizeError;
use serde::Serialize;
use serde::ser::{Error, Impossible, SerializeStruct, Serializer};

use crate::record::{Record, plain};

/// A class whose attributes are the fields of a Rust struct.
pub trait View: PyClass<Frozen = True> + Sync {
    type Fields: Record;

    fn fields(&self) -> &Self::Fields;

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
            let fields = view.cast::<V>()?.get().fields();
            let value = fields.serialize(Picker { py, name: &key, found: None })?;
            let value = value.ok_or_else(|| PyAttributeError::new_err(key.clone()))?;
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

/// Serialises a struct to the value of its field `name`.
struct Picker<'a, 'py> {
    py: Python<'py>,
    name: &'a str,
    found: Option<Bound<'py, PyAny>>,
}

impl<'py> SerializeStruct for Picker<'_, 'py> {
    type Ok = Option<Bound<'py, PyAny>>;
    type Error = PythonizeError;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Self::Error> {
        if name == self.name {
            self.found = Some(plain(self.py, value)?);
        }
        Ok(())
    }

    fn end(self) -> Result<Self::Ok, Self::Error> {
        Ok(self.found)
    }
}

macro_rules! refuse {
    ($($method:ident $(<$value:ident>)? ($($argument:ty),*) -> $result:ident;)*) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (
            self,
            $(_: $argument),*
        ) -> Result<Self::$result, Self::Error> {
            Err(Error::custom("only a struct has fields"))
        }
    )*};
}

impl<'py> Serializer for Picker<'_, 'py> {
    type Ok = Option<Bound<'py, PyAny>>;
    type Error = PythonizeError;
    type SerializeStruct = Self;
    type SerializeSeq = Impossible<Self::Ok, Self::Error>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Self::Error> {
        Ok(self)
    }

    refuse! {
        serialize_bool(bool) -> Ok;
        serialize_i8(i8) -> Ok;
        serialize_i16(i16) -> Ok;
        serialize_i32(i32) -> Ok;
        serialize_i64(i64) -> Ok;
        serialize_u8(u8) -> Ok;
        serialize_u16(u16) -> Ok;
        serialize_u32(u32) -> Ok;
        serialize_u64(u64) -> Ok;
        serialize_f32(f32) -> Ok;
        serialize_f64(f64) -> Ok;
        serialize_char(char) -> Ok;
        serialize_str(&str) -> Ok;
        serialize_bytes(&[u8]) -> Ok;
        serialize_none() -> Ok;
        serialize_some<T>(&T) -> Ok;
        serialize_unit() -> Ok;
        serialize_unit_struct(&str) -> Ok;
        serialize_unit_variant(&str, u32, &str) -> Ok;
        serialize_newtype_struct<T>(&str, &T) -> Ok;
        serialize_newtype_variant<T>(&str, u32, &str, &T) -> Ok;
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant;
    }
}
