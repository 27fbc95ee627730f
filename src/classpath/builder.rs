//! Partitions the stream of archives into groups, so that only one application is retained at a time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::layout::{has_extension, is_in_application, is_spring_boot_member};
use super::root::get_archive_location;
use super::{ClassPathGroup, ClassRoot, RootParts};
use crate::facts::ArchiveFacts;
use crate::input::is_jar;
use crate::paths::BaseDirectory;

/// Receives the archives in pipeline order, in which an archive directly precedes the archives nested in it.
pub struct ClassPathBuilder<T> {
    base: BaseDirectory,
    /// The entries of `--classpath`, as given and as locations.
    command_line: Vec<PathBuf>,
    command_line_locations: HashSet<PathBuf>,
    /// The roots that are not yet in a returned group.
    roots: Vec<Arc<ClassRoot<T>>>,
    /// The current archive and those that enclose it, outermost first, each with its start index in `roots`.
    open_archives: Vec<(Arc<ArchiveFacts>, usize)>,
    /// The parts of the current archive, by root directory.
    current_parts: IndexMap<Option<String>, Vec<T>>,
}

impl<T> ClassPathBuilder<T> {
    /// `command_line` has the entries of `--classpath`, with wildcards expanded.
    pub fn new(command_line: &[PathBuf]) -> Self {
        let base = BaseDirectory::default();
        Self {
            command_line: command_line.to_vec(),
            command_line_locations: command_line.iter().map(|path| base.make_absolute(path)).collect(),
            base,
            roots: Vec::new(),
            open_archives: Vec::new(),
            current_parts: IndexMap::new(),
        }
    }

    /// Adds one batch of `archive`. Returns the groups that ended before `archive`.
    #[must_use]
    pub fn add_parts(&mut self, archive: &Arc<ArchiveFacts>, parts: RootParts<T>) -> Vec<ClassPathGroup<T>> {
        let mut groups = Vec::new();
        if !self.open_archives.last().is_some_and(|(current, _)| Arc::ptr_eq(current, archive)) {
            groups = self.close_archives(archive.nested_in.as_deref());
            self.open_archives.push((archive.clone(), self.roots.len()));
            // A jar with no classes can still have a `Main-Class` and a `Class-Path`.
            self.current_parts.insert(Some(String::new()), Vec::new());
        }
        for (directory, part) in parts {
            let root_parts = self.current_parts.entry(directory).or_default();
            // Most roots have one part, and `push` alone would reserve four.
            root_parts.reserve_exact(root_parts.is_empty().into());
            root_parts.push(part);
        }
        groups
    }

    /// Returns the remaining groups. The last one has `--classpath`, the plain jars and the directories.
    #[must_use]
    pub fn finish(mut self) -> Vec<ClassPathGroup<T>> {
        let mut groups = self.close_archives(None);
        groups.push(ClassPathGroup { roots: self.roots, command_line: self.command_line });
        groups
    }

    /// Closes the open archives that are nested deeper than `parent`.
    fn close_archives(&mut self, parent: Option<&str>) -> Vec<ClassPathGroup<T>> {
        if let Some((archive, _)) = self.open_archives.last() {
            let archive_location = get_archive_location(&archive.name, &self.base);
            self.roots.extend(self.current_parts.drain(..).map(|(directory, parts)| {
                let mut location = archive_location.clone();
                location.extend(directory.as_deref().filter(|directory| !directory.is_empty()));
                Arc::new(ClassRoot { archive: archive.clone(), directory, parts, location })
            }));
        }
        let mut groups = Vec::new();
        while let Some((_, start)) = self.open_archives.pop_if(|(archive, _)| Some(&*archive.name) != parent)
        {
            if !is_self_contained(&self.roots[start..]) {
                continue;
            }
            let roots = self.roots.split_off(start);
            // The top level of a war or a Spring Boot jar can also be on an enclosing class path.
            if self.command_line_locations.contains(&roots[0].location) || is_in_application(&roots[0]) {
                self.roots.push(roots[0].clone());
            }
            groups.push(ClassPathGroup { roots, command_line: Vec::new() });
        }
        groups
    }
}

/// Whether no class path has both a root inside an archive and a root outside it. `roots` starts with the
/// archive's top level.
fn is_self_contained<T>(roots: &[Arc<ClassRoot<T>>]) -> bool {
    let ClassRoot { archive, location, .. } = &*roots[0];
    let is_ear = |path: &Path| has_extension(path, "ear");
    let is_in_ear = location.parent().is_some_and(is_ear)
        || archive.nested_in.as_deref().map(Path::new).is_some_and(is_ear);
    let is_library =
        is_jar(&archive.name) || ["aar", "jmod"].iter().any(|name| has_extension(location, name));
    !archive.is_loose()
        && !is_in_ear
        && (!is_library || roots.iter().any(|root| is_spring_boot_member(root, location)))
}
