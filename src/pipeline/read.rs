//! Reads one batch of classes, on a worker.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::buffers::with_buffers;
use super::open::Archive;
use super::options::{Options, ReadMode};
use super::reuse::{BatchReuse, ReuseTable};
use crate::classfile::{ClassError, ClassFile, ClassVersion, ParseBuffers, Utf8};
use crate::facts::{
    ArchiveFacts, ClassBatch, ClassBytes, ClassData, ClassFacts, ClassLocation, ClassMatcher, ClassNames,
    EntryPath, EntryPaths, FactSelection, SymbolSelection,
};
use crate::input::{
    ArchiveFormat, ClassEntry, Extent, InputError, InputErrorKind, Listing, OpenArchive, ReadError,
    SkippingVisitor, detect_placeholder_file,
};
use crate::jvm::{ClassRootLayout, Placement};

/// The parameters that all batches of a run share.
pub struct BatchReader<'a> {
    pub options: &'a Options,
    pub reuse_table: Option<&'a ReuseTable>,
    /// See `FactSelection::methods_on_demand`.
    pub needs_methods: &'a (dyn Fn(&ArchiveFacts, &ClassFacts) -> bool + Sync),
}

impl BatchReader<'_> {
    /// Reads the classes at `class_range` in the listing of `archive`.
    pub fn read_batch(&self, archive: &Archive, class_range: Range<usize>) -> ClassBatch {
        let Some(OpenArchive { reader, listing, .. }) = &archive.opened else { return ClassBatch::default() };
        let options = self.options;
        let mut selection = options.fact_selection;
        selection.header_only &= options.read_mode == ReadMode::Facts;
        if archive.facts.linkage_metadata.is_some() {
            selection.symbols = SymbolSelection::All;
        }
        // Cached facts must not depend on `needs_methods`.
        let has_optional_methods =
            selection.methods_on_demand && !selection.all_methods && options.cache_directory.is_none();
        selection.all_methods |= selection.methods_on_demand;
        let mut unselected_class_count = 0;
        let requested_classes: Vec<ClassEntry>;
        let mut classes = &listing.classes[class_range];
        if let ReadMode::Bytes(suffix) = &options.read_mode {
            let has_suffix =
                |class: &&ClassEntry| listing.get_name(&class.entry).ends_with(suffix.as_bytes());
            requested_classes = classes.iter().filter(has_suffix).cloned().collect();
            classes = &requested_classes;
        } else if let Some(matcher) = options.get_selective_matcher().filter(|_| !archive.facts.is_loose()) {
            let is_selected = |class: &&ClassEntry| matcher.is_entry_selected(listing.get_name(&class.entry));
            requested_classes = classes.iter().filter(is_selected).cloned().collect();
            unselected_class_count = (classes.len() - requested_classes.len()) as u64;
            classes = &requested_classes;
        }
        // Each class of a signed jar is digested, so none can be skipped.
        let reuse_table = self.reuse_table.filter(|_| listing.entry_verifier.is_none());
        let mut visitor = ClassVisitor {
            reader: self,
            archive: &archive.facts,
            listing,
            classes,
            entry_paths: EntryPaths::from_bytes(classes.iter().map(|class| listing.get_name(&class.entry))),
            parse_buffers: ParseBuffers::default(),
            selection,
            has_optional_methods,
            reuse: reuse_table.map(|table| BatchReuse::new(table, classes, selection)),
            batch: ClassBatch {
                classes: Vec::with_capacity(classes.len()),
                unselected_class_count,
                ..ClassBatch::default()
            },
        };
        let entries = Vec::from_iter(classes.iter().map(|class| &class.entry));
        let read_result = with_buffers(|buffers| {
            if selection.header_only {
                let extent = Extent::Prefix(ClassVersion::HEADER_LENGTH as u8);
                reader.read_entries(&entries, extent, buffers, &mut |index, bytes| {
                    visitor.visit_entry(index, bytes)
                })
            } else {
                reader.read_unskipped_entries(&entries, buffers, &mut visitor)
            }
        });
        let ClassVisitor { reuse, mut batch, .. } = visitor;
        if let Some(reuse) = reuse {
            reuse.finish_batch();
        }
        batch.errors.extend(read_result.err().map(InputError::from_archive));
        batch
    }
}

/// Adds the entries of `classes` to `batch`.
struct ClassVisitor<'a> {
    reader: &'a BatchReader<'a>,
    archive: &'a ArchiveFacts,
    listing: &'a Listing,
    classes: &'a [ClassEntry],
    entry_paths: EntryPaths,
    parse_buffers: ParseBuffers,
    selection: FactSelection,
    /// A class keeps its methods only if one exceeds the retention threshold, or if `needs_methods` selects it.
    has_optional_methods: bool,
    reuse: Option<BatchReuse<'a>>,
    batch: ClassBatch,
}

impl SkippingVisitor for ClassVisitor<'_> {
    fn try_skip_entry(&mut self, index: usize, compressed: &[u8]) -> bool {
        let Some(data) = self.reuse.as_mut().and_then(|reuse| reuse.find_identical_class(index, compressed))
        else {
            return false;
        };
        let facts = self.locate_class(data, index);
        let is_complete = !self.has_optional_methods || !(self.reader.needs_methods)(self.archive, &facts);
        if is_complete {
            self.push_class(facts);
        }
        is_complete
    }

    fn visit_entry(&mut self, index: usize, bytes: Result<&[u8], ReadError>) {
        let class = &self.classes[index];
        let entry_name = self.listing.get_name(&class.entry);
        let result = bytes.and_then(|bytes| {
            match self.reader.options.read_mode {
                ReadMode::Facts => self.add_class(index, bytes)?,
                ReadMode::Bytes(_) => {
                    let entry = String::from_utf8_lossy(entry_name).into_owned();
                    self.batch.class_bytes.push(ClassBytes {
                        entry,
                        placement: class.placement,
                        bytes: bytes.to_vec(),
                    });
                }
                ReadMode::InflateOnly => {}
            }
            Ok(())
        });
        if let Err(cause) = result {
            self.batch.errors.push(InputError::from_entry(entry_name, InputErrorKind::Class(cause)));
        }
    }
}

