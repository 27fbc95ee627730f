//! The interface that every archive format implements.

use std::fmt::Debug;

use super::buffers::Buffers;
use super::entry::{Entry, Extent};
use super::error::{InputErrorKind, ReadError};
use super::guards::Guards;
use super::listing::Listing;
use super::names::ArchiveExtensions;
use super::quota::ResourceQuota;
use super::source::Source;

/// Receives the index of an entry among the requested ones, and its bytes or the reason why it is unreadable.
pub type EntryVisitor<'a> = dyn FnMut(usize, Result<&[u8], ReadError>) + 'a;

/// Receives the entries of [`ArchiveReader::read_unskipped_entries`], by their index among the requested ones.
pub trait SkippingVisitor {
    /// Returns `true` if the entry is not to be inflated. Otherwise, `visit_entry` gets what `compressed` inflates to.
    fn try_skip_entry(&mut self, index: usize, compressed: &[u8]) -> bool;

    fn visit_entry(&mut self, index: usize, bytes: Result<&[u8], ReadError>);
}

/// Random access to the entries of one archive, from any thread.
pub trait ArchiveReader: Debug + Send + Sync {
    /// Lists the classes, the nested archives and the metadata resources.
    fn list_entries(
        &self,
        context: &OpenContext<'_>,
        buffers: &mut Buffers,
    ) -> Result<Listing, InputErrorKind>;

    /// Calls `visit` for each of `entries`, in order. Returns an error if the file itself becomes unreadable.
    fn read_entries(
        &self,
        entries: &[&Entry],
        extent: Extent,
        buffers: &mut Buffers,
        visit: &mut EntryVisitor<'_>,
    ) -> Result<(), ReadError>;

    /// As `read_entries` with `Extent::Complete`. A format that records no CRC-32 keeps this default, which skips
    /// no entry.
    fn read_unskipped_entries(
        &self,
        entries: &[&Entry],
        buffers: &mut Buffers,
        visitor: &mut dyn SkippingVisitor,
    ) -> Result<(), ReadError> {
        self.read_entries(entries, Extent::Complete, buffers, &mut |index, bytes| {
            visitor.visit_entry(index, bytes)
        })
    }

    /// Returns the bytes of one of `Listing::nested`. A format without nested archives keeps this default.
    fn open_nested_archive(&self, _entry: &Entry, _buffers: &mut Buffers) -> Result<Source, ReadError> {
        Err(ReadError::Missing)
    }

    /// Returns the data of `entry` after its declared size. Only a zip entry can have any.
    fn read_excess_data(&self, _entry: &Entry, _buffers: &mut Buffers) -> Result<Vec<u8>, ReadError> {
        Ok(Vec::new())
    }

    /// The bytes that the reader keeps in memory or in temporary files.
    fn get_retained_bytes(&self) -> u64;
}

/// The parameters for opening and listing one archive.
pub struct OpenContext<'a> {
    /// The archive's name in reports, such as `app.war!/WEB-INF/lib/x.jar`.
    pub name: &'a str,
    pub guards: &'a Guards,
    /// The JVM opens the archive itself, whatever its extension.
    pub is_on_class_path: bool,
    pub extensions: &'a ArchiveExtensions,
    /// What the enclosing file has used so far. It limits the decompression that opening the archive requires.
    pub quota: ResourceQuota,
}

impl<'a> OpenContext<'a> {
    pub fn new(name: &'a str, guards: &'a Guards) -> Self {
        Self {
            name,
            guards,
            is_on_class_path: false,
            extensions: ArchiveExtensions::NONE,
            quota: ResourceQuota::new(0, guards),
        }
    }
}
