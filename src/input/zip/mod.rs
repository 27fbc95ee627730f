//! Zip files, read as the JVM reads them.

mod central_directory;
mod content;
mod listing;

use self::central_directory::CentralDirectory;
use super::buffers::Buffers;
use super::entry::{Entry, Extent};
use super::error::{InputErrorKind, ReadError};
use super::listing::Listing;
use super::reader::{ArchiveReader, EntryVisitor, OpenContext, SkippingVisitor};
use super::source::Source;

#[derive(Debug)]
pub struct ZipReader(pub Source);

/// Skips no entry.
struct UnskippedVisitor<'a, 'b>(&'a mut EntryVisitor<'b>);

impl SkippingVisitor for UnskippedVisitor<'_, '_> {
    fn try_skip_entry(&mut self, _index: usize, _compressed: &[u8]) -> bool {
        false
    }

    fn visit_entry(&mut self, index: usize, bytes: Result<&[u8], ReadError>) {
        self.0(index, bytes);
    }
}

impl ZipReader {
    fn visit_entries(
        &self,
        entries: &[&Entry],
        extent: Extent,
        buffers: &mut Buffers,
        visitor: &mut (impl SkippingVisitor + ?Sized),
    ) -> Result<(), ReadError> {
        buffers.reset_window();
        let source = self.0.open_file()?;
        for (index, entry) in entries.iter().enumerate() {
            let try_skip = |compressed: &[u8]| visitor.try_skip_entry(index, compressed);
            match content::read_unskipped_entry(
                &source,
                entry,
                extent,
                &entries[index + 1..],
                buffers,
                try_skip,
            )
            .transpose()
            {
                Some(Err(error)) if error.is_transient() => return Err(error),
                Some(bytes) => visitor.visit_entry(index, bytes),
                None => {}
            }
        }
        Ok(())
    }
}

impl ArchiveReader for ZipReader {
    fn list_entries(
        &self,
        context: &OpenContext<'_>,
        buffers: &mut Buffers,
    ) -> Result<Listing, InputErrorKind> {
        listing::list_zip_entries(&self.0.open_file()?, context, buffers)
    }

    fn read_entries(
        &self,
        entries: &[&Entry],
        extent: Extent,
        buffers: &mut Buffers,
        visit: &mut EntryVisitor<'_>,
    ) -> Result<(), ReadError> {
        self.visit_entries(entries, extent, buffers, &mut UnskippedVisitor(visit))
    }

    fn read_unskipped_entries(
        &self,
        entries: &[&Entry],
        buffers: &mut Buffers,
        visitor: &mut dyn SkippingVisitor,
    ) -> Result<(), ReadError> {
        self.visit_entries(entries, Extent::Complete, buffers, visitor)
    }

    fn open_nested_archive(&self, entry: &Entry, buffers: &mut Buffers) -> Result<Source, ReadError> {
        content::open_entry(&self.0, entry, buffers)
    }

    fn read_excess_data(&self, entry: &Entry, buffers: &mut Buffers) -> Result<Vec<u8>, ReadError> {
        content::read_excess_data(&self.0.open_file()?, entry, buffers)
    }

    fn get_retained_bytes(&self) -> u64 {
        self.0.get_retained_bytes()
    }
}

/// Checks that `source` ends with a central directory.
pub fn verify_zip(source: &Source) -> Result<(), ReadError> {
    CentralDirectory::from_source(source).map(drop)
}
