//! `duplicate-class`: classes that have the same name and different contents on one class path.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::class_lists::{ClassList, ClassSpool, format_root_names};
use crate::classpath::{ClassLoader, ClassPathGroup, ClassPathKind, ClassRoot};
use crate::findings::{Code, Finding};
use crate::input::get_file_name;
use crate::number_format::format_count;

const MAX_EXAMPLES: usize = 2;

/// The name of a class, with the size and the CRC-32 of one copy.
type ConflictingCopy = (Arc<str>, (u32, u32));

/// Returns, for each root, its classes of which the group's class paths have more than one variant. A
/// root can be on many class paths, and each of them then visits only these classes.
fn find_conflicting_copies(
    group: &ClassPathGroup<ClassList>,
    spool: &mut ClassSpool,
) -> io::Result<Vec<Vec<ConflictingCopy>>> {
    let mut is_compared = vec![false; group.roots.len()];
    group.for_each_class_path(|class_path| {
        if class_path.kind != ClassPathKind::Unassigned && class_path.entries.len() > 1 {
            class_path.entries.iter().for_each(|entry| is_compared[entry.root] = true);
        }
    });
    let compared_roots = || group.roots.iter().enumerate().filter(|&(index, _)| is_compared[index]);
    let (mut first_contents, mut conflicting_names) = (HashMap::default(), HashSet::default());
    for (_, root) in compared_roots() {
        spool.for_each_copy(root, |copy| {
            let (hash, contents) = (copy.name_hash, copy.contents);
            if *first_contents.entry(hash).or_insert(contents) != contents {
                conflicting_names.insert(hash);
            }
        })?;
    }
    let mut copies = vec![Vec::new(); group.roots.len()];
    for (index, root) in compared_roots().filter(|_| !conflicting_names.is_empty()) {
        spool.for_each_copy(root, |copy| {
            if conflicting_names.contains(&copy.name_hash) {
                copies[index].push((copy.get_name().into(), copy.contents));
            }
        })?;
    }
    Ok(copies)
}

pub fn check_duplicate_classes(
    group: &ClassPathGroup<ClassList>,
    spool: &mut ClassSpool,
    findings: &mut Vec<Finding>,
) -> io::Result<()> {
    let copies = find_conflicting_copies(group, spool)?;
    let mut reported_pairs = HashSet::default();
    group.for_each_class_path(|class_path| {
        let entries =
            if class_path.kind == ClassPathKind::Unassigned { &[][..] } else { &class_path.entries };
        let mut first_copies = HashMap::<&str, (usize, (u32, u32))>::default();
        for (position, entry) in entries.iter().enumerate() {
            let mut shadowed_by_position = BTreeMap::<usize, Vec<Arc<str>>>::new();
            for (name, contents) in &copies[entry.root] {
                let &mut (first_position, first_contents) =
                    first_copies.entry(name).or_insert((position, *contents));
                if first_position != position && first_contents != *contents {
                    shadowed_by_position.entry(first_position).or_default().push(name.clone());
                }
            }
            for (first_position, classes) in shadowed_by_position {
                let first = entries[first_position];
                if reported_pairs.insert((first.root, entry.root)) {
                    let (first_root, shadowed_root) = (&group.roots[first.root], &group.roots[entry.root]);
                    // The Servlet specification orders only WEB-INF/classes before WEB-INF/lib.
                    let is_order_specified = match class_path.kind {
                        ClassPathKind::War if entries[0].loader == ClassLoader::System => true,
                        ClassPathKind::War => {
                            first.loader == entry.loader && first_root.directory.as_deref() != Some("")
                        }
                        kind => kind != ClassPathKind::Ear,
                    };
                    findings.push(create_finding(first_root, shadowed_root, classes, is_order_specified));
                }
            }
        }
    });
    Ok(())
}

fn create_finding<T>(
    first: &ClassRoot<T>,
    shadowed: &ClassRoot<T>,
    classes: Vec<Arc<str>>,
    is_order_specified: bool,
) -> Finding {
    let [first_name, shadowed_name] = format_root_names([first, shadowed]);
    let file_name = get_file_name(&first.archive.name);
    let first_archive =
        if file_name == get_file_name(&shadowed.archive.name) { &first.archive.name } else { file_name };
    let ellipsis = if classes.len() > MAX_EXAMPLES { ", …" } else { "" };
    let precedence = if is_order_specified {
        format!("{first_name} is first on the class path and shadows the other")
    } else {
        "The server decides which copy is loaded".to_owned()
    };
    let message = format!(
        "{first_name} and {shadowed_name} differ in {} of the same name ({}{ellipsis}). {precedence}. Keep only \
         one of them.",
        format_count(classes.len() as u64, "class"),
        classes[..classes.len().min(MAX_EXAMPLES)].join(", ")
    );
    Finding {
        entry: shadowed.directory.as_deref().filter(|directory| !directory.is_empty()).map(Arc::from),
        // A baseline must match after an upgrade, which changes the file name but not the artifact.
        member: Some(first.archive.coordinates.artifact.as_deref().unwrap_or(first_archive).to_owned()),
        value: Some(classes.len() as u64),
        classes,
        ..Finding::from_archive(Code::DuplicateClass, &shadowed.archive, message)
    }
}
