//! The constant pool (JVMS 4.4), whose constants are decoded on demand.

use super::cursor::{Cursor, read_array_at};
use super::pool_slots::{Slot, SlotTable};
use super::{ClassError, ClassErrorKind, Item, PoolIndex, Tag, Utf8};

/// One constant, with its references to other constants unresolved.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names are the specification's")]
pub enum Constant<'a> {
    Utf8(Utf8<'a>),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class { name: PoolIndex },
    String { text: PoolIndex },
    Fieldref { class: PoolIndex, name_and_type: PoolIndex },
    Methodref { class: PoolIndex, name_and_type: PoolIndex },
    InterfaceMethodref { class: PoolIndex, name_and_type: PoolIndex },
    NameAndType { name: PoolIndex, descriptor: PoolIndex },
    MethodHandle { kind: u8, reference: PoolIndex },
    MethodType { descriptor: PoolIndex },
    Dynamic { bootstrap_method: u16, name_and_type: PoolIndex },
    InvokeDynamic { bootstrap_method: u16, name_and_type: PoolIndex },
    Module { name: PoolIndex },
    Package { name: PoolIndex },
}

/// A reference to a field or a method, resolved to text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    /// The internal name of the class that the reference names.
    pub class: Utf8<'a>,
    /// The member's name.
    pub name: Utf8<'a>,
    /// The member's descriptor.
    pub descriptor: Utf8<'a>,
}

/// A class's constants. Every accessor returns `None` if the index has no constant of the requested kind.
#[derive(Clone, Debug)]
pub struct ConstantPool<'a> {
    file: &'a [u8],
    table: SlotTable,
    byte_length: u32,
}

impl<'a> ConstantPool<'a> {
    /// `table` supplies the allocations, which [`Self::into_table`] returns.
    #[inline]
    pub(super) fn read(
        cursor: &mut Cursor<'a, impl FnMut(Item)>,
        mut table: SlotTable,
    ) -> Result<Self, ClassError> {
        table.read_constants(cursor)?;
        Ok(Self { file: cursor.bytes, table, byte_length: (cursor.position - Self::OFFSET) as u32 })
    }

    /// The offset of the first constant: the magic number, the version and `constant_pool_count` precede it.
    pub(crate) const OFFSET: usize = 10;

    pub(super) fn into_table(self) -> SlotTable {
        self.table
    }

    /// The header's `constant_pool_count`: one more than the slots in use.
    pub fn count(&self) -> u16 {
        self.table.slots.len() as u16
    }

    pub(super) fn get_slots(&self) -> &[Slot] {
        &self.table.slots
    }

    /// The number of constants with `tag`.
    #[inline]
    pub fn count_of(&self, tag: Tag) -> u16 {
        self.table.get_indexes(tag).len() as u16
    }

    /// The total length of the constants in the file, in bytes.
    pub fn byte_length(&self) -> u32 {
        self.byte_length
    }

