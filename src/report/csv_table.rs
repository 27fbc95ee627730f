//! Encodes records as CSV rows.

use std::io::{self, Write};

use serde::Serialize;

use super::csv_cells::{self, Cell};

/// A spreadsheet evaluates a cell that starts with one of these as a formula.
const FORMULA_PREFIXES: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// The cell of each number below 1000, and its comma. Most cells have such a number, of an unpredictable length.
static SMALL_CELLS: [[u8; 4]; 1000] = {
    let mut cells = [[0; 4]; 1000];
    let mut number = 0;
    while number < cells.len() {
        let digits =
            [b'0' + (number / 100) as u8, b'0' + (number / 10 % 10) as u8, b'0' + (number % 10) as u8, b','];
        let leading_zero_count = (number < 100) as u32 + (number < 10) as u32;
        cells[number] = (u32::from_le_bytes(digits) >> (8 * leading_zero_count)).to_le_bytes();
        number += 1;
    }
    cells
};

/// Writes each row to `out` in one call. Every record has two or more fields, so no row is an empty line.
pub struct CsvTable<W: Write> {
    out: W,
    /// Decides which text needs quotes. Most cells are numbers, which `csv::Writer` would scan and copy twice.
    dialect: csv_core::Writer,
    /// The cells of the current row, each followed by a comma.
    row: Vec<u8>,
}

impl<W: Write> CsvTable<W> {
    pub fn new(out: W) -> Self {
        Self { out, dialect: csv_core::Writer::new(), row: Vec::with_capacity(512) }
    }

    /// Writes the field names of `sample_record` as the header row.
    pub fn write_header(&mut self, sample_record: &impl Serialize) -> io::Result<()> {
        csv_cells::visit_names(sample_record, |cell| self.push_cell(cell));
        self.end_row()
    }

    pub fn write_row(&mut self, record: &impl Serialize) -> io::Result<()> {
        csv_cells::visit_values(record, |cell| self.push_cell(cell));
        self.end_row()
    }

    /// Writes the header row, then `rows`.
    pub fn write_table<R: Serialize + Default>(
        &mut self,
        rows: impl IntoIterator<Item = R>,
    ) -> io::Result<()> {
        self.write_header(&R::default())?;
        rows.into_iter().try_for_each(|row| self.write_row(&row))
    }

    #[inline]
    fn push_cell(&mut self, cell: Cell<'_>) {
        let Cell::Unsigned(number @ ..1000) = cell else { return self.push_formatted_cell(cell) };
        let end = self.row.len() + 2 + usize::from(number >= 10) + usize::from(number >= 100);
        self.row.extend_from_slice(&SMALL_CELLS[number as usize]);
        self.row.truncate(end);
    }

    #[inline(never)]
    fn push_formatted_cell(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::Unsigned(number) => {
                self.row.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
            }
            Cell::Scalar(text) => self.row.extend_from_slice(text.as_bytes()),
            Cell::Text(text) if text.starts_with(FORMULA_PREFIXES) => {
                self.push_text(format!("'{text}").as_bytes())
            }
            Cell::Text(text) => self.push_text(text.as_bytes()),
        }
        self.row.push(b',');
    }

    fn push_text(&mut self, text: &[u8]) {
        // A vectorized test that rejects ordinary names, since `should_quote` tests one byte at a time.
        let may_need_quotes = |byte: u8| (byte <= b',') & (byte != b'!') & (byte != b'$');
        if !text.iter().fold(false, |found, &byte| found | may_need_quotes(byte))
            || !self.dialect.should_quote(text)
        {
            return self.row.extend_from_slice(text);
        }
        self.row.push(b'"');
        let start = self.row.len();
        self.row.resize(start + 2 * text.len(), 0);
        let (_, _, quoted_length) = csv_core::quote(text, &mut self.row[start..], b'"', b'"', true);
        self.row.truncate(start + quoted_length);
        self.row.push(b'"');
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.row.pop();
        self.row.push(b'\n');
        self.out.write_all(self.row.drain(..).as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize)]
    struct Row<'a> {
        text: &'a str,
        count: Option<u32>,
    }

    #[test]
    fn rows_match_those_of_the_csv_crate_for_every_ascii_character_and_small_number() {
        let (mut encoded, mut expected) =
            (Vec::new(), csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new()));
        for (byte, count) in (0..128).cycle().zip(0..1100_u32) {
            let row = Row { text: &format!("a{0}é{0}", char::from(byte)), count: count.checked_sub(9) };
            CsvTable::new(&mut encoded).write_row(&row).unwrap();
            expected.serialize(row).unwrap();
        }
        assert_eq!(encoded, expected.into_inner().unwrap());
    }
}
