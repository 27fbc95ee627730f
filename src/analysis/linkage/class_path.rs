//! Runs the linker on each class path of a group of class roots.

use std::cell::{OnceCell, Ref};
use std::io;
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use super::dynamic_classes::{create_dynamic_class_findings, list_dynamic_classes};
use super::entry::{ApplicationPatterns, LinkedEntry};
use super::findings::create_findings;
use super::part::PooledPart;
use super::recorder::LinkageRecorder;
use super::rereading::{ProvidedClassPath, SymbolRoots};
use super::severity::{ClassPathContext, JdkOptions};
use crate::classpath::linker::{CodeRole, LinkInput, LinkScope, MAX_STEPS_PER_SYMBOL, link_classes};
use crate::classpath::{ClassLoader, ClassPath, ClassPathEntry, ClassPathGroup, ClassPathKind, ClassRoot};
use crate::engine::SymbolReader;
use crate::facts::symbols::TextPool;
use crate::findings::{Code, Finding};
use crate::input::InputError;
use crate::jvm::Target;
use crate::jvm::api::JdkRuntime;

pub struct LinkageOptions {
    pub target: Target,
    /// `None` if the API of the target is not known, so that nothing is checked.
    pub runtime: Option<Arc<dyn JdkRuntime>>,
    pub jdk: JdkOptions,
    pub application: ApplicationPatterns,
    pub provided: Option<ProvidedClassPath>,
    pub reader: SymbolReader,
    /// Whether `--include` or `--exclude` is given.
    pub has_filter: bool,
    /// Whether they reject an entry of `--classpath`.
    pub is_command_line_filtered: bool,
    /// The limit on the estimated size of the findings, in bytes.
    pub max_report_size: u64,
    /// `None` means one thread for each core.
    pub threads: Option<NonZero<usize>>,
}

pub struct ClassPathChecker<'a> {
    options: &'a LinkageOptions,
    runtime: &'a dyn JdkRuntime,
    recorder: &'a mut LinkageRecorder,
}

type Root = ClassRoot<PooledPart>;

impl<'a> ClassPathChecker<'a> {
    pub fn new(
        options: &'a LinkageOptions,
        runtime: &'a dyn JdkRuntime,
        recorder: &'a mut LinkageRecorder,
    ) -> Self {
        Self { options, runtime, recorder }
    }

    pub fn check_group(&mut self, group: &ClassPathGroup<PooledPart>) -> io::Result<()> {
        let mut class_paths = Vec::new();
        group.for_each_class_path(|class_path| class_paths.push(class_path.clone()));
        let get_root = |entry: &ClassPathEntry| &*group.roots[entry.root];
        // A library often has a `Main-Class`, and is still used with the jars beside it.
        class_paths.retain(|class_path| {
            let archive = &get_root(&class_path.entries[0]).archive;
            !is_standalone_jar(class_path)
                || archive.linkage_metadata.is_some()
                || self.options.application.is_selected(archive)
        });
        let mut is_linked = vec![false; group.roots.len()];
        for class_path in class_paths.iter().filter(|class_path| class_path.kind != ClassPathKind::Unassigned)
        {
            class_path.entries.iter().for_each(|entry| is_linked[entry.root] = true);
        }
        let linked_roots = group.roots.iter().zip(&is_linked).filter(|(_, is_linked)| **is_linked);
        let filtered_roots = linked_roots.filter(|(root, _)| {
            root.parts.iter().any(|pooled| pooled.part.symbols.is_filtered)
                || root.archive.linkage_metadata.is_none()
                    && !root.archive.is_loose()
                    && root.archive.errors.is_empty()
        });
        let names = Vec::from_iter(filtered_roots.map(|(root, _)| &*root.archive.name));
        let reread = SymbolRoots::from_archive_names(&self.options.reader, &names, self.options.target)?;

        let pools: Vec<Vec<Ref<'_, TextPool>>> = group
            .roots
            .iter()
            .map(|root| root.parts.iter().map(|pooled| pooled.texts.borrow()).collect())
            .collect();
        for class_path in &class_paths {
            let create_entry = |entry: &ClassPathEntry| {
                self.create_entry(class_path.kind, entry, get_root(entry), &pools[entry.root], &reread)
            };
            let mut entries = Vec::from_iter(class_path.entries.iter().map(create_entry));
            let may_lack_classes = self.may_lack_classes(class_path, group);
            entries
                .extend(self.options.provided.iter().flat_map(|provided| list_provided_entries(&provided.0)));
            self.check_class_path(class_path, &entries, may_lack_classes)?;
        }
        for (root, _) in group.roots.iter().zip(is_linked).filter(|(_, is_linked)| !is_linked) {
            if root.parts.iter().any(|pooled| pooled.part.class_count > 0) {
                self.recorder.add_unlinked_archive(&root.archive);
            }
        }
        self.recorder.finish_group();
        Ok(())
    }