impl ClassVisitor<'_> {
    #[inline]
    fn add_class(&mut self, index: usize, bytes: &[u8]) -> Result<(), ReadError> {
        let data = match self.reader.options.class_matcher.as_deref() {
            Some(matcher) => search_class(bytes, self.selection, matcher, &mut self.parse_buffers)?,
            None => extract_class_data(
                self.archive,
                bytes,
                self.selection,
                self.batch.classes.last(),
                &mut self.parse_buffers,
            )
            .map_err(|error| describe_class_error(bytes, &error))?,
        };
        let mut facts = self.locate_class(data, index);
        if let Some(verifier) = &self.listing.entry_verifier {
            let entry_name = self.listing.get_name(&self.classes[index].entry);
            facts.location.signatures.0 = verifier.verify_class(entry_name, facts.name(), bytes);
        }
        let optional_methods = (self.has_optional_methods
            && facts.largest.count_limits_above_threshold() == 0)
            .then(|| mem::take(&mut facts.retained_methods));
        if let Some(reuse) = &mut self.reuse {
            reuse.retain_class(index, &facts.data);
        }
        if let Some(methods) = optional_methods.filter(|_| (self.reader.needs_methods)(self.archive, &facts))
        {
            facts.retained_methods = methods;
        }
        self.push_class(facts);
        Ok(())
    }

    #[inline]
    fn locate_class(&self, data: Arc<ClassData>, index: usize) -> ClassFacts {
        let class = &self.classes[index];
        let has_crc = !self.selection.header_only && self.listing.format == ArchiveFormat::Zip;
        locate_class(data, class, self.entry_paths.get_path(index), has_crc)
    }

    #[inline]
    fn push_class(&mut self, facts: ClassFacts) {
        if !is_unreachable_from_manifest(self.archive, &facts) {
            self.batch.classes.push(facts);
        }
    }
}

/// `previous_class` is the preceding class of the batch, whose data is shared if it is equal.
#[inline]
fn extract_class_data(
    archive: &ArchiveFacts,
    bytes: &[u8],
    selection: FactSelection,
    previous_class: Option<&ClassFacts>,
    buffers: &mut ParseBuffers,
) -> Result<Arc<ClassData>, ClassError> {
    if !selection.header_only {
        return ClassFile::parse_with_buffers(bytes, buffers, |class| {
            Arc::new(ClassData::from_class(class, selection))
        });
    }
    let mut data = ClassData { version: ClassVersion::parse(bytes)?, ..ClassData::default() };
    if archive.is_loose() {
        // A loose class's path does not show where its package starts, and suppressions match on its name.
        let name = ClassFile::parse(bytes).map(|class| class.name).unwrap_or_default();
        data.names = ClassNames::from_internal_names(name, Utf8::default());
    } else if let Some(previous_class) = previous_class.filter(|class| class.version == data.version) {
        return Ok(previous_class.data.clone());
    }
    Ok(Arc::new(data))
}

/// Returns the facts of the class file `bytes`, with the matches of `matcher`.
fn search_class(
    bytes: &[u8],
    selection: FactSelection,
    matcher: &dyn ClassMatcher,
    buffers: &mut ParseBuffers,
) -> Result<Arc<ClassData>, ReadError> {
    let search =
        |class: &ClassFile<'_>| (ClassData::from_class(class, selection), matcher.find_matches(class));
    let (mut data, matches) = ClassFile::parse_with_buffers(bytes, buffers, search)
        .map_err(|error| describe_class_error(bytes, &error))?;
    let matches = matches.map_err(ReadError::Malformed)?;
    if !matches.is_empty() {
        data.optional_facts.get_or_insert_default().matches = matches;
    }
    Ok(Arc::new(data))
}

/// Combines `data` with the facts that depend on the entry `class`.
#[inline]
fn locate_class(data: Arc<ClassData>, class: &ClassEntry, entry: EntryPath, has_crc: bool) -> ClassFacts {
    let has_bad_crc = has_crc && data.crc != class.entry.crc;
    let location = ClassLocation {
        entry,
        placement: class.placement,
        record_count: class.record_count,
        has_bad_crc,
        signatures: Default::default(),
    };
    let mut facts = ClassFacts { data, location };
    // A directory in `Bundle-ClassPath` can also be a package under the archive's root.
    if class.placement.is_in_bundle_root && !facts.name().is_empty() && !facts.is_name_matching_path() {
        facts.location.placement = Placement::from_path(facts.entry().as_bytes(), ClassRootLayout::Jar);
    }
    facts
}

/// With `Class-Path: .`, the directory often has unrelated class trees below it, such as `test-classes/`.
/// The JVM loads only a class whose name matches its path.
fn is_unreachable_from_manifest(archive: &ArchiveFacts, class: &ClassFacts) -> bool {
    archive.is_loose()
        && archive.referenced_by.is_some()
        && !class.name().is_empty()
        && !class.is_name_matching_path()
}

fn describe_class_error(bytes: &[u8], error: &ClassError) -> ReadError {
    detect_placeholder_file(bytes).unwrap_or_else(|| ReadError::Malformed(error.to_string()))
}
