//! A report file that is written to the disk while it grows, so that little is left to wait for at the end.

use std::fs::File;
use std::io::{self, Write};
use std::thread::{self, JoinHandle};

/// A background sync starts after this many bytes, unless the previous one is still running.
const SYNC_INTERVAL: usize = 4 << 20;

pub struct SyncingFile {
    file: File,
    unsynced_size: usize,
    sync_thread: Option<JoinHandle<io::Result<()>>>,
}

impl SyncingFile {
    pub fn new(file: File) -> Self {
        Self { file, unsynced_size: 0, sync_thread: None }
    }

    /// Linux reports a write error to only one sync of an open file, so each result must be checked.
    fn join_sync_thread(&mut self) -> io::Result<()> {
        self.sync_thread.take().map_or(Ok(()), |thread| thread.join().expect("`sync_data` does not panic"))
    }
}

impl Write for SyncingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced_size >= SYNC_INTERVAL
            && self.sync_thread.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.join_sync_thread()?;
            let file = self.file.try_clone()?;
            // Without the thread, the final sync only takes longer.
            self.sync_thread = thread::Builder::new().spawn(move || file.sync_data()).ok();
            self.unsynced_size = 0;
        }
        self.file.write(bytes).inspect(|length| self.unsynced_size += length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.join_sync_thread()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek};

    use super::*;

    #[test]
    fn content_is_complete_after_background_syncs() {
        let mut file = tempfile::tempfile().unwrap();
        let expected = Vec::from_iter((0..3 * SYNC_INTERVAL).map(|index| (index % 251) as u8));
        let mut writer = SyncingFile::new(file.try_clone().unwrap());
        expected.chunks(1 << 20).for_each(|chunk| writer.write_all(chunk).unwrap());
        assert!(writer.sync_thread.is_some());
        writer.flush().unwrap();
        let mut actual = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut actual)).unwrap();
        assert!(actual == expected);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn flush_reports_the_error_of_a_background_sync() {
        // This device accepts writes and does not support `fdatasync`.
        let mut writer = SyncingFile::new(File::options().write(true).open("/dev/null").unwrap());
        writer.write_all(&vec![0; SYNC_INTERVAL]).and_then(|()| writer.write_all(b"a")).unwrap();
        assert_eq!(writer.flush().unwrap_err().kind(), io::ErrorKind::InvalidInput);
    }
}
