//! Attributes (JVMS 4.7). Only `Code` is parsed; the others are skipped by their length.

use super::cursor::{Cursor, read_u16_at, read_u32_at};
use super::{ClassError, ClassErrorKind, ConstantPool, Item, PoolIndex};

const HEADER_LENGTH: usize = 6;
const HANDLER_LENGTH: usize = 8;

/// One attribute, undecoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'a> {
    /// The index of the attribute's name, which is always a Utf8 constant.
    pub name: PoolIndex,
    /// The bytes after `attribute_length`.
    pub info: &'a [u8],
}

/// The attributes of a class, a member or a `Code` attribute.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'a> {
    /// From `attributes_count` to the end of the last attribute.
    table: &'a [u8],
}

impl<'a> Attributes<'a> {
    #[inline(always)]
    pub(super) fn read(
        cursor: &mut Cursor<'a, impl FnMut(Item)>,
        pool: &ConstantPool<'a>,
    ) -> Result<Self, ClassError> {
        Self::read_with(
            cursor,
            pool,
            #[inline(always)]
            |cursor, _, length| cursor.read_bytes(length, "info").map(drop),
        )
    }

    /// Reads a method's attributes, and parses its `Code` attribute.
    #[inline(always)]
    pub(super) fn read_with_code(
        cursor: &mut Cursor<'a, impl FnMut(Item)>,
        pool: &ConstantPool<'a>,
    ) -> Result<(Self, Option<Code<'a>>), ClassError> {
        let mut code = None;
        let attributes = Self::read_with(
            cursor,
            pool,
            #[inline(always)]
            |cursor, name, length| {
                if name != b"Code" {
                    return cursor.read_bytes(length, "info").map(drop);
                }
                let start = cursor.position;
                match code.replace(Code::read(cursor, pool, length)?) {
                    Some(_) => Err(ClassErrorKind::SecondCode.with_offset(start - HEADER_LENGTH)),
                    None => Ok(()),
                }
            },
        )?;
        Ok((attributes, code))
    }

    #[inline(always)]
    fn read_with<T: FnMut(Item)>(
        cursor: &mut Cursor<'a, T>,
        pool: &ConstantPool<'a>,
        mut read_info: impl FnMut(&mut Cursor<'a, T>, &[u8], usize) -> Result<(), ClassError>,
    ) -> Result<Self, ClassError> {
        let start = cursor.position;
        for _ in 0..cursor.read_u16("attributes_count")? {
            let (_, name) = pool.read_utf8(cursor, "attribute_name_index")?;
            let length = cursor.read_u32("attribute_length")?;
            read_info(cursor, name.0, length as usize)?;
        }
        Ok(Self { table: cursor.get_bytes_since(start) })
    }

    /// The number of attributes.
    pub fn count(self) -> u16 {
        read_u16_at(self.table, 0)
    }

    /// Iterates over the attributes in file order.
    pub fn iter(self) -> impl Iterator<Item = Attribute<'a>> {
        let mut rest = &self.table[2..];
        (0..self.count()).map(move |_| {
            let (attribute, remaining) = rest.split_at(HEADER_LENGTH + read_u32_at(rest, 2) as usize);
            rest = remaining;
            Attribute { name: PoolIndex(read_u16_at(attribute, 0)), info: &attribute[HEADER_LENGTH..] }
        })
    }

    /// The contents of the first attribute named `name`.
    pub fn find(self, pool: &ConstantPool<'_>, name: &str) -> Option<&'a [u8]> {
        let has_name = |attribute: &Attribute| pool.utf8(attribute.name).is_some_and(|actual| actual == name);
        self.iter().find(has_name).map(|attribute| attribute.info)
    }
}

/// A method's body (JVMS 4.7.3).
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// The maximum depth of the operand stack.
    pub max_stack: u16,
    /// The number of local variable slots, parameters included.
    pub max_locals: u16,
    /// The instructions. Their length in the file can exceed the 65535 bytes that the JVM accepts.
    pub bytecode: &'a [u8],
    /// The nested attributes, such as `LineNumberTable` and `StackMapTable`.
    pub attributes: Attributes<'a>,
    exception_table: &'a [u8],
}

/// A row of a method's exception table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExceptionHandler {
    /// The start of the covered bytecode range, inclusive.
    pub start_pc: u16,
    /// The end of the covered bytecode range, exclusive.
    pub end_pc: u16,
    /// The bytecode offset of the handler.
    pub handler_pc: u16,
    /// The Class constant of the caught exception type, or index 0 for any exception.
    pub catch_type: PoolIndex,
}

impl<'a> Code<'a> {
    #[inline(always)]
    fn read(
        cursor: &mut Cursor<'a, impl FnMut(Item)>,
        pool: &ConstantPool<'a>,
        length: usize,
    ) -> Result<Self, ClassError> {
        let start = cursor.position;
        let max_stack = cursor.read_u16("max_stack")?;
        let max_locals = cursor.read_u16("max_locals")?;
        let code_length = cursor.read_u32("code_length")?;
        if code_length == 0 {
            return Err(ClassErrorKind::EmptyCode.with_offset(cursor.position - 4));
        }
        let bytecode = cursor.read_bytes(code_length as usize, "code")?;
        let handler_count = usize::from(cursor.read_u16("exception_table_length")?);
        let exception_table = cursor.read_bytes(handler_count * HANDLER_LENGTH, "exception_table")?;
        let attributes = Attributes::read(cursor, pool)?;
        if cursor.position - start != length {
            return Err(ClassErrorKind::CodeLength.with_offset(start - 4));
        }
        Ok(Self { max_stack, max_locals, bytecode, attributes, exception_table })
    }

    /// The exception table.
    pub fn exception_handlers(&self) -> impl Iterator<Item = ExceptionHandler> + use<'a> {
        self.exception_table.as_chunks::<HANDLER_LENGTH>().0.iter().map(|row| ExceptionHandler {
            start_pc: read_u16_at(row, 0),
            end_pc: read_u16_at(row, 2),
            handler_pc: read_u16_at(row, 4),
            catch_type: PoolIndex(read_u16_at(row, 6)),
        })
    }
}
