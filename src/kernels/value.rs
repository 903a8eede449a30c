//! The kinds of value that a record's fields have.

use std::sync::Arc;

use super::SizeSource;
use crate::isa::{TargetId, WaveSize};
use crate::occupancy::Limiters;

/// A field's value, for writers that go through all fields.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub(crate) enum Value<'a> {
    Number(u64),
    Flag(bool),
    /// Our own text, which needs no escaping.
    Word(&'a str),
    /// Text from a file or a user.
    Text(&'a str),
    Target(TargetId),
    Limiters(Limiters),
}

pub(super) trait Field {
    /// `None` is unknown.
    fn value(&self) -> Option<Value<'_>>;

    #[inline(always)]
    fn number(&self) -> Option<u64> {
        match self.value()? {
            Value::Number(number) => Some(number),
            Value::Flag(flag) => Some(flag.into()),
            Value::Word(_) | Value::Text(_) | Value::Target(_) | Value::Limiters(_) => None,
        }
    }
}

macro_rules! fields {
    ($($type:ty => |$own:ident| $value:expr;)*) => {$(
        impl Field for $type {
            #[inline(always)]
            fn value(&self) -> Option<Value<'_>> {
                let $own = self;
                Some($value)
            }
        }
    )*};
}

fields! {
    u8 => |number| Value::Number((*number).into());
    u32 => |number| Value::Number((*number).into());
    u64 => |number| Value::Number(*number);
    WaveSize => |size| Value::Number(size.lanes().into());
    bool => |flag| Value::Flag(*flag);
    &'static str => |word| Value::Word(word);
    SizeSource => |source| Value::Word(source.into());
    Arc<str> => |text| Value::Text(text);
    String => |text| Value::Text(text);
    TargetId => |target| Value::Target(*target);
    Limiters => |limiters| Value::Limiters(*limiters);
}

impl<T: Field> Field for Option<T> {
    #[inline(always)]
    fn value(&self) -> Option<Value<'_>> {
        self.as_ref()?.value()
    }
}

/// The reverse of [`Field::number`].
pub(super) trait FromNumber: Sized {
    /// `None` if the type has no such value.
    fn from_number(number: Option<u64>) -> Option<Self>;
}

impl FromNumber for bool {
    fn from_number(number: Option<u64>) -> Option<Self> {
        Some(number? != 0)
    }
}

macro_rules! optional_numbers {
    ($($type:ty => $convert:expr;)*) => {$(
        impl FromNumber for Option<$type> {
            fn from_number(number: Option<u64>) -> Option<Self> {
                number.map_or(Some(None), |number| $convert(number).map(Some))
            }
        }
    )*};
}

optional_numbers! {
    u64 => Some;
    u32 => |number| u32::try_from(number).ok();
    bool => |number| Some(number != 0);
    WaveSize => |number| WaveSize::try_from(u32::try_from(number).ok()?).ok();
}
