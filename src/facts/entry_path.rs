//! The path of a class in its archive. The paths of one batch share an allocation.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Default)]
pub(crate) struct EntryPath {
    text: Arc<str>,
    range: Range<u32>,
}

impl EntryPath {
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.text[self.range.start as usize..self.range.end as usize]
    }
}

/// The paths of one batch.
pub(crate) struct EntryPaths {
    text: Arc<str>,
    /// The start of each path in `text`, and the end of the last.
    bounds: Vec<u32>,
}

impl EntryPaths {
    /// Invalid UTF-8 in `paths` becomes replacement characters.
    pub fn from_bytes<'a>(paths: impl Iterator<Item = &'a [u8]> + Clone) -> Self {
        let mut bytes = Vec::with_capacity(paths.clone().map(<[u8]>::len).sum());
        let mut bounds = Vec::with_capacity(paths.size_hint().0 + 1);
        bounds.push(0);
        for path in paths {
            if path.is_ascii() {
                bytes.extend_from_slice(path);
            } else {
                bytes.extend_from_slice(String::from_utf8_lossy(path).as_bytes());
            }
            bounds.push(bytes.len() as u32);
        }
        Self { text: str::from_utf8(&bytes).expect("each path is UTF-8").into(), bounds }
    }

    #[inline]
    pub fn get_path(&self, index: usize) -> EntryPath {
        EntryPath { text: self.text.clone(), range: self.bounds[index]..self.bounds[index + 1] }
    }
}

impl From<&str> for EntryPath {
    fn from(path: &str) -> Self {
        Self { text: path.into(), range: 0..path.len() as u32 }
    }
}

impl fmt::Debug for EntryPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for EntryPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_str().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for EntryPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Arc::<str>::deserialize(deserializer)?;
        Ok(Self { range: 0..text.len() as u32, text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_utf8_does_not_shift_or_complete_adjacent_paths() {
        let paths = EntryPaths::from_bytes([&b"a\xC3"[..], b"\xA9b", b"", "é.class".as_bytes()].into_iter());
        let actual = [0, 1, 2, 3].map(|index| paths.get_path(index).as_str().to_owned());
        assert_eq!(actual, ["a\u{FFFD}", "\u{FFFD}b", "", "é.class"]);
    }
}
