//! Conflicts between the entries of a class path: `duplicate-class` and `package-conflict`.

mod class_lists;
mod duplicate_classes;
mod packages;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use self::class_lists::{ClassCopy, ClassList, ClassSpool};
use self::duplicate_classes::check_duplicate_classes;
use self::packages::PackageChecker;
use crate::classfile::JavaRelease;
use crate::classpath::{ClassPathBuilder, ClassPathGroup, ClassPathKind, RootParts, split_by_root};
use crate::engine::{Collector, DeferredFindings};
use crate::facts::{ArchiveFacts, ClassFacts};
use crate::findings::Finding;
use crate::jvm::Target;

pub struct ConflictCollector {
    target: Target,
    /// The entries of `--classpath`.
    class_path: Vec<PathBuf>,
}

#[derive(Default)]
pub struct State {
    builder: Option<ClassPathBuilder<ClassList>>,
    spool: ClassSpool,
    findings: Vec<Finding>,
    has_class_path: bool,
}

impl ConflictCollector {
    pub fn new(target: Option<Target>, class_path: &[PathBuf]) -> Self {
        let target = target.unwrap_or(Target { java: JavaRelease(8), enable_preview: false, strict: false });
        Self { target, class_path: class_path.to_vec() }
    }

    fn check_group(&self, group: &ClassPathGroup<ClassList>, state: &mut State) -> io::Result<()> {
        group.for_each_class_path(|class_path| {
            state.has_class_path |= class_path.kind != ClassPathKind::Unassigned
        });
        check_duplicate_classes(group, &mut state.spool, &mut state.findings)?;
        PackageChecker { group, java: self.target.java }.check_packages(&mut state.spool, &mut state.findings)
    }
}

impl Collector for ConflictCollector {
    type Part = RootParts<Vec<u8>>;
    type State = State;
    /// Whether the input holds a class path.
    type Output = bool;

    fn has_deferred_findings(&self) -> bool {
        true
    }

    fn analyze_batch(
        &self,
        archive: &Arc<ArchiveFacts>,
        classes: &[ClassFacts],
        _: &mut Vec<Finding>,
    ) -> Self::Part {
        let serialize_run = |(directory, classes): (Option<&str>, Vec<&ClassFacts>)| {
            // `package-info` has only annotations, and no code links against it.
            let is_package_info = |name: &str| {
                name.strip_suffix("package-info")
                    .is_some_and(|package| package.is_empty() || package.ends_with('.'))
            };
            let copies =
                classes.into_iter().filter(|class| !is_package_info(class.name())).map(ClassCopy::from_class);
            Some((Some(directory?.to_owned()), postcard::to_vec(&Vec::from_iter(copies)).ok()?))
        };
        split_by_root(archive, classes, self.target).into_iter().filter_map(serialize_run).collect()
    }

    fn merge_batch(
        &self,
        state: &mut State,
        archive: &Arc<ArchiveFacts>,
        part: Self::Part,
    ) -> io::Result<()> {
        let mut lists = Vec::with_capacity(part.len());
        for (directory, bytes) in part {
            let is_spooled = archive.nested_in.is_none() && directory.as_deref() == Some("");
            lists.push((
                directory,
                if is_spooled { state.spool.spool_list(&bytes)? } else { ClassList::Resident(bytes) },
            ));
        }
        let builder = state.builder.get_or_insert_with(|| ClassPathBuilder::new(&self.class_path));
        builder.add_parts(archive, lists).iter().try_for_each(|group| self.check_group(group, state))
    }

    fn build_output(&self, mut state: State, deferred: &mut DeferredFindings) -> io::Result<bool> {
        for group in state.builder.take().into_iter().flat_map(ClassPathBuilder::finish) {
            self.check_group(&group, &mut state)?;
        }
        deferred.findings.append(&mut state.findings);
        Ok(state.has_class_path)
    }
}
