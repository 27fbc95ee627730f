//! Reads the content of a zip entry: skips its local header and inflates its data.

use std::io::{self, BufReader, Read};
use std::iter;
use std::ops::Range;

use zip::unstable::format::blocks::ZipLocalEntryBlock;

use crate::input::buffers::{Buffers, MAX_READ_AHEAD, find_read_ahead_end, grow_buffer};
use crate::input::entry::{CompressionMethod, Entry, Extent};
use crate::input::error::ReadError;
use crate::input::inflate;
use crate::input::source::Source;
use crate::input::spool::{MAX_IN_MEMORY_SIZE, Spool};

const LOCAL_HEADER_LENGTH: u64 = 30;
/// The central directory does not record the length of a local header's extra fields.
const ESTIMATED_LOCAL_EXTRA_LENGTH: u64 = 128;
/// Covers any DEFLATE block header and its first symbols, unless the stream starts with empty blocks.
const COMPRESSED_PREFIX_LENGTH: u64 = 512;
/// The guards count declared sizes, so this bounds what an entry can add to them.
const MAX_EXCESS_LENGTH: u64 = 64 << 10;

/// Returns the content of `entry`. The same system call loads the `following_entries` that are adjacent to it.
pub fn read_entry<'b>(
    source: &'b Source,
    entry: &Entry,
    extent: Extent,
    following_entries: &[&Entry],
    buffers: &'b mut Buffers,
) -> Result<&'b [u8], ReadError> {
    read_unskipped_entry(source, entry, extent, following_entries, buffers, |_| false)
        .map(Option::unwrap_or_default)
}

/// As [`read_entry`], but returns `None` if `try_skip` returns `true` for the compressed bytes.
///
/// Those bytes then stay in the read window, so they are what is inflated, even if the file is modified.
#[inline]
pub fn read_unskipped_entry<'b>(
    source: &'b Source,
    entry: &Entry,
    extent: Extent,
    following_entries: &[&Entry],
    buffers: &'b mut Buffers,
    try_skip: impl FnOnce(&[u8]) -> bool,
) -> Result<Option<&'b [u8]>, ReadError> {
    let Buffers { inflater, window, output } = buffers;
    let is_deflated = is_deflated(entry)?;
    let length = extent.get_length(entry) as usize;
    let get_read_ahead_end = || {
        let entries = iter::once(entry).chain(following_entries.iter().copied());
        find_read_ahead_end(entries.map(|entry| estimate_file_range(entry, extent)))
    };
    let header = window.read_range(source, entry.offset, LOCAL_HEADER_LENGTH, get_read_ahead_end)?;
    let start = entry.offset + parse_local_header_length(header)?;
    let compressed_length = get_compressed_length(entry, extent);
    if try_skip(window.read_range(source, start, compressed_length, get_read_ahead_end)?) {
        return Ok(None);
    }
    if !is_deflated {
        let stored = window.read_range(source, start, compressed_length, get_read_ahead_end)?;
        return stored.get(..length).map(Some).ok_or(ReadError::TruncatedEntry);
    }
    let output =
        grow_buffer(output, length + if extent == Extent::Complete { inflate::OUTPUT_PADDING } else { 0 });
    let mut inflate_from = |compressed_length| {
        inflater.inflate_prefix(
            window.read_range(source, start, compressed_length, get_read_ahead_end)?,
            output,
            length,
        )
    };
    let mut result = inflate_from(compressed_length);
    if result.is_err() && compressed_length < entry.compressed_size {
        result = inflate_from(entry.compressed_size);
    }
    if result == Err(ReadError::TruncatedEntry) {
        let padded =
            append_zero_byte(window.read_range(source, start, entry.compressed_size, get_read_ahead_end)?);
        result = inflater.inflate_prefix(&padded, output, length).or(result);
    }
    result.map(|()| Some(&output[..length]))
}

