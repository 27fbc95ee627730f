//! The strict syntax of a manifest or a signature file, as `java.util.jar.Manifest` parses it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::classfile::JavaRelease;

pub const MANIFEST_PATH: &[u8] = b"META-INF/MANIFEST.MF";
/// The default of `jdk.jar.maxSignatureFileSize`, which also limits the manifest.
pub const MAX_MANIFEST_SIZE: u64 = 16_000_000;
/// The length of the JVM's line buffer, which must also hold the line terminator.
const MAX_LINE_LENGTH: usize = 512;
/// The length of the JVM's read buffer.
const READ_BUFFER_LENGTH: usize = 8192;
const MAX_NAME_LENGTH: usize = 70;
const SECTION_PREFIX: &[u8] = b"Name: ";

/// The bytes that end a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineEndings {
    /// Java 8: LF and CRLF. A lone CR is part of the line.
    LineFeed,
    /// From Java 11: LF, CRLF and CR.
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ManifestErrorKind {
    // Each text is the message of the JVM's `IOException`.
    #[error("line too long")]
    LineTooLong,
    #[error("invalid header field")]
    MissingSeparator,
    #[error("invalid header field name: {0}")]
    InvalidName(String),
    #[error("misplaced continuation line")]
    MisplacedContinuation,
    #[error("invalid manifest format")]
    UnnamedSection,
}

impl ManifestErrorKind {
    /// The rule that the line violates, as an instruction.
    pub fn get_hint(&self) -> &'static str {
        match self {
            Self::LineTooLong => "Wrap the line at 72 bytes, and start each continuation line with a space",
            Self::MissingSeparator => {
                "Write the line as `Name: value`, with a space after the colon, or start it with a space \
                 to continue the previous line"
            }
            Self::InvalidName(name) if name.starts_with('\u{FEFF}') => {
                "Save the file without a byte-order mark"
            }
            Self::InvalidName(_) => {
                "Use 1 to 70 of the characters A-Z, a-z, 0-9, `_` and `-` in an attribute name"
            }
            Self::MisplacedContinuation => "Remove the space at the start of the line",
            Self::UnnamedSection => "Remove the blank line before it, or start the section with `Name: `",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{kind} (line {line_number})")]
pub struct ManifestError {
    pub kind: ManifestErrorKind,
    pub line_number: u32,
}

/// The syntax errors of one manifest, for every release.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ManifestErrors {
    on_java_8: Option<ManifestError>,
    from_java_11: Option<ManifestError>,
}

impl ManifestErrors {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let find_error = |line_endings| Sections::new(bytes, line_endings).find_map(Result::err);
        Self { on_java_8: find_error(LineEndings::LineFeed), from_java_11: find_error(LineEndings::Any) }
    }

    /// As [`Self::from_bytes`] for an entry that has `excess` after the `declared` bytes. Java 8 never parses those.
    pub fn from_entry(declared: &[u8], excess: &[u8]) -> Self {
        let errors = Self::from_bytes(declared);
        if excess.is_empty() {
            return errors;
        }
        Self { on_java_8: errors.on_java_8, ..Self::from_bytes(&[declared, excess].concat()) }
    }

    /// Returns the error that `release` throws. Java 9 and 10 count only if both parsers fail.
    pub fn find_error(&self, release: JavaRelease) -> Option<&ManifestError> {
        match release.0 {
            ..=8 => self.on_java_8.as_ref(),
            9..=10 => self.from_java_11.as_ref().and(self.on_java_8.as_ref()),
            11.. => self.from_java_11.as_ref(),
        }
    }
}

/// One attribute, with its continuation lines joined.
pub struct Attribute<'a> {
    pub name: &'a [u8],
    pub value: Cow<'a, [u8]>,
}

#[derive(Clone)]
struct LineReader<'a> {
    bytes: &'a [u8],
    position: usize,
    line_number: u32,
    line_endings: LineEndings,
}

impl<'a> LineReader<'a> {
    fn create_error(&self, kind: ManifestErrorKind) -> ManifestError {
        ManifestError { kind, line_number: self.line_number }
    }

