//! The classes of each root, retained until the class paths that contain the root are complete.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use tempfile::SpooledTempFile;

use crate::classpath::ClassRoot;
use crate::facts::ClassFacts;
use crate::input::get_file_name;
use crate::jvm::signature::SignatureSet;

/// The class lists of the jars on disk move to a temporary file past this size.
const MAX_RESIDENT_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct ClassCopy<'a> {
    /// Dotted. It is validated as UTF-8 only for the few classes that conflict.
    #[serde(borrow)]
    name: &'a Bytes,
    #[serde(with = "serde_bytes")]
    pub name_hash: [u8; 8],
    #[serde(with = "serde_bytes")]
    pub package_hash: [u8; 8],
    /// The size and the CRC-32 of the class file.
    pub contents: (u32, u32),
    /// `None` if the class does not match its signature.
    pub signatures: Option<SignatureSet>,
}

impl<'a> ClassCopy<'a> {
    pub fn from_class(class: &'a ClassFacts) -> Self {
        let (name, package) = (class.name(), get_package(class.name()));
        let [name_hash, package_hash] =
            [name, package].map(|text| FixedState::default().hash_one(text).to_le_bytes());
        Self {
            name: Bytes::new(name.as_bytes()),
            name_hash,
            package_hash,
            contents: (class.size, class.crc),
            signatures: class.location.signatures.0.ok(),
        }
    }

    pub fn get_name(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.name)
    }
}

pub fn get_package(class_name: &str) -> &str {
    &class_name[..memchr::memrchr(b'.', class_name.as_bytes()).unwrap_or(0)]
}

/// A serialized `Vec<ClassCopy>`.
pub enum ClassList {
    Resident(Vec<u8>),
    /// Any jar on disk can be in the `Class-Path` of a later jar, so its list is retained until the end.
    Spooled(Range<u64>),
}

pub struct ClassSpool(SpooledTempFile);

impl Default for ClassSpool {
    fn default() -> Self {
        Self(SpooledTempFile::new(MAX_RESIDENT_BYTES))
    }
}

impl ClassSpool {
    pub fn spool_list(&mut self, bytes: &[u8]) -> io::Result<ClassList> {
        let start = self.0.seek(SeekFrom::End(0))?;
        self.0.write_all(bytes)?;
        Ok(ClassList::Spooled(start..start + bytes.len() as u64))
    }

    pub fn for_each_copy(
        &mut self,
        root: &ClassRoot<ClassList>,
        mut visit: impl FnMut(ClassCopy<'_>),
    ) -> io::Result<()> {
        let mut buffer = Vec::new();
        for list in &root.parts {
            let bytes = match list {
                ClassList::Resident(bytes) => bytes,
                ClassList::Spooled(range) => {
                    buffer.resize((range.end - range.start) as usize, 0);
                    self.0.seek(SeekFrom::Start(range.start))?;
                    self.0.read_exact(&mut buffer)?;
                    &buffer
                }
            };
            let copies: Vec<ClassCopy<'_>> = postcard::from_bytes(bytes).map_err(io::Error::other)?;
            copies.into_iter().for_each(&mut visit);
        }
        Ok(())
    }
}

fn format_root_name<T>(root: &ClassRoot<T>, archive_name: &str) -> String {
    match root.directory.as_deref().unwrap_or_default() {
        "" => archive_name.to_owned(),
        directory if root.archive.is_loose() => format!("{}/{directory}", archive_name.trim_end_matches('/')),
        directory => format!("{archive_name}!/{directory}"),
    }
}

/// Names two roots by their file names, or by their paths if two archives have the same file name.
pub fn format_root_names<T>(roots: [&ClassRoot<T>; 2]) -> [String; 2] {
    let [first, second] = roots.map(|root| &*root.archive.name);
    let is_ambiguous = first != second && get_file_name(first) == get_file_name(second);
    roots.map(|root| {
        format_root_name(
            root,
            if is_ambiguous { &root.archive.name } else { get_file_name(&root.archive.name) },
        )
    })
}