    /// Returns the encoded constants.
    pub(crate) fn as_bytes(&self) -> &'a [u8] {
        &self.file[Self::OFFSET..][..self.byte_length as usize]
    }

    /// Returns the indexes of the Utf8 constants of the string literals, sorted and distinct. Thousands of
    /// String constants can refer to one long Utf8 constant.
    pub(crate) fn list_literal_indexes(&self) -> Vec<PoolIndex> {
        let get_utf8_index = |index| match self.get(index)? {
            Constant::String { text } => Some(text),
            _ => None,
        };
        let mut indexes: Vec<_> = self.indexes_of(Tag::String).filter_map(get_utf8_index).collect();
        indexes.sort_unstable();
        indexes.dedup();
        indexes
    }

    /// The length of the longest Utf8 constant, in encoded bytes.
    pub fn max_utf8_length(&self) -> u16 {
        self.table.max_utf8_length
    }

    /// The first of the longest Utf8 constants.
    pub fn longest_utf8(&self) -> Option<(PoolIndex, Utf8<'a>)> {
        let has_max_length =
            |slot: &Slot| slot.tag == Tag::Utf8 as u8 && slot.get_items()[0] == self.max_utf8_length();
        let index = PoolIndex(self.table.slots.iter().position(has_max_length)? as u16);
        Some((index, self.utf8(index)?))
    }

    /// The tag of the constant at `index`.
    #[inline]
    pub fn tag(&self, index: PoolIndex) -> Option<Tag> {
        Tag::from_byte(self.find_slot(index)?.tag)
    }

    /// The constant at `index`.
    #[inline]
    pub fn get(&self, index: PoolIndex) -> Option<Constant<'a>> {
        let slot = self.find_slot(index)?;
        let [first, second] = slot.get_items().map(PoolIndex);
        let read_wide_value = || read_array_at(self.file, slot.offset as usize + 1);
        Some(match Tag::from_byte(slot.tag)? {
            Tag::Utf8 => Constant::Utf8(self.get_text(slot)),
            Tag::Integer => Constant::Integer(i32::from_be_bytes(slot.operands)),
            Tag::Float => Constant::Float(f32::from_be_bytes(slot.operands)),
            Tag::Long => Constant::Long(i64::from_be_bytes(read_wide_value())),
            Tag::Double => Constant::Double(f64::from_be_bytes(read_wide_value())),
            Tag::Class => Constant::Class { name: first },
            Tag::String => Constant::String { text: first },
            Tag::Fieldref => Constant::Fieldref { class: first, name_and_type: second },
            Tag::Methodref => Constant::Methodref { class: first, name_and_type: second },
            Tag::InterfaceMethodref => Constant::InterfaceMethodref { class: first, name_and_type: second },
            Tag::NameAndType => Constant::NameAndType { name: first, descriptor: second },
            Tag::MethodHandle => {
                let [kind, high, low, _] = slot.operands;
                Constant::MethodHandle { kind, reference: PoolIndex(u16::from_be_bytes([high, low])) }
            }
            Tag::MethodType => Constant::MethodType { descriptor: first },
            Tag::Dynamic => Constant::Dynamic { bootstrap_method: first.0, name_and_type: second },
            Tag::InvokeDynamic => {
                Constant::InvokeDynamic { bootstrap_method: first.0, name_and_type: second }
            }
            Tag::Module => Constant::Module { name: first },
            Tag::Package => Constant::Package { name: first },
        })
    }

    /// Every constant with its index, in order.
    pub fn iter(&self) -> impl Iterator<Item = (PoolIndex, Constant<'a>)> {
        (1..self.count()).map(PoolIndex).filter_map(|index| Some((index, self.get(index)?)))
    }

    /// The indexes of the constants with `tag`, in order.
    #[inline]
    pub fn indexes_of(&self, tag: Tag) -> impl Iterator<Item = PoolIndex> {
        self.table.get_indexes(tag).iter().copied()
    }

    /// The text of a Utf8 constant.
    #[inline(always)]
    pub fn utf8(&self, index: PoolIndex) -> Option<Utf8<'a>> {
        self.find_tagged_slot(index, Tag::Utf8).map(|slot| self.get_text(slot))
    }

    /// The internal name (`a/b/C`, or an array's descriptor) in a Class constant.
    #[inline]
    pub fn class_name(&self, index: PoolIndex) -> Option<Utf8<'a>> {
        self.utf8(self.find_class_name_index(index)?)
    }

    /// The `name_index` of the Class constant at `index`.
    #[inline]
    pub(crate) fn find_class_name_index(&self, index: PoolIndex) -> Option<PoolIndex> {
        Some(PoolIndex(self.find_tagged_slot(index, Tag::Class)?.get_items()[0]))
    }

    /// The name and the descriptor in a NameAndType constant.
    #[inline]
    pub fn name_and_type(&self, index: PoolIndex) -> Option<(Utf8<'a>, Utf8<'a>)> {
        let [name, descriptor] = self.find_tagged_slot(index, Tag::NameAndType)?.get_items().map(PoolIndex);
        Some((self.utf8(name)?, self.utf8(descriptor)?))
    }

    /// Resolves the Fieldref, Methodref or InterfaceMethodref constant at `index`.
    #[inline]
    pub fn member_ref(&self, index: PoolIndex) -> Option<MemberRef<'a>> {
        let [class, name, descriptor] = self.split_member_ref(index)?;
        Some(MemberRef {
            class: self.class_name(class)?,
            name: self.utf8(name)?,
            descriptor: self.utf8(descriptor)?,
        })
    }

    /// The indexes of the Class constant, the name and the descriptor of a field or method reference.
    #[inline]
    pub(crate) fn split_member_ref(&self, index: PoolIndex) -> Option<[PoolIndex; 3]> {
        let tags = Tag::Fieldref as u8..=Tag::InterfaceMethodref as u8;
        let [class, name_and_type] =
            self.find_slot(index).filter(|slot| tags.contains(&slot.tag))?.get_items();
        let [name, descriptor] =
            self.find_tagged_slot(PoolIndex(name_and_type), Tag::NameAndType)?.get_items();
        Some([class, name, descriptor].map(PoolIndex))
    }

    /// Reads an index that must refer to a Utf8 constant.
    #[inline(always)]
    pub(super) fn read_utf8(
        &self,
        cursor: &mut Cursor<'a, impl FnMut(Item)>,
        item: &'static str,
    ) -> Result<(PoolIndex, Utf8<'a>), ClassError> {
        let index = PoolIndex(cursor.read_u16(item)?);
        match self.utf8(index) {
            Some(text) => Ok((index, text)),
            None => Err(ClassErrorKind::BadIndex { item, index, expected: Tag::Utf8 }
                .with_offset(cursor.position - 2)),
        }
    }

    #[inline(always)]
    fn find_slot(&self, index: PoolIndex) -> Option<&Slot> {
        self.table.slots.get(usize::from(index.0))
    }

    #[inline(always)]
    fn find_tagged_slot(&self, index: PoolIndex, tag: Tag) -> Option<&Slot> {
        self.find_slot(index).filter(|slot| slot.tag == tag as u8)
    }

    /// `slot` holds a Utf8 constant.
    #[inline(always)]
    fn get_text(&self, slot: &Slot) -> Utf8<'a> {
        let start = slot.get_text_offset();
        Utf8(&self.file[start..start + usize::from(slot.get_items()[0])])
    }
}