    /// Returns the next line without its terminator. The JVM ignores a last line that has none.
    fn read_line(&mut self) -> Result<Option<&'a [u8]>, ManifestError> {
        let rest = &self.bytes[self.position..];
        let window = &rest[..rest.len().min(MAX_LINE_LENGTH)];
        let terminator = match self.line_endings {
            LineEndings::LineFeed => memchr::memchr(b'\n', window),
            LineEndings::Any => memchr::memchr2(b'\n', b'\r', window),
        };
        self.line_number = self.line_number.saturating_add(1);
        let Some(length) = terminator else {
            let is_too_long = window.len() == MAX_LINE_LENGTH;
            return if is_too_long {
                Err(self.create_error(ManifestErrorKind::LineTooLong))
            } else {
                Ok(None)
            };
        };
        self.position += length + 1;
        // If CR fills the line buffer, its LF is read as a blank line, unless CR also ends the read buffer.
        let is_crlf_split =
            length + 1 == MAX_LINE_LENGTH && !self.position.is_multiple_of(READ_BUFFER_LENGTH);
        self.position += usize::from(rest[length..].starts_with(b"\r\n") && !is_crlf_split);
        let line = &rest[..length];
        Ok(Some(line.strip_suffix(b"\r").unwrap_or(line)))
    }

    /// Appends the continuation lines to `start`. Returns `None` if the last of them has no terminator.
    fn read_value(&mut self, start: &'a [u8]) -> Result<Option<Cow<'a, [u8]>>, ManifestError> {
        let mut value = Cow::Borrowed(start);
        while self.bytes.get(self.position) == Some(&b' ') {
            let Some(line) = self.read_line()? else { return Ok(None) };
            value.to_mut().extend_from_slice(&line[1..]);
        }
        Ok(Some(value))
    }

    /// Returns the next attribute, or `None` after a blank line or at the end of the file.
    fn read_attribute(&mut self) -> Result<Option<Attribute<'a>>, ManifestError> {
        let Some(line @ [first_byte, ..]) = self.read_line()? else { return Ok(None) };
        if *first_byte == b' ' {
            return Err(self.create_error(ManifestErrorKind::MisplacedContinuation));
        }
        let (name, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        let Some(start) = rest.strip_prefix(b": ") else {
            return Err(self.create_error(ManifestErrorKind::MissingSeparator));
        };
        let line_number = self.line_number;
        let Some(value) = self.read_value(start)? else { return Ok(None) };
        let is_legal_byte = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        if !(1..=MAX_NAME_LENGTH).contains(&name.len()) || !name.iter().all(is_legal_byte) {
            let kind = ManifestErrorKind::InvalidName(String::from_utf8_lossy(name).into_owned());
            return Err(ManifestError { kind, line_number });
        }
        Ok(Some(Attribute { name, value }))
    }
}

/// The main section or a named section.
#[derive(Clone)]
pub struct Section<'a> {
    /// The value of `Name`. It is empty for the main section.
    pub name: Cow<'a, [u8]>,
    /// The bytes that a signature file's digest covers: the section and the blank line after it, if any.
    pub bytes: &'a [u8],
    /// The length of `bytes` without that blank line.
    pub content_length: usize,
    attribute_reader: LineReader<'a>,
}

impl<'a> Section<'a> {
    pub fn iter_attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let mut reader = self.attribute_reader.clone();
        std::iter::from_fn(move || reader.read_attribute().ok()?).fuse()
    }

    /// Returns the last value of the attribute `name`, which is compared in any letter case.
    pub fn find_value(&self, name: &str) -> Option<Cow<'a, [u8]>> {
        let attributes = self.iter_attributes();
        attributes
            .filter(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()))
            .last()
            .map(|last| last.value)
    }
}

/// Iterates over the main section and then the named sections, and ends after an error.
pub struct Sections<'a> {
    reader: LineReader<'a>,
    is_finished: bool,
}

impl<'a> Sections<'a> {
    pub fn new(bytes: &'a [u8], line_endings: LineEndings) -> Self {
        Self { reader: LineReader { bytes, position: 0, line_number: 0, line_endings }, is_finished: false }
    }

    fn read_section(&mut self) -> Result<Option<Section<'a>>, ManifestError> {
        let reader = &mut self.reader;
        let mut start = reader.position;
        let mut name = Cow::default();
        if reader.line_number > 0 {
            let line = loop {
                match reader.read_line()? {
                    None => return Ok(None),
                    Some([]) => start = reader.position,
                    Some(line) => break line,
                }
            };
            let (_, name_start) = line
                .split_at_checked(SECTION_PREFIX.len())
                .filter(|(prefix, _)| prefix.eq_ignore_ascii_case(SECTION_PREFIX))
                .ok_or_else(|| reader.create_error(ManifestErrorKind::UnnamedSection))?;
            let Some(complete_name) = reader.read_value(name_start)? else { return Ok(None) };
            name = complete_name;
        }
        let attribute_reader = reader.clone();
        let mut content_end = reader.position;
        while reader.read_attribute()?.is_some() {
            content_end = reader.position;
        }
        let bytes = &reader.bytes[start..reader.position];
        Ok(Some(Section { name, bytes, content_length: content_end - start, attribute_reader }))
    }
}

