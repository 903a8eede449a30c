//! Arguments in the forms that Python users and the command's users write them.

use isa_info::cli::frontend::{parse_bytes, parse_extent};
use isa_info::device::parse_override;
use isa_info::isa::{Gpu, RocmVersion};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::errors::{bad_name, bad_value};
use crate::record::class;

/// Declares a wrapper, and how an argument converts into it.
macro_rules! argument {
    ($(#[$meta:meta])* $name:ident($type:ty) = |$object:ident| $convert:expr) => {
        $(#[$meta])*
        pub struct $name(pub $type);

        impl FromPyObject<'_, '_> for $name {
            type Error = PyErr;

            fn extract($object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                Ok(Self($convert))
            }
        }
    };
}

argument! {
    /// An integer that is not negative.
    Count(u32) = |object| at_least(0, &object)?
}

argument! {
    /// An integer above 0.
    Positive(u32) = |object| at_least(1, &object)?
}

argument! {
    /// `32768` or `"32k"`.
    Bytes(u32) = |object| match object.cast::<PyString>() {
        Ok(text) => parse_bytes(text.to_str()?).map_err(bad_value)?,
        Err(_) => at_least(0, &object)?,
    }
}

argument! {
    /// `256`, `"16x16"` or `(16, 16)`.
    Extent(u32) = |object| extent(&object)?
}

argument! {
    /// An [`Extent`] of work-groups, of which there can be many.
    Grid(u64) = |object| extent(&object)?
}

argument! {
    /// A release such as `"6.2"`.
    Release(RocmVersion) = |object| object.extract::<&str>()?.parse().map_err(bad_value)?
}

argument! {
    /// A value of `HSA_OVERRIDE_GFX_VERSION`, such as `"11.0.0"`.
    Override(String) = |object| {
        let claimed = parse_override(object.extract::<&str>()?.trim()).map_err(bad_value)?;
        claimed.version.to_string()
    }
}

argument! {
    /// Any name of a GPU, or a `Processor`.
    Named(Gpu) = |object| isa_info::gpu(text(&object)?.to_str()?).map_err(bad_name)?
}

argument! {
    /// One text, several or `None`.
    #[derive(Default)]
    Texts(Vec<String>) = |object| {
        let owned = |item: &Bound<'_, PyAny>| PyResult::Ok(text(item)?.to_str()?.to_owned());
        match object.try_iter() {
            _ if object.is_none() => Vec::new(),
            Ok(items) if !object.is_instance_of::<PyString>() => {
                items.map(|item| owned(&item?)).collect::<PyResult<_>>()?
            }
            _ => vec![owned(&object)?],
        }
    }
}

impl Texts {
    /// The GPUs that these names, or lists of names, stand for.
    pub fn gpus(&self) -> PyResult<Vec<Gpu>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        isa_info::gpus(&self.0.join(";")).map_err(bad_name)
    }
}

/// A string, or the target ID of a `Processor`.
fn text<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyString>> {
    if !object.is_instance_of::<PyString>()
        && object.is_instance(&class(object.py(), "Processor")?)?
    {
        return Ok(object.getattr("target")?.cast_into()?);
    }
    Ok(object.clone().cast_into()?)
}

fn at_least<T: TryFrom<u64>>(least: u64, object: &Bound<'_, PyAny>) -> PyResult<T> {
    let number = match object.extract::<u64>() {
        Err(error) if error.is_instance_of::<PyOverflowError>(object.py()) => None,
        number => Some(number?),
    };
    number.filter(|&number| number >= least).and_then(|n| n.try_into().ok()).ok_or_else(|| {
        let bits = 8 * size_of::<T>();
        bad_value(format!("expected a number from {least} to 2**{bits} - 1, not {object}"))
    })
}

fn extent<T: TryFrom<u64>>(object: &Bound<'_, PyAny>) -> PyResult<T> {
    if let Ok(text) = object.cast::<PyString>() {
        parse_extent(text.to_str()?).map_err(bad_value)
    } else if object.is_instance_of::<PyTuple>() || object.is_instance_of::<PyList>() {
        let dimensions = object.extract::<Vec<i64>>()?;
        parse_extent(&dimensions.iter().map(i64::to_string).collect::<Vec<_>>().join("x"))
            .map_err(bad_value)
    } else {
        at_least(1, object)
    }
}
