//! The pass over the constant pool that records where each constant is. It decodes no text.

use std::array;
use std::hint::{cold_path, select_unpredictable};

use super::cursor::Cursor;
use super::{ClassError, ClassErrorKind, Item, PoolIndex, Tag};

/// One more than the highest tag byte.
const TAG_TABLE_LENGTH: usize = Tag::Package as usize + 1;
const MIN_CONSTANT_LENGTH: usize = 3;

/// By tag byte, a constant takes the fast path if the byte after its tag is less than this. That path is for a Utf8
/// of less than 256 bytes, and for the tags from Class to NameAndType.
const FAST_PATH_BOUNDS: [u32; 256] = {
    let mut bounds = [0; 256];
    bounds[Tag::Utf8 as usize] = 1;
    let mut tag = Tag::Class as usize;
    while tag <= Tag::NameAndType as usize {
        bounds[tag] = 256;
        tag += 1;
    }
    bounds
};

/// One slot of the pool. An unusable slot has the default value, whose `tag` is invalid.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    /// The offset in the file of the constant's tag.
    pub offset: u32,
    /// The four bytes after the tag: a constant's items, or a Utf8 constant's length and the start of its text.
    pub operands: [u8; 4],
    pub tag: u8,
    /// Explicit padding lets `Vec::resize` clear slots with `memset`.
    _padding: [u8; 3],
}

impl Slot {
    /// The two `u2` items in `operands`.
    #[inline(always)]
    pub fn get_items(&self) -> [u16; 2] {
        let [a, b, c, d] = self.operands;
        [u16::from_be_bytes([a, b]), u16::from_be_bytes([c, d])]
    }