/// Returns the content of `entry` as a source. A stored entry is read in place.
pub fn open_entry(parent: &Source, entry: &Entry, buffers: &mut Buffers) -> Result<Source, ReadError> {
    let is_deflated = is_deflated(entry)?;
    let compressed = slice_compressed_data(parent, entry)?;
    if !is_deflated {
        return Ok(compressed);
    }
    let compressed = compressed.open_file()?;
    if entry.get_read_cost() <= MAX_IN_MEMORY_SIZE {
        buffers.reset_window();
        let mut bytes = vec![0; entry.size as usize];
        let input = buffers.window.read_range(&compressed, 0, entry.compressed_size, || 0)?;
        buffers.inflater.inflate_exact(input, &mut bytes)?;
        return Ok(Source::from_bytes(bytes));
    }
    let capacity = MAX_READ_AHEAD as usize;
    let inflated = inflate::create_reader(BufReader::with_capacity(capacity, compressed)).take(entry.size);
    let mut spool = Spool::with_temporary_file()?;
    if spool.append_from(BufReader::with_capacity(capacity, inflated)).map_err(convert_error)? < entry.size {
        return Err(ReadError::TruncatedEntry);
    }
    spool.into_source()
}

/// Returns the data of `entry` after its declared size. More than [`MAX_EXCESS_LENGTH`] bytes of it is corruption.
pub fn read_excess_data(parent: &Source, entry: &Entry, buffers: &mut Buffers) -> Result<Vec<u8>, ReadError> {
    let compressed = slice_compressed_data(parent, entry)?;
    buffers.reset_window();
    let mut data = buffers.window.read_range(&compressed, 0, entry.compressed_size, || 0)?;
    let (size, max_size) = (entry.size as usize, (entry.size + MAX_EXCESS_LENGTH) as usize);
    if is_deflated(entry)? {
        let output = grow_buffer(&mut buffers.output, max_size + 1);
        data = buffers.inflater.inflate_stream(&append_zero_byte(data), output)?;
    }
    if data.len() > max_size {
        Err(ReadError::Corrupt)
    } else {
        Ok(data.get(size..).unwrap_or_default().to_vec())
    }
}

/// At the end of the `compressed` data, the JVM passes one additional zero byte to its inflater.
fn append_zero_byte(compressed: &[u8]) -> Vec<u8> {
    [compressed, &[0]].concat()
}

fn slice_compressed_data(parent: &Source, entry: &Entry) -> Result<Source, ReadError> {
    let header = parent.read_range(entry.offset, LOCAL_HEADER_LENGTH)?;
    Ok(parent.slice_range(parse_local_header_length(&header)? + entry.offset, entry.compressed_size))
}

fn convert_error(error: io::Error) -> ReadError {
    error.downcast().unwrap_or(ReadError::Corrupt)
}

/// The length of a local header with its name and extra fields, which can differ from the central directory's.
pub fn parse_local_header_length(mut header: &[u8]) -> Result<u64, ReadError> {
    let block = ZipLocalEntryBlock::parse(&mut header).map_err(|_| ReadError::InvalidLocalHeader)?;
    Ok(LOCAL_HEADER_LENGTH + u64::from(block.file_name_length) + u64::from(block.extra_field_length))
}

fn is_deflated(entry: &Entry) -> Result<bool, ReadError> {
    match entry.method {
        CompressionMethod::Stored => Ok(false),
        CompressionMethod::Deflated => Ok(true),
        CompressionMethod::Encrypted => Err(ReadError::Encrypted),
        CompressionMethod::Other(method) => Err(ReadError::UnsupportedMethod(method)),
    }
}

fn get_compressed_length(entry: &Entry, extent: Extent) -> u64 {
    if extent == Extent::Complete {
        entry.compressed_size
    } else {
        entry.compressed_size.min(COMPRESSED_PREFIX_LENGTH)
    }
}

fn estimate_file_range(entry: &Entry, extent: Extent) -> Range<u64> {
    let header_length = LOCAL_HEADER_LENGTH + entry.name.len() as u64 + ESTIMATED_LOCAL_EXTRA_LENGTH;
    entry.offset
        ..entry.offset.saturating_add(header_length).saturating_add(get_compressed_length(entry, extent))
}
