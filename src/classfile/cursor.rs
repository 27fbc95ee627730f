//! The bounds-checked reader of class-file bytes.

use std::ops::Range;

use super::{ClassError, ClassErrorKind};

/// A byte range of a class file, as reported by [`ClassFile::parse_traced`](super::ClassFile::parse_traced).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The specification's name for the item, such as `magic`, `cp_info` or `max_stack`.
    pub name: &'static str,
    /// The byte offsets of the item in the file.
    pub range: Range<usize>,
}

/// Reads named items in order, and calls `trace` with each. An empty `trace` compiles to nothing.
pub(super) struct Cursor<'a, T> {
    pub bytes: &'a [u8],
    pub position: usize,
    pub trace: T,
}

impl<'a, T: FnMut(Item)> Cursor<'a, T> {
    pub fn new(bytes: &'a [u8], trace: T) -> Self {
        Self { bytes, position: 0, trace }
    }

    #[inline(always)]
    pub fn read_bytes(&mut self, length: usize, name: &'static str) -> Result<&'a [u8], ClassError> {
        let range = self.position..self.position.wrapping_add(length);
        let Some(item_bytes) = self.bytes.get(range.clone()) else {
            return Err(ClassErrorKind::Truncated(name).with_offset(self.position));
        };
        self.position = range.end;
        (self.trace)(Item { name, range });
        Ok(item_bytes)
    }

    #[inline(always)]
    pub fn read_u16(&mut self, name: &'static str) -> Result<u16, ClassError> {
        self.read_bytes(2, name).map(|bytes| read_u16_at(bytes, 0))
    }

    #[inline(always)]
    pub fn read_u32(&mut self, name: &'static str) -> Result<u32, ClassError> {
        self.read_bytes(4, name).map(|bytes| read_u32_at(bytes, 0))
    }

    /// The bytes from the offset `start` to `position`.
    #[inline]
    pub fn get_bytes_since(&self, start: usize) -> &'a [u8] {
        &self.bytes[start..self.position]
    }
}

/// Panics if `offset` is out of bounds, so the parser must have checked the length of `bytes`.
#[inline]
pub(super) fn read_u16_at(bytes: &[u8], offset: usize) -> u16 {
    u16::from_be_bytes(read_array_at(bytes, offset))
}

/// Panics if `offset` is out of bounds, so the parser must have checked the length of `bytes`.
#[inline]
pub(super) fn read_u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_be_bytes(read_array_at(bytes, offset))
}

#[inline]
pub(super) fn read_array_at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    bytes[offset..offset + N].try_into().expect("the slice has N bytes")
}
