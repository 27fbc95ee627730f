//! The directory layouts of wars, ears and Spring Boot archives, packed or exploded.

use std::fs;
use std::path::Path;

use foldhash::HashMap;

use super::{ClassPathKind, ClassRoot};
use crate::facts::ArchiveFacts;
use crate::input::is_jar;

const SPRING_BOOT_LAUNCHER_PACKAGE: &str = "org.springframework.boot.loader.";

/// The function of a root in its application. Variants are in search order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Classes,
    Library,
    /// In `WEB-INF/lib-provided`, which only Spring Boot's `WarLauncher` reads.
    ProvidedLibrary,
    EjbJar,
}

/// The application that a root belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Membership<'a> {
    /// The location of the application's archive or directory.
    pub application: &'a Path,
    pub kind: ClassPathKind,
    pub role: Role,
}

pub fn find_membership<T>(root: &ClassRoot<T>) -> Option<Membership<'_>> {
    use ClassPathKind::{Ear, SpringBoot, War};
    let is_library = root.is_archive() && is_jar(&root.archive.name);
    let directory = match root.directory {
        Some(_) if is_library => root.location.parent()?,
        Some(_) if !root.is_archive() => &root.location,
        _ => return None,
    };
    // Most roots are in no application, and comparing the last component as bytes is several times faster.
    let name = directory.file_name().unwrap_or_default().as_encoded_bytes();
    let has_suffix =
        |suffix: &str| suffix.is_empty() || suffix.as_bytes().ends_with(name) && directory.ends_with(suffix);
    let (suffix, kind, role) = [
        ("BOOT-INF/classes", SpringBoot, Role::Classes),
        ("BOOT-INF/lib", SpringBoot, Role::Library),
        ("WEB-INF/classes", War, Role::Classes),
        ("WEB-INF/lib", War, Role::Library),
        ("WEB-INF/lib-provided", War, Role::ProvidedLibrary),
        ("lib", Ear, Role::Library),
        ("", Ear, Role::EjbJar),
    ]
    .into_iter()
    .find(|&(suffix, _, role)| has_suffix(suffix) && is_library == (role != Role::Classes))?;
    let application = directory.ancestors().nth(Path::new(suffix).components().count())?;
    (kind != Ear || has_extension(application, "ear")).then_some(Membership { application, kind, role })
}

pub fn is_in_application<T>(root: &ClassRoot<T>) -> bool {
    find_membership(root).is_some()
}

pub fn is_spring_boot_member<T>(root: &ClassRoot<T>, application: &Path) -> bool {
    find_membership(root)
        .is_some_and(|member| member.kind == ClassPathKind::SpringBoot && member.application == application)
}

pub fn has_spring_boot_launcher(archive: &ArchiveFacts) -> bool {
    archive.manifest.main_class.starts_with(SPRING_BOOT_LAUNCHER_PACKAGE)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

/// Returns the position of each library in the `classpath.idx` of an exploded Spring Boot application, by
/// relative path. The launcher ignores the index of a packed one, whose location is not a directory.
pub fn read_class_path_index(application: &Path, kind: ClassPathKind) -> HashMap<String, usize> {
    let directory = if kind == ClassPathKind::SpringBoot { "BOOT-INF" } else { "WEB-INF" };
    let path = application.join(directory).join("classpath.idx");
    let index = path.is_file().then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default();
    let paths = index.lines().filter_map(|line| line.trim().strip_prefix("- \"")?.strip_suffix('"'));
    paths.map(str::to_owned).zip(0..).collect()
}
