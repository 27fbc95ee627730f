//! An open archive of any format: its reader and its listing.

use std::sync::{Arc, OnceLock};

use super::buffers::Buffers;
use super::entry::{Entry, Extent};
use super::error::{InputError, InputErrorKind, ReadError};
use super::formats::open_reader;
use super::guards::{Guard, Guards};
use super::image::open_image_directory;
use super::listing::Listing;
use super::names::FileRole;
use super::reader::{ArchiveReader, OpenContext};
use super::source::Source;
use super::walk::WalkedFile;

/// The size in bytes of the largest `module-info.class` that is read for its name. That of `java.base` has 12 KiB.
const MAX_MODULE_DESCRIPTOR_SIZE: u64 = 128 << 10;

/// The content of a nested archive. The first thread that needs it inflates it, and any other waits for that thread.
type PrefetchedSource = Arc<OnceLock<Result<Source, ReadError>>>;

#[derive(Debug)]
pub struct OpenArchive {
    pub reader: Arc<dyn ArchiveReader>,
    pub listing: Listing,
    prefetched: Vec<(Entry, PrefetchedSource)>,
}

impl OpenArchive {
    /// Detects the format of `source`, and lists its entries.
    pub fn from_source(
        source: Source,
        context: &OpenContext<'_>,
        buffers: &mut Buffers,
    ) -> Result<Self, InputErrorKind> {
        Self::from_reader(open_reader(source, context)?, context, buffers)
    }

    /// As [`OpenArchive::from_source`], for a file on disk whose bytes are `source`, or for an image directory.
    pub fn from_file(
        file: &WalkedFile,
        source: Source,
        context: &OpenContext<'_>,
        buffers: &mut Buffers,
    ) -> Result<Self, InputErrorKind> {
        let open_file_reader = || match file.role {
            FileRole::ImageDirectory => Ok(Arc::new(open_image_directory(&file.path, context)) as _),
            _ => open_reader(source, context),
        };
        let reader = match file.input.reader_cache.as_ref().filter(|_| file.is_input_path()) {
            Some(cache) => cache.get_or_init(open_file_reader).clone(),
            None => open_file_reader(),
        };
        Self::from_reader(reader?, context, buffers)
    }

    pub fn from_reader(
        reader: Arc<dyn ArchiveReader>,
        context: &OpenContext<'_>,
        buffers: &mut Buffers,
    ) -> Result<Self, InputErrorKind> {
        Ok(Self { listing: reader.list_entries(context, buffers)?, reader, prefetched: Vec::new() })
    }

    /// Returns the bytes of `entry`, which is one of `Listing::nested`.
    pub fn open_nested_archive(&self, entry: &Entry, buffers: &mut Buffers) -> Result<Source, ReadError> {
        let mut open_entry = || self.reader.open_nested_archive(entry, buffers);
        match self.prefetched.iter().find(|(prefetched, _)| prefetched.name == entry.name) {
            Some((_, source)) => source.get_or_init(open_entry).clone(),
            None => open_entry(),
        }
    }

    /// Returns a task that inflates `entry` for a later `open_nested_archive`, unless this archive is dropped first.
    pub fn create_prefetch_task(&mut self, entry: Entry) -> impl FnOnce(&mut Buffers) + Send + use<> {
        let (reader, source) = (self.reader.clone(), PrefetchedSource::default());
        let weak_source = Arc::downgrade(&source);
        self.prefetched.push((entry.clone(), source));
        move |buffers| {
            if let Some(source) = weak_source.upgrade() {
                source.get_or_init(|| reader.open_nested_archive(&entry, buffers));
            }
        }
    }

