//! `package-conflict`: a sealed package in two archives, or a package with two sets of signers.

use std::collections::BTreeSet;
use std::io;

use foldhash::{HashMap, HashSet};

use super::class_lists::{ClassList, ClassSpool, format_root_names, get_package};
use crate::classfile::JavaRelease;
use crate::classpath::{ClassPath, ClassPathEntry, ClassPathGroup, ClassPathKind, ClassRoot};
use crate::findings::{Code, Finding};
use crate::jvm::signature::{JarSignatures, SignatureSet};

type Root = ClassRoot<ClassList>;
/// The dotted name of a class, and its signatures unless the JVM rejects them.
type PackageMember = (String, Option<SignatureSet>);

/// Where a class loader takes some classes of a package from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    root: usize,
    signatures: Option<SignatureSet>,
}

/// A manifest describes the top level of its jar, and not `BOOT-INF/classes`.
fn is_top_level(root: &Root) -> bool {
    root.directory.as_deref() == Some("")
}

fn is_sealed(root: &Root, package: &str) -> bool {
    let facts = root.archive.loadability.as_ref().filter(|_| is_top_level(root));
    facts.is_some_and(|facts| facts.sealed_packages.is_sealed(&package.replace('.', "/")))
}

fn is_sealed_or_signed(root: &Root) -> bool {
    let facts = root.archive.loadability.as_ref();
    facts.is_some_and(|facts| facts.signatures.is_some() || facts.sealed_packages.has_sealed_package())
}

/// Splits `class_path` into the sequences of entries that are loaded together. An unassigned jar loads alone.
fn split_class_path(class_path: &ClassPath) -> impl Iterator<Item = &[ClassPathEntry]> {
    let is_unassigned = class_path.kind == ClassPathKind::Unassigned;
    let sequences = class_path.entries.chunk_by(move |_, _| !is_unassigned);
    sequences.filter(move |entries| !is_unassigned || !entries[0].is_shared)
}

pub struct PackageChecker<'a> {
    pub group: &'a ClassPathGroup<ClassList>,
    pub java: JavaRelease,
}

impl PackageChecker<'_> {
    pub fn check_packages(&self, spool: &mut ClassSpool, findings: &mut Vec<Finding>) -> io::Result<()> {
        if !self.group.roots.iter().any(|root| is_sealed_or_signed(root)) {
            return Ok(());
        }
        let members = self.collect_split_package_members(spool)?;
        let mut reported_conflicts = HashSet::default();
        self.group.for_each_class_path(|class_path| {
            for entries in split_class_path(class_path) {
                let (mut defined_classes, mut seen_origins) = (HashSet::default(), HashSet::default());
                let mut first_origins = HashMap::default();
                for entry in entries {
                    for (name, signatures) in &members[entry.root] {
                        let (package, origin) =
                            (get_package(name), Origin { root: entry.root, signatures: *signatures });
                        if defined_classes.insert(name) && seen_origins.insert((package, origin)) {
                            let first = *first_origins.entry((entry.loader, package)).or_insert(origin);
                            let finding = self.compare_origins(package, first, origin);
                            findings
                                .extend(finding.filter(|_| reported_conflicts.insert((package, entry.root))));
                        }
                    }
                }
            }
        });
        Ok(())
    }

    /// Returns, for each root, its classes in the packages that have more than one origin. Only the roots that
    /// share a class path with a sealed or signed jar are read.
    fn collect_split_package_members(&self, spool: &mut ClassSpool) -> io::Result<Vec<Vec<PackageMember>>> {
        let roots = &self.group.roots;
        let mut compared_roots = BTreeSet::new();
        self.group.for_each_class_path(|class_path| {
            for entries in split_class_path(class_path) {
                if entries.iter().any(|entry| is_sealed_or_signed(&roots[entry.root])) {
                    compared_roots.extend(entries.iter().map(|entry| entry.root));
                }
            }
        });
        let (mut first_origins, mut split_packages) = (HashMap::default(), HashSet::default());
        let mut constrained_packages = HashSet::default();
        for &root in &compared_roots {
            let is_constrained = is_sealed_or_signed(&roots[root]);
            spool.for_each_copy(&roots[root], |copy| {
                let (package, origin) = (copy.package_hash, Origin { root, signatures: copy.signatures });
                if *first_origins.entry(package).or_insert(origin) != origin {
                    split_packages.insert(package);
                }
                constrained_packages.extend(is_constrained.then_some(package));
            })?;
        }
        split_packages.retain(|package| constrained_packages.contains(package));
        let mut members = vec![Vec::new(); roots.len()];
        for &root in compared_roots.iter().filter(|_| !split_packages.is_empty()) {
            spool.for_each_copy(&roots[root], |copy| {
                if split_packages.contains(&copy.package_hash) {
                    members[root].push((copy.get_name().into_owned(), copy.signatures));
                }
            })?;
        }
        Ok(members)
    }

    fn get_signatures(&self, origin: Origin) -> Option<&JarSignatures> {
        self.group.roots[origin.root].archive.get_signatures()
    }

    /// Returns the certificates of the classes from `origin`, or `None` if they are unknown.
    fn collect_certificates(&self, origin: Origin) -> Option<BTreeSet<&[u8]>> {
        let Some(signatures) = self.get_signatures(origin) else { return Some(BTreeSet::new()) };
        let is_known =
            signatures.has_entry_results_for(self.java) && is_top_level(&self.group.roots[origin.root]);
        origin.signatures.filter(|_| is_known).map(|set| signatures.collect_certificates(set))
    }

    fn describe_signers(&self, origin: Origin) -> String {
        let signers =
            self.get_signatures(origin).zip(origin.signatures).map(|(jar, set)| jar.iter_signers(set));
        let subjects =
            Vec::from_iter(signers.into_iter().flatten().map(|signer| format!("\"{}\"", signer.subject)));
        if subjects.is_empty() {
            "no signer".to_owned()
        } else {
            format!("the signer {}", subjects.join(" and "))
        }
    }

    fn compare_origins(&self, package: &str, first: Origin, other: Origin) -> Option<Finding> {
        let roots = [first, other].map(|origin| &*self.group.roots[origin.root]);
        let sealing_index =
            roots.iter().position(|root| first.root != other.root && is_sealed(root, package));
        if sealing_index.is_none() && self.collect_certificates(first)? == self.collect_certificates(other)? {
            return None;
        }
        let names = format_root_names(roots);
        let subject =
            if package.is_empty() { "The unnamed package".to_owned() } else { format!("Package {package}") };
        let message = match sealing_index {
            Some(index) => format!(
                "{subject} is sealed in {} and also has classes in {}. Loading classes from both throws \
                 java.lang.SecurityException: sealing violation. Remove one of the two, align their versions, or \
                 move the classes to another package.",
                names[index],
                names[1 - index],
            ),
            None => format!(
                "{subject} has classes with {} in {}, and with {} in {}. Loading both throws \
                 java.lang.SecurityException: signer information does not match. Use jars with the same \
                 certificates, remove the signatures, or move the classes to another package.",
                self.describe_signers(first),
                names[0],
                self.describe_signers(other),
                names[1],
            ),
        };
        Some(Finding {
            entry: roots[1].directory.as_deref().filter(|directory| !directory.is_empty()).map(Into::into),
            member: Some(package.to_owned()),
            ..Finding::from_archive(Code::PackageConflict, &roots[1].archive, message)
        })
    }
}
