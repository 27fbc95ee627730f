//! Fields and methods (JVMS 4.5, 4.6).

use super::cursor::Cursor;
use super::{Attributes, ClassError, Code, ConstantPool, Item, PoolIndex, Utf8, descriptor, flags};

/// The length in bytes of a member without attributes.
const MIN_MEMBER_LENGTH: usize = 8;

/// A field or a method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// See [`flags`].
    pub access_flags: u16,
    /// The unqualified name.
    pub name: Utf8<'a>,
    /// The descriptor, such as `I` or `(Ljava/lang/String;)V`.
    pub descriptor: Utf8<'a>,
    /// The constant pool index of `name`.
    pub name_index: PoolIndex,
    /// The constant pool index of `descriptor`.
    pub descriptor_index: PoolIndex,
    /// The attributes, `Code` included.
    pub attributes: Attributes<'a>,
    /// The `Code` attribute. `None` for a field, and for an abstract or native method.
    pub code: Option<Code<'a>>,
}

impl<'a> Member<'a> {
    /// `members` is empty, and supplies the allocation.
    #[inline(always)]
    pub(super) fn read_table<const IS_METHOD_TABLE: bool>(
        cursor: &mut Cursor<'a, impl FnMut(Item)>,
        pool: &ConstantPool<'a>,
        mut members: Vec<Self>,
    ) -> Result<Vec<Self>, ClassError> {
        let count =
            usize::from(cursor.read_u16(if IS_METHOD_TABLE { "methods_count" } else { "fields_count" })?);
        members.reserve(count.min(cursor.bytes.len() / MIN_MEMBER_LENGTH));
        for _ in 0..count {
            let access_flags = cursor.read_u16("access_flags")?;
            let (name_index, name) = pool.read_utf8(cursor, "name_index")?;
            let (descriptor_index, descriptor) = pool.read_utf8(cursor, "descriptor_index")?;
            let (attributes, code) = if IS_METHOD_TABLE {
                Attributes::read_with_code(cursor, pool)?
            } else {
                (Attributes::read(cursor, pool)?, None)
            };
            members.push(Self {
                access_flags,
                name,
                descriptor,
                name_index,
                descriptor_index,
                attributes,
                code,
            });
        }
        Ok(members)
    }

    /// The number of local variable slots for a method's parameters: `this` counts, and a long or a double counts twice.
    #[inline]
    pub fn parameter_slots(&self) -> u32 {
        descriptor::parameter_slots(self.descriptor.0) + u32::from(self.access_flags & flags::STATIC == 0)
    }
}