    /// Calls `parse` with the bytes of the archive's `module-info.class`. Returns `None` if there is none, and
    /// `Some(None)` if it is unreadable. That error is reported when the entry is read as a class.
    pub(super) fn read_module_descriptor<T>(
        &mut self,
        buffers: &mut Buffers,
        parse: impl Fn(&[u8]) -> Option<T>,
    ) -> Option<Option<T>> {
        let entry = self.listing.find_module_descriptor()?;
        let (size, mut value) = (entry.get_read_cost(), None);
        if size <= MAX_MODULE_DESCRIPTOR_SIZE {
            _ = self.reader.read_entries(&[entry], Extent::Complete, buffers, &mut |_, bytes| {
                value = bytes.ok().and_then(&parse);
            });
            self.listing.inflated_bytes += size;
        }
        Some(value)
    }

    /// Calls `visit` with the name and the bytes of each of `Listing::resources` whose name `is_selected`.
    ///
    /// The bytes count against the file's quota, and their sum against the metadata size limit. A resource that is
    /// unreadable or above that limit is added to the listing's errors.
    pub fn read_resources(
        &mut self,
        is_selected: impl Fn(&[u8]) -> bool,
        guards: &Guards,
        buffers: &mut Buffers,
        mut visit: impl FnMut(&[u8], &[u8]),
    ) {
        let listing = &self.listing;
        let (mut entries, mut errors, mut total_size) = (Vec::<&Entry>::new(), Vec::new(), 0_u64);
        for entry in listing.resources.iter().filter(|entry| is_selected(listing.get_name(entry))) {
            let new_size = total_size.saturating_add(entry.get_read_cost());
            if let Err(kind) = Guard::ManifestSize.check_value(new_size, guards.get_max_metadata_size()) {
                errors.push(InputError::from_entry(listing.get_name(entry), kind));
                break;
            }
            total_size = new_size;
            entries.push(entry);
        }
        if !entries.is_empty() {
            let result =
                self.reader.read_entries(&entries, Extent::Complete, buffers, &mut |index, bytes| {
                    let name = listing.get_name(entries[index]);
                    match bytes {
                        Ok(bytes) => visit(name, bytes),
                        Err(error) => errors.push(InputError::from_entry(name, error.into())),
                    }
                });
            errors.extend(result.err().map(InputError::from_archive));
        }
        self.listing.inflated_bytes += total_size;
        self.listing.errors.append(&mut errors);
    }

    /// Returns the data of `entry` after its declared size. A read error is added to the listing's errors.
    pub fn read_excess_data(&mut self, entry: &Entry, buffers: &mut Buffers) -> Vec<u8> {
        self.reader.read_excess_data(entry, buffers).unwrap_or_else(|cause| {
            self.listing.add_entry_error(entry, cause.into());
            Vec::new()
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    /// Returns the resources whose names contain `services`, and the number of errors.
    fn read_services(guards: &Guards) -> (Vec<String>, usize) {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in [
            "META-INF/services/a.A",
            "META-INF/LICENSE",
            "services/b.B",
            "WEB-INF/classes/META-INF/services/c.C",
        ] {
            writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            writer.write_all(&[b'x'; 100]).unwrap();
        }
        let source = Source::from_bytes(writer.finish().unwrap().into_inner());
        let mut buffers = Buffers::default();
        let mut archive =
            OpenArchive::from_source(source, &OpenContext::new("a.war", guards), &mut buffers).unwrap();
        let mut names = Vec::new();
        let is_service = |name: &[u8]| memchr::memmem::find(name, b"services").is_some();
        archive.read_resources(is_service, guards, &mut buffers, |name, bytes| {
            assert_eq!(bytes, [b'x'; 100]);
            names.push(String::from_utf8_lossy(name).into_owned());
        });
        (names, archive.listing.errors.len())
    }

    #[test]
    fn selected_resources_are_read_within_the_size_limit() {
        let (names, error_count) = read_services(&Guards::default());
        assert_eq!(names, ["META-INF/services/a.A", "WEB-INF/classes/META-INF/services/c.C"]);
        assert_eq!(error_count, 0);
        let (names, error_count) = read_services(&Guards { max_class_size: 150, ..Guards::default() });
        assert_eq!((names.len(), error_count), (1, 1));
    }
}
