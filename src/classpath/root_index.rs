//! Finds roots by path, and follows the `Class-Path` of their manifests.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::ClassRoot;
use super::root::get_archive_location;
use crate::input::FileMetadata;
use crate::jvm::{ClassPathLocation, ClassPathResolver};
use crate::paths::BaseDirectory;

pub struct RootIndex<'a, T> {
    roots: &'a [Arc<ClassRoot<T>>],
    base: BaseDirectory,
    by_location: OnceCell<HashMap<&'a Path, usize>>,
    /// The locations of the links inside tar files and images, and of their targets.
    link_targets: HashMap<PathBuf, PathBuf>,
    /// By device and inode. The pipeline reads a file once, under the first of its paths that it finds.
    by_file_identity: OnceCell<HashMap<(u64, u64), usize>>,
    /// For each root, the roots that its `Class-Path` refers to.
    manifest_references: Vec<OnceCell<Vec<usize>>>,
}

impl<'a, T> RootIndex<'a, T> {
    pub fn new(roots: &'a [Arc<ClassRoot<T>>]) -> Self {
        let containers = roots.iter().filter(|root| root.directory.as_deref() == Some(""));
        let link_targets = containers
            .flat_map(|root| {
                root.archive
                    .aliases
                    .iter()
                    .map(|(link, target)| (root.location.join(link), root.location.join(target)))
            })
            .collect();
        let manifest_references = vec![OnceCell::new(); roots.len()];
        Self {
            roots,
            base: BaseDirectory::default(),
            by_location: OnceCell::new(),
            link_targets,
            by_file_identity: OnceCell::new(),
            manifest_references,
        }
    }

    pub fn find_by_location(&self, location: &Path) -> Option<usize> {
        let by_location = self.by_location.get_or_init(|| index_by_location(self.roots));
        by_location.get(self.link_targets.get(location).map_or(location, PathBuf::as_path)).copied()
    }

    /// Finds the root that is the jar or the directory at `path` on disk, also through links.
    pub fn find_on_disk(&self, path: &Path) -> Option<usize> {
        self.find_by_location(&self.base.make_absolute(path)).or_else(|| {
            let identity = read_file_identity(path)?;
            let by_file_identity = self.by_file_identity.get_or_init(|| {
                let on_disk =
                    self.roots.iter().enumerate().rev().filter(|(_, root)| root.directory.is_some());
                on_disk
                    .filter_map(|(index, root)| Some((read_file_identity(&root.location)?, index)))
                    .collect()
            });
            by_file_identity.get(&identity).copied()
        })
    }

    /// Returns `roots` in order, each followed by its transitive `Class-Path`, without repetitions.
    pub fn expand_class_path(&self, roots: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
        let (mut pending, mut expanded) = (Vec::from_iter(roots.rev()), Vec::new());
        let mut visited = HashSet::default();
        while let Some(root) = pending.pop() {
            if visited.insert(root) {
                expanded.push(root);
                pending.extend(self.get_manifest_references(root).iter().rev());
            }
        }
        expanded
    }

    pub fn get_manifest_references(&self, root: usize) -> &[usize] {
        self.manifest_references[root].get_or_init(|| self.resolve_manifest_references(&self.roots[root]))
    }

    fn resolve_manifest_references(&self, root: &ClassRoot<T>) -> Vec<usize> {
        let archive = &root.archive;
        if !root.is_archive() || archive.manifest.split_class_path().next().is_none() {
            return Vec::new();
        }
        let container = archive.nested_in.as_deref().map(|name| get_archive_location(name, &self.base));
        let resolver = match &container {
            // The container is the file system root, so an absolute URL also resolves within it.
            Some(container) => {
                let entry = root.location.strip_prefix(container).unwrap_or(&root.location);
                ClassPathResolver::new(entry.with_file_name(""))
            }
            None => {
                ClassPathResolver::from_jar_path(Path::new(&*archive.name), archive.referenced_by.is_some())
            }
        };
        let find_root = |path: PathBuf, is_jar: bool| {
            let index = match &container {
                Some(container) => {
                    self.find_by_location(&container.join(path.strip_prefix("/").unwrap_or(&path)))
                }
                None => self.find_on_disk(&path),
            };
            index.filter(|&index| self.roots[index].is_archive() == is_jar)
        };
        let resolve_url = |url| match resolver.resolve_url(url) {
            ClassPathLocation::Jar(path) => find_root(path, true),
            ClassPathLocation::Directory(path) => find_root(path, false),
            ClassPathLocation::Remote => None,
        };
        archive.manifest.split_class_path().filter_map(resolve_url).collect()
    }
}

fn index_by_location<T>(roots: &[Arc<ClassRoot<T>>]) -> HashMap<&Path, usize> {
    let mut by_location = HashMap::<&Path, usize>::default();
    for (index, root) in roots.iter().enumerate().filter(|(_, root)| root.directory.is_some()) {
        // Every PATH has a top-level root, which is empty if its classes were read under an earlier PATH.
        let selected = by_location.entry(&root.location).or_insert(index);
        if roots[*selected].parts.is_empty() && !root.parts.is_empty() {
            *selected = index;
        }
    }
    by_location
}

fn read_file_identity(path: &Path) -> Option<(u64, u64)> {
    Some(FileMetadata::new(path, &path.metadata().ok()?).identity)
}
