//! Serializes a record's fields as CSV cells, so that CSV and JSON derive from one definition.
//!
//! `csv`'s own serializer rejects flattened fields, and does not distinguish text, which needs formula escaping.

use serde::ser::{self, Impossible, Serialize, SerializeMap, SerializeStruct, Serializer};

#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Text(&'a str),
    Unsigned(u64),
    /// Any other number, a boolean or an empty value.
    Scalar(&'a str),
}

/// Visits the values of a record's fields. Lists and maps are skipped.
pub fn visit_values(record: &impl Serialize, visit: impl FnMut(Cell<'_>)) {
    let _ = record.serialize(&mut CellSerializer { visit, is_visiting_names: false, depth: 0 });
}

/// Visits the names of the fields that [`visit_values`] visits.
pub fn visit_names(record: &impl Serialize, visit: impl FnMut(Cell<'_>)) {
    let _ = record.serialize(&mut CellSerializer { visit, is_visiting_names: true, depth: 0 });
}

#[derive(Debug, thiserror::Error)]
#[error("a list or a map cannot be a CSV cell")]
pub struct NestedValueError;

impl ser::Error for NestedValueError {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

struct CellSerializer<F> {
    visit: F,
    is_visiting_names: bool,
    depth: u8,
}

impl<F: FnMut(Cell<'_>)> CellSerializer<F> {
    #[inline(always)]
    fn visit_value(&mut self, cell: Cell<'_>) -> Result<(), NestedValueError> {
        if !self.is_visiting_names {
            (self.visit)(cell);
        }
        Ok(())
    }

    #[inline(always)]
    fn visit_field(
        &mut self,
        name: &(impl Serialize + ?Sized),
        value: &(impl Serialize + ?Sized),
    ) -> Result<(), NestedValueError> {
        if value.serialize(&mut *self).is_ok() && self.is_visiting_names {
            self.is_visiting_names = false;
            name.serialize(&mut *self)?;
            self.is_visiting_names = true;
        }
        Ok(())
    }

    fn enter_record(&mut self) -> Result<&mut Self, NestedValueError> {
        if std::mem::replace(&mut self.depth, 1) == 0 { Ok(self) } else { Err(NestedValueError) }
    }
}

macro_rules! serialize_cells {
    ($($method:ident($($argument:ident: $type:ty),*) => $cell:expr;)*) => {
        $(#[inline] fn $method(self, $($argument: $type),*) -> Result<(), NestedValueError> { self.visit_value($cell) })*
    };
}

macro_rules! reject_nested {
    ($($method:ident($($type:ty),*) -> $output:ty;)*) => {
        $(fn $method(self, $(_: $type),*) -> Result<$output, NestedValueError> { Err(NestedValueError) })*
    };
}

type Unsupported = Impossible<(), NestedValueError>;

impl<F: FnMut(Cell<'_>)> Serializer for &mut CellSerializer<F> {
    type Ok = ();
    type Error = NestedValueError;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeSeq = Unsupported;
    type SerializeTuple = Unsupported;
    type SerializeTupleStruct = Unsupported;
    type SerializeTupleVariant = Unsupported;
    type SerializeStructVariant = Unsupported;

    serialize_cells! {
        serialize_u8(number: u8) => Cell::Unsigned(number.into());
        serialize_u16(number: u16) => Cell::Unsigned(number.into());
        serialize_u32(number: u32) => Cell::Unsigned(number.into());
        serialize_u64(number: u64) => Cell::Unsigned(number);
        serialize_i8(number: i8) => Cell::Scalar(itoa::Buffer::new().format(number));
        serialize_i16(number: i16) => Cell::Scalar(itoa::Buffer::new().format(number));
        serialize_i32(number: i32) => Cell::Scalar(itoa::Buffer::new().format(number));
        serialize_i64(number: i64) => Cell::Scalar(itoa::Buffer::new().format(number));
        serialize_f32(number: f32) => Cell::Scalar(&number.to_string());
        serialize_f64(number: f64) => Cell::Scalar(&number.to_string());
        serialize_bool(flag: bool) => Cell::Scalar(if flag { "true" } else { "false" });
        serialize_char(character: char) => Cell::Text(&character.to_string());
        serialize_str(text: &str) => Cell::Text(text);
        serialize_none() => Cell::Scalar("");
        serialize_unit() => Cell::Scalar("");
        serialize_unit_struct(_name: &'static str) => Cell::Scalar("");
        serialize_unit_variant(_name: &'static str, _index: u32, variant: &'static str) => Cell::Text(variant);
    }
    reject_nested! {
        serialize_bytes(&[u8]) -> ();
        serialize_seq(Option<usize>) -> Unsupported;
        serialize_tuple(usize) -> Unsupported;
        serialize_tuple_struct(&'static str, usize) -> Unsupported;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Unsupported;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Unsupported;
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), NestedValueError> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), NestedValueError> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: ?Sized>(
        self,
        _: &str,
        _: u32,
        _: &str,
        _: &T,
    ) -> Result<(), NestedValueError> {
        Err(NestedValueError)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, NestedValueError> {
        self.enter_record()
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, NestedValueError> {
        self.enter_record()
    }
}

impl<F: FnMut(Cell<'_>)> SerializeStruct for &mut CellSerializer<F> {
    type Ok = ();
    type Error = NestedValueError;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), NestedValueError> {
        self.visit_field(name, value)
    }

    fn end(self) -> Result<(), NestedValueError> {
        Ok(())
    }
}

/// A struct with a flattened field is serialized as a map, through `serialize_entry`.
impl<F: FnMut(Cell<'_>)> SerializeMap for &mut CellSerializer<F> {
    type Ok = ();
    type Error = NestedValueError;

    #[inline]
    fn serialize_entry<K: Serialize + ?Sized, V: Serialize + ?Sized>(
        &mut self,
        name: &K,
        value: &V,
    ) -> Result<(), NestedValueError> {
        self.visit_field(name, value)
    }

    fn serialize_key<T: ?Sized>(&mut self, _: &T) -> Result<(), NestedValueError> {
        Err(NestedValueError)
    }

    fn serialize_value<T: ?Sized>(&mut self, _: &T) -> Result<(), NestedValueError> {
        Err(NestedValueError)
    }

    fn end(self) -> Result<(), NestedValueError> {
        Ok(())
    }
}
