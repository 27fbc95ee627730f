//! One class in one location.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ClassData, ClassNames, EntryPath, FactSelection};
use crate::classfile::{ClassFile, JavaRelease};
use crate::jvm::Placement;
use crate::jvm::signature::EntrySignatures;

/// The facts that depend on a class's archive entry, and so differ between copies of one class file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ClassLocation {
    /// The path in the archive.
    pub entry: EntryPath,
    pub placement: Placement,
    /// The number of central directory records with this path.
    pub record_count: u32,
    /// The central directory declares a CRC-32 other than that of the class file.
    pub has_bad_crc: bool,
    pub signatures: EntrySignatures,
}

/// One class of an archive. It dereferences to [`ClassData`], which has the fields such as `pool_count`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClassFacts {
    pub(crate) data: Arc<ClassData>,
    pub(crate) location: ClassLocation,
}

impl Deref for ClassFacts {
    type Target = ClassData;

    #[inline]
    fn deref(&self) -> &ClassData {
        &self.data
    }
}

/// Clones the data first if another class shares it.
impl DerefMut for ClassFacts {
    fn deref_mut(&mut self) -> &mut ClassData {
        Arc::make_mut(&mut self.data)
    }
}

impl ClassFacts {
    /// The facts of `class`, with an empty location.
    pub(crate) fn from_class(class: &ClassFile<'_>, selection: FactSelection) -> Self {
        Self { data: Arc::new(ClassData::from_class(class, selection)), location: ClassLocation::default() }
    }

    /// A class of which only the path `entry` and the dotted `name` are known.
    pub(crate) fn from_names(entry: &str, name: &str) -> Self {
        let data =
            Arc::new(ClassData { names: ClassNames::from_dotted_names(name, ""), ..ClassData::default() });
        Self { data, location: ClassLocation { entry: entry.into(), ..ClassLocation::default() } }
    }

    /// The path in the archive.
    #[inline]
    pub fn entry(&self) -> &str {
        self.location.entry.as_str()
    }

    /// The dotted name in the class file: `a.b.C$D`.
    #[inline]
    pub fn name(&self) -> &str {
        self.names.get_name()
    }

    /// The dotted name of the superclass.
    pub fn super_name(&self) -> Option<&str> {
        Some(self.names.get_super_name()).filter(|name| !name.is_empty())
    }

    /// N, for a class under `META-INF/versions/N/`.
    pub fn release(&self) -> Option<JavaRelease> {
        self.location.placement.release
    }

    /// The path relative to the class root, without `.class`: `a/b/C$D`.
    pub(crate) fn get_path_in_root(&self) -> &str {
        let path = self.location.placement.get_path_in_root(self.entry());
        let path = path.strip_suffix('/').unwrap_or(path);
        path.strip_suffix(".class").unwrap_or(path)
    }

    /// The dotted name, derived from the path if only the header was read.
    pub(crate) fn get_dotted_name(&self) -> String {
        if self.name().is_empty() {
            self.get_path_in_root().replace('/', ".")
        } else {
            self.name().to_owned()
        }
    }

    /// Whether the class's name matches its path relative to the class root, as a class loader requires.
    pub(crate) fn is_name_matching_path(&self) -> bool {
        let path = self.get_path_in_root().as_bytes();
        let compare_byte = |is_match: bool, (&path_byte, &name_byte): (&u8, &u8)| {
            is_match & (path_byte != b'.') & (name_byte == if path_byte == b'/' { b'.' } else { path_byte })
        };
        path.len() == self.name().len() && path.iter().zip(self.name().as_bytes()).fold(true, compare_byte)
    }

    pub(crate) fn is_module_info(&self) -> bool {
        // Few entries end with `info.class`, and this test is faster than `get_path_in_root`.
        if self.entry().ends_with(".class") && !self.entry().ends_with("info.class") {
            return false;
        }
        let directory = self.get_path_in_root().strip_suffix("module-info");
        directory.is_some_and(|directory| directory.is_empty() || directory.ends_with('/'))
    }
}
