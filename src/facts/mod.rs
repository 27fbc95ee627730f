//! Owned data extracted from classes and archives. The cache stores these facts, and no findings.

mod archive;
mod batch;
mod class;
mod class_data;
mod class_kind;
mod entry_path;
mod linkage_metadata;
mod loadability;
mod longest_utf8;
mod matcher;
mod methods;
mod names;
mod optional;
mod selection;
pub mod symbols;
mod tags;

pub use archive::{ArchiveFacts, ArchiveKind};
pub use batch::{ClassBatch, ClassBytes};
pub use class::ClassFacts;
pub(crate) use class::ClassLocation;
pub use class_data::ClassData;
pub use class_kind::ClassKind;
pub(crate) use entry_path::{EntryPath, EntryPaths};
pub use linkage_metadata::LinkageMetadata;
pub use loadability::ArchiveLoadability;
pub use longest_utf8::{LongestUtf8, truncate_text};
pub use matcher::{ClassMatcher, ClassMatches, MatchKind};
pub use methods::{MethodFacts, MethodSizes, Methods};
pub use names::ClassNames;
pub use optional::OptionalFacts;
pub use selection::{FactSelection, SymbolSelection};
pub use tags::TagCounts;
