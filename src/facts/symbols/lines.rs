//! Source lines of instructions, from `LineNumberTable` attributes (JVMS 4.7.12).

use std::hint::select_unpredictable;

use crate::classfile::{Code, ConstantPool};

/// A row's `start_pc` is a `u2`.
const OFFSET_COUNT: usize = 1 << 16;
const WORD_BITS: usize = u64::BITS as usize;

/// The rows of one method. A lookup has no branch, where a binary search would mispredict several.
pub(super) struct LineTable {
    /// One bit for each offset at which `lines` is valid: the start of each row, and the first offset of each word.
    starts: Vec<u64>,
    lines: Box<[u16; OFFSET_COUNT]>,
}

impl Default for LineTable {
    fn default() -> Self {
        let lines = vec![0; OFFSET_COUNT].try_into().expect("the vector has OFFSET_COUNT elements");
        Self { starts: Vec::new(), lines }
    }
}

impl LineTable {
    /// Replaces the rows with those of `code`, which may have several tables in any order.
    #[inline]
    pub fn load_rows(&mut self, code: &Code<'_>, pool: &ConstantPool<'_>) {
        self.replace_rows(code.bytecode.len(), code.iter_line_numbers(pool));
    }

    /// Each of `rows` is a start offset and a line. Of two with one offset, the higher line counts.
    #[inline]
    fn replace_rows(&mut self, code_length: usize, rows: impl Iterator<Item = (u16, u16)>) {
        self.starts.clear();
        self.starts.resize(code_length.min(OFFSET_COUNT).div_ceil(WORD_BITS), 0);
        let (starts, lines) = (&mut self.starts[..], &mut *self.lines);
        // Internal iteration runs one tight loop for each table, which `for` does not.
        rows.for_each(|(offset, line)| {
            let (offset, bit) = (usize::from(offset), 1 << (offset % WORD_BITS as u16));
            let Some(word) = starts.get_mut(offset / WORD_BITS) else { return };
            lines[offset] = select_unpredictable(*word & bit == 0, line, line.max(lines[offset]));
            *word |= bit;
        });
        let mut previous_line = 0;
        for (word, start) in starts.iter_mut().zip((0..).step_by(WORD_BITS)) {
            lines[start] = select_unpredictable(*word & 1 == 0, previous_line, lines[start]);
            *word |= 1;
            previous_line = lines[start + word.ilog2() as usize];
        }
    }

    /// The line of the instruction at `offset`, or 0.
    #[inline(always)]
    pub fn find_line(&self, offset: usize) -> u16 {
        let offset = offset.min(self.starts.len() * WORD_BITS - 1);
        let distance =
            (self.starts[offset / WORD_BITS] << (WORD_BITS - 1 - offset % WORD_BITS)).leading_zeros();
        self.lines[offset - distance as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn line_is_that_of_the_last_row_at_or_before_the_offset(
            methods in prop::collection::vec((1..200_u16, prop::collection::vec((0..210_u16, 0..4_u16), 0..30)), 3),
        ) {
            let mut table = LineTable::default();
            for (code_length, rows) in methods {
                table.replace_rows(code_length.into(), rows.iter().copied());
                for offset in 0..code_length {
                    let expected = rows.iter().filter(|row| row.0 <= offset).max().map_or(0, |row| row.1);
                    prop_assert_eq!(table.find_line(offset.into()), expected);
                }
            }
        }
    }
}