impl<'a> Iterator for Sections<'a> {
    type Item = Result<Section<'a>, ManifestError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_finished {
            return None;
        }
        let section = self.read_section().transpose();
        self.is_finished = !matches!(section, Some(Ok(_)));
        section
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe_error(manifest: &str, release: u16) -> Option<String> {
        ManifestErrors::from_bytes(manifest.as_bytes())
            .find_error(JavaRelease(release))
            .map(ToString::to_string)
    }

    #[test]
    fn malformed_line_is_rejected_with_jvm_message_and_line_number() {
        let long_name = "n".repeat(71);
        for (manifest, expected) in [
            ("A: 1\nB:2\n", "invalid header field (line 2)"),
            ("A:\r\n", "invalid header field (line 1)"),
            ("A: 1\n\tcontinued\n", "invalid header field (line 2)"),
            ("git.commit: 1\n 2\n", "invalid header field name: git.commit (line 1)"),
            ("\u{FEFF}A: 1\n", "invalid header field name: \u{FEFF}A (line 1)"),
            (": 1\n", "invalid header field name:  (line 1)"),
            (&format!("{long_name}: 1\n"), &format!("invalid header field name: {long_name} (line 1)")),
            (" A: 1\n", "misplaced continuation line (line 1)"),
            ("A: 1\n\n\nB: 2\n", "invalid manifest format (line 4)"),
            ("\nName: a\nB 2\n", "invalid header field (line 3)"),
            (&format!("A: {}\n", "x".repeat(509)), "line too long (line 1)"),
            (&"x".repeat(512), "line too long (line 1)"),
        ] {
            for release in [8, 9, 25] {
                assert_eq!(describe_error(manifest, release).as_deref(), Some(expected), "{manifest:?}");
            }
        }
    }

    #[test]
    fn unusual_manifest_is_accepted() {
        let longest_line = format!("A: {}\n", "x".repeat(508));
        for manifest in
            ["", "\n\n", "A: \nA: 2\n", "A: 1\nno terminator", "a.b: 1\n 2", "\nNAME: \n", &longest_line]
        {
            for release in [8, 25] {
                assert_eq!(describe_error(manifest, release), None, "{manifest:?}");
            }
        }
    }

    #[test]
    fn java_8_does_not_end_a_line_at_carriage_return() {
        let is_rejected =
            |manifest: &str| [8, 9, 11].map(|release| describe_error(manifest, release).is_some());
        assert_eq!(is_rejected(&"A: 1\r".repeat(200)), [true, false, false]);
        assert_eq!(is_rejected("A: 1\rB\n"), [false, false, true]);
        let split_crlf = format!("A: {}\r\n", "x".repeat(508));
        assert_eq!(is_rejected(&split_crlf), [true, false, false]);
        assert_eq!(
            describe_error(&(split_crlf + "B: 2\r\n"), 11).unwrap(),
            "invalid manifest format (line 3)"
        );
    }

    #[test]
    fn section_has_joined_name_last_value_and_digested_bytes() {
        let manifest = b"A: 1\r\n\r\n\r\nName: a/\r\n b/\r\nK: old\r\nk: n\r\n ew\r\n\r\nName: c\n";
        let sections: Vec<_> = Sections::new(manifest, LineEndings::Any).map(Result::unwrap).collect();
        let [main, first, second] = &sections[..] else { panic!("expected three sections") };
        assert_eq!((main.bytes, main.content_length), (&b"A: 1\r\n\r\n"[..], 6));
        assert_eq!((&*first.name, first.find_value("K").as_deref()), (&b"a/b/"[..], Some(&b"new"[..])));
        assert!(first.bytes.starts_with(b"Name: a/") && first.bytes.ends_with(b"ew\r\n\r\n"));
        assert_eq!((second.bytes, second.content_length), (&b"Name: c\n"[..], 8));
    }
}