    /// The offset in the file of a Utf8 constant's text.
    #[inline(always)]
    pub fn get_text_offset(&self) -> usize {
        self.offset as usize + 3
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct SlotTable {
    pub slots: Vec<Slot>,
    /// The indexes of the constants with one tag start at the tag byte times the number of slots.
    indexes_by_tag: Vec<PoolIndex>,
    /// By tag byte, the end of its range of `indexes_by_tag`.
    ends: [u32; TAG_TABLE_LENGTH],
    pub max_utf8_length: u16,
}

impl SlotTable {
    /// The indexes of the constants with `tag`, in order.
    #[inline(always)]
    pub fn get_indexes(&self, tag: Tag) -> &[PoolIndex] {
        &self.indexes_by_tag[tag as usize * self.slots.len()..self.ends[tag as usize] as usize]
    }

    /// Reads `constant_pool_count` and the constants, and replaces the contents of the table.
    #[inline(never)]
    pub fn read_constants(&mut self, cursor: &mut Cursor<'_, impl FnMut(Item)>) -> Result<(), ClassError> {
        let count = usize::from(cursor.read_u16("constant_pool_count")?);
        if count == 0 {
            return Err(ClassErrorKind::NoPool.with_offset(cursor.position - 2));
        }
        // A truncated file can declare many more constants than it has.
        let slot_count = count.min((cursor.bytes.len() - cursor.position) / MIN_CONSTANT_LENGTH + 1);
        self.slots.resize(slot_count, Slot::default());
        if self.indexes_by_tag.len() < slot_count * TAG_TABLE_LENGTH {
            self.indexes_by_tag = vec![PoolIndex(0); slot_count * TAG_TABLE_LENGTH];
        }
        let (slots, indexes_by_tag) = (&mut self.slots[..], &mut self.indexes_by_tag[..]);
        let mut ends: [u32; TAG_TABLE_LENGTH] = array::from_fn(|tag| (tag * slot_count) as u32);
        let file = cursor.bytes;
        let (mut index, mut offset, mut max_utf8_length) = (1, cursor.position, 0);
        let mut add_slot = |slots: &mut [Slot], index: usize, offset: usize, tag: u8, operands| {
            slots[index] = Slot { offset: offset as u32, operands, tag, _padding: [0; _] };
            let end = &mut ends[usize::from(tag)];
            indexes_by_tag[*end as usize] = PoolIndex(index as u16);
            *end += 1;
        };
        while index < count {
            let end;
            // The latency from one offset to the next bounds the speed. A table of lengths would add a dependent
            // load to it, and a branch on the tag would be mispredicted.
            if let Some([tag, operands @ ..]) = file[offset..].first_chunk::<5>()
                && let tag = *tag
                && u32::from(operands[0]) < FAST_PATH_BOUNDS[usize::from(tag)]
                && let (is_utf8, length) = (tag == Tag::Utf8 as u8, usize::from(operands[1]))
                && let fixed_end = select_unpredictable(tag < Tag::Fieldref as u8, offset + 3, offset + 5)
                && let constant_end = select_unpredictable(is_utf8, offset + 3 + length, fixed_end)
                && constant_end <= file.len()
            {
                add_slot(slots, index, offset, tag, *operands);
                end = constant_end;
                (cursor.trace)(Item { name: "cp_info", range: offset..end });
                max_utf8_length = max_utf8_length.max(select_unpredictable(is_utf8, length, 0));
            } else {
                cold_path();
                let (tag, text_length) = read_constant_header(file, offset, PoolIndex(index as u16))?;
                let operands =
                    array::from_fn(|position| file.get(offset + 1 + position).copied().unwrap_or(0));
                add_slot(slots, index, offset, tag as u8, operands);
                end = offset + 1 + usize::from(tag.get_body_length()) + text_length;
                max_utf8_length = max_utf8_length.max(text_length);
                (cursor.trace)(Item { name: "cp_info", range: offset..end });
                if tag.slots() == 2 {
                    index += 1;
                    let second_slot =
                        slots.get_mut(index).ok_or_else(|| ClassErrorKind::HalfConstant.with_offset(offset));
                    *second_slot? = Slot::default();
                }
            }
            (index, offset) = (index + 1, end);
        }
        cursor.position = offset;
        self.ends = ends;
        self.max_utf8_length = max_utf8_length as u16;
        Ok(())
    }
}

/// Returns the tag and the text length of the constant at `offset`, which must end within `file`.
#[inline(always)]
fn read_constant_header(file: &[u8], offset: usize, index: PoolIndex) -> Result<(Tag, usize), ClassError> {
    let create_truncation_error = || ClassErrorKind::Truncated("the constant pool").with_offset(offset);
    let &[tag, high, low] =
        file[offset..].first_chunk::<MIN_CONSTANT_LENGTH>().ok_or_else(create_truncation_error)?;
    let tag = Tag::from_byte(tag).ok_or_else(|| ClassErrorKind::BadTag { tag, index }.with_offset(offset))?;
    let text_length = if tag == Tag::Utf8 { u16::from_be_bytes([high, low]).into() } else { 0 };
    if file.len() - offset <= usize::from(tag.get_body_length()) + text_length {
        return Err(create_truncation_error());
    }
    Ok((tag, text_length))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A tag, the byte that fills the constant, and its length if it is a Utf8.
    type ConstantSpec = (Tag, u8, u16);

    fn generate_pool() -> impl Strategy<Value = Vec<ConstantSpec>> {
        let tag = prop_oneof![Just(Tag::Utf8), prop::sample::select(&Tag::ALL[..])];
        prop::collection::vec((tag, any::<u8>(), prop_oneof![0..4_u16, 254..258_u16]), 0..20)
    }

    /// Returns the bytes from `constant_pool_count` on, and the tag byte and the offset of each slot.
    fn encode_pool(constants: &[ConstantSpec]) -> (Vec<u8>, Vec<(u8, u32)>) {
        let (mut bytes, mut slots) = (vec![0, 0], vec![(0, 0)]);
        for &(tag, filler, length) in constants {
            slots.push((tag as u8, bytes.len() as u32));
            slots.extend((tag.slots() == 2).then_some((0, 0)));
            bytes.push(tag as u8);
            bytes.extend(length.to_be_bytes().into_iter().filter(|_| tag == Tag::Utf8));
            let filler_length = if tag == Tag::Utf8 { length } else { tag.get_body_length().into() };
            bytes.extend(vec![filler; filler_length.into()]);
        }
        bytes[..2].copy_from_slice(&(slots.len() as u16).to_be_bytes());
        (bytes, slots)
    }

    proptest! {
        #[test]
        fn reused_table_describes_only_the_last_pool(pools in prop::collection::vec(generate_pool(), 3)) {
            let mut table = SlotTable::default();
            for constants in pools {
                let (bytes, expected) = encode_pool(&constants);
                let mut cursor = Cursor::new(&bytes, |_| {});
                prop_assert_eq!((table.read_constants(&mut cursor), cursor.position), (Ok(()), bytes.len()));
                prop_assert_eq!(&Vec::from_iter(table.slots.iter().map(|slot| (slot.tag, slot.offset))), &expected);
                for tag in Tag::ALL {
                    let indexes = (0..).zip(&expected).filter(|(_, slot)| slot.0 == tag as u8);
                    prop_assert_eq!(table.get_indexes(tag), Vec::from_iter(indexes.map(|(index, _)| PoolIndex(index))));
                }
                let lengths = constants.iter().filter(|constant| constant.0 == Tag::Utf8).map(|constant| constant.2);
                prop_assert_eq!(table.max_utf8_length, lengths.max().unwrap_or(0));
            }
        }

        #[test]
        fn truncated_pool_is_reported_at_its_incomplete_constant(constants in generate_pool()) {
            let (bytes, slots) = encode_pool(&constants);
            for length in 2..bytes.len() {
                let offset = slots.iter().map(|slot| slot.1 as usize).filter(|&offset| offset <= length).max();
                let expected = ClassErrorKind::Truncated("the constant pool").with_offset(offset.unwrap());
                let result = SlotTable::default().read_constants(&mut Cursor::new(&bytes[..length], |_| {}));
                prop_assert_eq!(result, Err(expected));
            }
        }
    }
}
