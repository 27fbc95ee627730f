//! Buffered report output. A regular file is replaced atomically, so it is never seen incomplete.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::output_path::OutputPath;
use super::style::{escape_characters, is_unprintable};
use super::syncing_file::SyncingFile;
use crate::engine::Error;

const BUFFER_SIZE: usize = 64 << 10;

/// The temporary files of uncommitted reports. Dropping a `TempPath` deletes its file.
static TEMPORARY_FILES: Mutex<Vec<Option<TempPath>>> = Mutex::new(Vec::new());

fn lock_temporary_files() -> MutexGuard<'static, Vec<Option<TempPath>>> {
    TEMPORARY_FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a signal handler: deletes the temporary files, and blocks file creation and commits until `exit` returns.
pub fn remove_temporary_files(exit: impl FnOnce()) {
    let mut files = lock_temporary_files();
    files.clear();
    exit();
}

/// A temporary file that replaces `target` on commit, and is deleted on drop.
struct PendingFile {
    file: File,
    /// The index of the temporary path in [`TEMPORARY_FILES`].
    index: usize,
    target: PathBuf,
}

impl PendingFile {
    fn new(target: PathBuf) -> io::Result<Self> {
        let directory = target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(directory)?;
        let mut files = lock_temporary_files();
        // `File::create_new` applies the umask, where `tempfile_in` would use mode 0600.
        let created =
            tempfile::Builder::new().prefix(".jarstat-").make_in(directory, |path| File::create_new(path));
        let (file, temporary_path) = created?.into_parts();
        if let Ok(metadata) = fs::metadata(&target) {
            file.set_permissions(metadata.permissions())?;
        }
        files.push(Some(temporary_path));
        Ok(Self { file, index: files.len() - 1, target })
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        lock_temporary_files().get_mut(self.index).map(Option::take);
    }
}

/// Duplicates descriptor `number`. Reopening its path would not share the file offset, and fails for a socket.
fn duplicate_descriptor(number: i32) -> io::Result<File> {
    cfg_select! {
        unix => filedescriptor::FileDescriptor::dup(&number).and_then(|copy| copy.as_file()).map_err(io::Error::other),
        _ => Err(io::Error::other(format!("descriptor {number} is not supported on this platform"))),
    }
}

/// Standard output, a stream or a file that one report is written to.
pub struct Destination {
    /// The path, or `standard output`, for error messages.
    pub name: String,
    writer: BufWriter<Box<dyn Write>>,
    pending_file: Option<PendingFile>,
    /// Whether the destination is standard output.
    pub is_stdout: bool,
    /// Whether the destination is a terminal.
    pub is_terminal: bool,
}

impl Destination {
    /// `is_styled` is true for a report that contains ANSI styles and no other control characters.
    pub fn from_stdout(is_styled: bool) -> Self {
        let stdout = io::stdout();
        let is_terminal = stdout.is_terminal();
        let writer: Box<dyn Write> = match (is_styled, is_terminal) {
            (true, _) => Box::new(anstream::AutoStream::auto(stdout)),
            (false, true) => Box::new(ControlEscapingWriter::new(stdout)),
            (false, false) => Box::new(stdout),
        };
        let writer = BufWriter::with_capacity(BUFFER_SIZE, writer);
        Self { name: "standard output".to_owned(), writer, pending_file: None, is_stdout: true, is_terminal }
    }

    /// Opens `path` as [`OutputPath`] describes. If `is_styled`, ANSI styles are stripped.
    pub fn from_path(path: &Path, is_styled: bool) -> io::Result<Self> {
        let (file, pending_file) = match OutputPath::from_path(path)? {
            OutputPath::Descriptor(number) => (duplicate_descriptor(number)?, None),
            OutputPath::Stream(path) => (File::options().append(true).open(path)?, None),
            OutputPath::File(target) => {
                let pending_file = PendingFile::new(target)?;
                (pending_file.file.try_clone()?, Some(pending_file))
            }
        };
        let is_terminal = file.is_terminal();
        let file: Box<dyn Write> =
            if pending_file.is_some() { Box::new(SyncingFile::new(file)) } else { Box::new(file) };
        let writer: Box<dyn Write> = match (is_styled, is_terminal) {
            (true, _) => Box::new(anstream::StripStream::new(file)),
            (false, true) => Box::new(ControlEscapingWriter::new(file)),
            (false, false) => file,
        };
        let writer = BufWriter::with_capacity(BUFFER_SIZE, writer);
        Ok(Self { name: path.display().to_string(), writer, pending_file, is_stdout: false, is_terminal })
    }

    /// Syncs the temporary file of each of `destinations`, then renames each to its target. Streams are skipped.
    pub fn commit_all(destinations: &mut [Self]) -> Result<(), Error> {
        for destination in &mut *destinations {
            let Some(pending_file) = &destination.pending_file else { continue };
            // Otherwise a power failure after the rename can leave an empty file instead of either report.
            let result = destination.writer.flush().and_then(|()| pending_file.file.sync_all());
            result.map_err(|source| destination.to_error(source))?;
        }
        // The lock keeps a signal handler from running between two renames.
        let mut files = lock_temporary_files();
        for destination in &*destinations {
            if let Some(PendingFile { index, target, .. }) = &destination.pending_file
                && let Some(temporary_path) = files.get_mut(*index).and_then(Option::take)
            {
                temporary_path.persist(target).map_err(|failure| destination.to_error(failure.error))?;
            }
        }
        Ok(())
    }

    pub(super) fn to_error(&self, source: io::Error) -> Error {
        Error::Output { name: self.name.clone(), source }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Escapes control characters for a terminal, since data formats preserve them in names.
struct ControlEscapingWriter<W> {
    inner: W,
    /// The bytes of an incomplete UTF-8 sequence at the end of the last write.
    pending_bytes: Vec<u8>,
}

impl<W> ControlEscapingWriter<W> {
    fn new(inner: W) -> Self {
        Self { inner, pending_bytes: Vec::new() }
    }
}

impl<W: Write> Write for ControlEscapingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending_bytes.extend_from_slice(bytes);
        let text = self.pending_bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.inner.write_all(escape_characters(text, |c| c != '\n' && is_unprintable(c)).as_bytes())?;
        self.pending_bytes.drain(..text.len());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_control_character_split_across_writes() {
        let mut terminal = ControlEscapingWriter::new(Vec::new());
        "a\u{9b}é\u{1b}\n".bytes().for_each(|byte| terminal.write_all(&[byte]).unwrap());
        assert_eq!(String::from_utf8(terminal.inner).unwrap(), "a\\u009bé\\u001b\n");
    }
}