    fn create_entry<'e>(
        &self,
        kind: ClassPathKind,
        entry: &ClassPathEntry,
        root: &'e Root,
        pools: &'e [Ref<'_, TextPool>],
        reread: &'e SymbolRoots,
    ) -> LinkedEntry<'e> {
        let directory = root.directory.as_deref().unwrap_or_default();
        let key = (root.archive.name.clone(), directory.to_owned());
        let (archive, parts) = match reread.roots.get(&key).filter(|_| kind != ClassPathKind::Unassigned) {
            Some((archive, parts)) => (archive, parts.iter().map(|part| (part, &reread.texts)).collect()),
            None => (
                &root.archive,
                root.parts.iter().zip(pools).map(|(pooled, texts)| (&pooled.part, &**texts)).collect(),
            ),
        };
        // These roots are checked on their own class path, from which a war's classes are not visible.
        let is_checked_elsewhere = match kind {
            ClassPathKind::Unassigned => entry.is_shared,
            _ => kind == ClassPathKind::War && entry.loader == ClassLoader::Ear,
        };
        let role = if is_checked_elsewhere {
            CodeRole::Provided
        } else {
            self.options.application.get_role(archive, directory)
        };
        LinkedEntry { archive, directory, role, parts, version_metadata: OnceCell::new() }
    }

    /// Whether a class that the JVM finds on `class_path` may not have been read.
    fn may_lack_classes(&self, class_path: &ClassPath, group: &ClassPathGroup<PooledPart>) -> bool {
        let has_read_errors = |root: &Root| {
            root.archive.errors.iter().any(InputError::is_unread)
                || root.parts.iter().any(|pooled| pooled.part.has_read_errors)
        };
        // A packed application is the first root of its group.
        let container =
            group.roots[0].archive.linkage_metadata.as_ref().filter(|_| !group.roots[0].archive.is_loose());
        let is_packed = |entry: &ClassPathEntry| {
            let archive = &group.roots[entry.root].archive;
            archive.nested_in.is_some() || archive.name == group.roots[0].archive.name
        };
        let is_filtered = match (class_path.kind, container) {
            (ClassPathKind::CommandLine, _) => self.options.is_command_line_filtered,
            _ if is_standalone_jar(class_path)
                && group.roots[class_path.entries[0].root].archive.manifest.class_path.is_empty() =>
            {
                false
            }
            (ClassPathKind::SpringBoot | ClassPathKind::War, Some(container))
                if class_path.entries.iter().all(is_packed) =>
            {
                container.has_filtered_archives || has_read_errors(&group.roots[0])
            }
            _ => self.options.has_filter,
        };
        is_filtered || class_path.entries.iter().any(|entry| has_read_errors(&group.roots[entry.root]))
    }

    fn check_class_path(
        &mut self,
        class_path: &ClassPath,
        entries: &[LinkedEntry<'_>],
        may_lack_classes: bool,
    ) -> io::Result<()> {
        let mut inputs = Vec::new();
        let mut input_parts = Vec::new();
        for (entry_index, entry) in entries.iter().enumerate() {
            for &(part, texts) in &entry.parts {
                inputs.push(LinkInput { entry_index, role: entry.role, symbols: &part.symbols, texts });
                input_parts.push((entry_index, part));
            }
        }
        let checked_entries = || entries.iter().filter(|entry| entry.role != CodeRole::Provided);
        let is_unordered = class_path.kind == ClassPathKind::Unassigned;
        let scope = if is_unordered || inputs.iter().any(|input| input.symbols.is_filtered) {
            LinkScope::JdkOnly
        } else {
            LinkScope::ClassPath
        };
        if scope == LinkScope::ClassPath {
            self.recorder.add_class_path(checked_entries().any(|entry| entry.role == CodeRole::Application));
        } else if !is_unordered {
            checked_entries().for_each(|entry| self.recorder.add_unlinked_archive(entry.archive));
        } else if inputs
            .iter()
            .all(|input| input.role == CodeRole::Provided || input.symbols.count_references() == 0)
        {
            return Ok(());
        }
        let context = ClassPathContext {
            kind: class_path.kind,
            entries,
            target: self.options.target.java,
            runtime: self.runtime,
            jdk_options: &self.options.jdk,
            is_complete: class_path.kind == ClassPathKind::SpringBoot || self.options.provided.is_some(),
            may_lack_classes,
        };
        let dynamic_classes =
            if scope == LinkScope::ClassPath { list_dynamic_classes(&context) } else { Vec::new() };
        let dynamic_names =
            Vec::from_iter(dynamic_classes.iter().flat_map(|class| class.iterate_internal_names()));
        let mut result = link_classes(&inputs, &dynamic_names, self.runtime, scope, self.options.threads)
            .map_err(io::Error::other)?;
        // The JDK references of a standalone jar are checked with the jars beside it, which may supply removed API.
        result.problems.retain(|problem| !(is_standalone_jar(class_path) && problem.kind.is_jdk_api()));
        let findings = create_findings(&context, &result.problems, &input_parts)
            .chain(create_dynamic_class_findings(&context, &dynamic_classes, &result.absent_classes));
        self.recorder.add_findings(findings, self.options.max_report_size);
        if let Some(first) = checked_entries().next().filter(|_| !result.is_complete) {
            let name = Path::new(&*first.archive.name).display();
            let message = format!(
                "The class hierarchies of {name} and the archives that it is checked with are too deep: resolving their references takes \
                 more than {MAX_STEPS_PER_SYMBOL} steps for each symbol, so some were not checked. Leave out the generated archive with --exclude."
            );
            self.recorder.add_input_error(Finding::from_archive(Code::InputTooLarge, first.archive, message));
        }
        Ok(())
    }
}

fn is_standalone_jar(class_path: &ClassPath) -> bool {
    class_path.kind == ClassPathKind::ExecutableJar && class_path.entries.len() == 1
}

fn list_provided_entries(provided: &SymbolRoots) -> impl Iterator<Item = LinkedEntry<'_>> {
    provided.roots.values().map(|(archive, parts)| LinkedEntry {
        archive,
        directory: "",
        role: CodeRole::Provided,
        parts: parts.iter().map(|part| (part, &provided.texts)).collect(),
        version_metadata: OnceCell::new(),
    })
}
