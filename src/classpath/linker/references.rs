//! Resolves each reference of each caller.

use std::cell::OnceCell;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::access::{check_class_use, check_member_use};
use super::failure::Failure;
use super::graph::{ClassGraph, ClassId, CopyId};
use super::input::LinkScope;
use super::lookup::{MemberLookup, Resolution, ResolvedMember};
use super::problem::ProblemKind;
use super::step_budget::StepBudget;
use crate::facts::symbols::{Reference, TextPool};
use crate::jvm::api::{ReferenceFilter, find_class_releases, find_member_releases};
use crate::jvm::symbol::{self, Declaration, MemberName, NameKey, get_package_name};

/// Bounds the memory of the references that wait for a lookup in supertypes.
const MAX_PENDING_REFERENCES: usize = 1 << 15;

/// A reference, with the classes of its caller and of its `class_index`.
#[derive(Clone, Copy)]
struct MemberUse {
    caller: (CopyId, ClassId),
    owner: ClassId,
    reference: Reference,
}

struct ReferenceChecker<'g, 'a> {
    graph: &'g ClassGraph<'a>,
    budget: &'g mut StepBudget,
    lookup: MemberLookup,
    /// The references to members that the named class does not declare.
    pending: Vec<MemberUse>,
    failures: Vec<Failure<'a>>,
}

/// Splits `callers` into the runs that are in one input, and so share its target table.
fn split_by_input<'c>(
    graph: &ClassGraph<'_>,
    callers: &'c [(CopyId, ClassId)],
) -> impl Iterator<Item = &'c [(CopyId, ClassId)]> {
    callers.chunk_by(|a, b| graph.get_position(a.0).0 == graph.get_position(b.0).0)
}

/// The number of symbols in the inputs of `callers`.
pub fn count_symbols(graph: &ClassGraph<'_>, callers: &[(CopyId, ClassId)]) -> usize {
    split_by_input(graph, callers).map(|run| graph.get_input(run[0].0).symbols.count_symbols()).sum()
}

/// Returns the classes that must be loaded before `check_references`, each with the pool that has its name.
pub fn find_unloaded_names<'a>(
    graph: &ClassGraph<'a>,
    callers: &[(CopyId, ClassId)],
) -> Vec<(NameKey, &'a TextPool)> {
    let mut names = IndexMap::<_, _, RandomState>::default();
    for input in split_by_input(graph, callers).map(|run| graph.get_input(run[0].0)) {
        for &name in input.symbols.target_table.class_names.iter().filter(|&&name| !graph.is_visited(name)) {
            // Every name that a reference uses has a text.
            if !names.contains_key(&name) && input.texts.find_name(name).is_some() {
                names.insert(name, input.texts);
            }
        }
    }
    names.into_iter().collect()
}

pub fn check_references<'a>(
    graph: &ClassGraph<'a>,
    callers: &[(CopyId, ClassId)],
    budget: &mut StepBudget,
) -> Vec<Failure<'a>> {
    let mut checker = ReferenceChecker {
        graph,
        budget,
        lookup: MemberLookup::default(),
        pending: Vec::new(),
        failures: Vec::new(),
    };
    // The results for the class names and the targets of the current input.
    let (mut classes, mut declarations) = (Vec::new(), Vec::new());
    for run in split_by_input(graph, callers) {
        let input = graph.get_input(run[0].0);
        let table = &input.symbols.target_table;
        // The iterations of these loops are independent, so the processor overlaps their cache misses.
        classes.clear();
        classes.extend(table.class_names.iter().map(|&name| graph.find_loaded_class(name)));
        declarations.clear();
        declarations.extend(table.targets.iter().map(|target| {
            let owner = classes[target.class_index as usize].filter(|_| target.usage.is_member())?;
            graph.find_declaration(owner, target.signature.into(), checker.budget)
        }));
        for &caller in run {
            let view = graph.get_view(caller.0);
            for (target_index, reference) in view.iterate_references() {
                match classes[reference.class_index as usize] {
                    Some(owner) => {
                        checker.check_use(MemberUse { caller, owner, reference }, declarations[target_index])
                    }
                    None => {
                        let class_name = input.texts.find_name(view.get_referenced_class(&reference));
                        checker.report_absent_class(caller, class_name.unwrap_or_default(), &reference)
                    }
                }
            }
            if checker.pending.len() >= MAX_PENDING_REFERENCES {
                checker.resolve_pending();
            }
        }
    }
    checker.resolve_pending();
    checker.failures
}

fn find_member_name<'a>(graph: &ClassGraph<'a>, usage: MemberUse) -> Option<MemberName<'a>> {
    graph.get_input(usage.caller.0).texts.find_member_name(usage.reference.get_signature())
}

impl<'a> ReferenceChecker<'_, 'a> {
    /// `declaration` is that of the member in the named class itself.
    #[inline]
    fn check_use(&mut self, usage: MemberUse, declaration: Option<Declaration>) {
        let MemberUse { caller, owner, reference } = usage;
        let class = &self.graph[owner];
        let (class_flags, copy) = (class.flags, class.copy);
        if let Some(package) = class.jdk.as_ref().map(|jdk| jdk.1).filter(|package| !package.is_exported) {
            return self.report_failure(usage, ProblemKind::UnexportedJdkApi(package.module), owner, None);
        }
        if class_flags & symbol::DEPRECATED_FOR_REMOVAL != 0 {
            self.report_failure(usage, ProblemKind::DeprecatedJdkApi, owner, None);
        }
        if self.graph.scope == LinkScope::ClassPath
            && let Some(incompatibility) =
                check_class_use(self.graph, caller.0, class_flags, copy, reference.usage)
        {
            return self.report_failure(usage, ProblemKind::Incompatible(incompatibility), owner, None);
        }
        if reference.usage.is_member() {
            match declaration {
                Some(declaration) => self.check_member(usage, ResolvedMember { class: owner, declaration }),
                None => self.pending.push(usage),
            }
        }
    }

    #[inline]
    fn check_member(&mut self, usage: MemberUse, member: ResolvedMember) {
        for (flag, kind) in [
            (symbol::ALWAYS_THROWS, ProblemKind::UnsupportedJdkApi),
            (symbol::DEPRECATED_FOR_REMOVAL, ProblemKind::DeprecatedJdkApi),
        ] {
            if member.declaration.has_flag(flag) {
                self.report_failure(usage, kind, member.class, find_member_name(self.graph, usage));
            }
        }
        if self.graph.scope == LinkScope::ClassPath
            && let Some(incompatibility) = check_member_use(
                self.graph,
                usage.caller,
                usage.owner,
                member,
                usage.reference.usage,
                self.budget,
            )
        {
            self.report_failure(
                usage,
                ProblemKind::Incompatible(incompatibility),
                usage.owner,
                find_member_name(self.graph, usage),
            );
        }
    }

    /// Resolves the references of one signature together, so that they share the visits of supertypes.
    fn resolve_pending(&mut self) {
        let filter = ReferenceFilter::find_for_target(self.graph.runtime.get_release());
        let mut pending = std::mem::take(&mut self.pending);
        pending.sort_by_cached_key(|usage| usage.reference.get_signature());
        for uses in pending.chunk_by(|a, b| a.reference.get_signature() == b.reference.get_signature()) {
            // Most lookups need no text, and finding it takes longer than they do.
            let (signature, member_name) = (uses[0].reference.get_signature(), OnceCell::new());
            let get_member = || *member_name.get_or_init(|| find_member_name(self.graph, uses[0]));
            let is_release_specific = signature.is_constructor()
                || filter.is_some_and(|filter| filter.is_signature_selected(signature));
            let jdk_member = if is_release_specific { get_member() } else { None };
            for &usage in uses {
                let resolution =
                    self.lookup.resolve_member(self.graph, usage.owner, signature, jdk_member, self.budget);
                let member = if let Resolution::Found(_) = resolution { None } else { get_member() };
                match resolution {
                    Resolution::Found(found) => self.check_member(usage, found),
                    Resolution::Unknown => {}
                    _ if self.is_signature_polymorphic(usage.owner, member) => {}
                    Resolution::InOtherRelease(class) => {
                        let class_name = self.graph.get_class_name(class);
                        let releases = member.map(|member| find_member_releases(class_name, member));
                        self.report_failure(
                            usage,
                            ProblemKind::AbsentJdkApi(releases.unwrap_or_default()),
                            class,
                            member,
                        );
                    }
                    Resolution::NotFound => {
                        // An installed runtime can lack a member that every release of the table has.
                        let jdk_class = self.graph[usage.owner].jdk.as_ref().map(|jdk| &*jdk.0.name);
                        let kind = match jdk_class
                            .zip(member)
                            .map(|(class, member)| find_member_releases(class, member))
                        {
                            Some(releases) if !releases.is_empty() => ProblemKind::AbsentJdkApi(releases),
                            _ => ProblemKind::MissingMember,
                        };
                        self.report_failure(usage, kind, usage.owner, member)
                    }
                }
            }
        }
        pending.clear();
        self.pending = pending;
    }

    fn is_signature_polymorphic(&self, owner: ClassId, member: Option<MemberName<'_>>) -> bool {
        self.graph[owner].jdk.as_ref().zip(member).is_some_and(|(jdk, member)| {
            let mut members = jdk.0.iterate_members();
            members.any(|(declaration, declared)| {
                declaration.has_flag(symbol::SIGNATURE_POLYMORPHIC) && declared.name == member.name
            })
        })
    }

    fn report_absent_class(
        &mut self,
        caller: (CopyId, ClassId),
        class_name: &'a [u8],
        reference: &Reference,
    ) {
        let releases = find_class_releases(class_name);
        let kind = match self.graph.runtime.find_package(get_package_name(class_name)) {
            _ if !releases.is_empty() => ProblemKind::AbsentJdkApi(releases),
            // Internal classes differ between platforms and vendors, so the table cannot prove that one is absent.
            Some(package) if !package.is_exported => ProblemKind::UnexportedJdkApi(package.module),
            Some(package) if self.graph.is_package_exclusive(package) => {
                ProblemKind::MissingFromModule(package.module)
            }
            _ => ProblemKind::MissingClass,
        };
        let (caller, reference) = (caller.0, *reference);
        self.push_failure(Failure {
            caller,
            kind,
            class_name,
            class: None,
            member: None,
            reference,
            unloadable_class: None,
        });
    }

    #[cold]
    fn report_failure(
        &mut self,
        usage: MemberUse,
        kind: ProblemKind<'a>,
        class: ClassId,
        member: Option<MemberName<'a>>,
    ) {
        let (caller, reference, class_name) =
            (usage.caller.0, usage.reference, self.graph.get_class_name(class));
        self.push_failure(Failure {
            caller,
            kind,
            class_name,
            class: Some(class),
            member,
            reference,
            unloadable_class: None,
        });
    }

    fn push_failure(&mut self, failure: Failure<'a>) {
        // Consecutive references often name the same absent class, and the first has the line to report.
        let is_repeated = self.failures.last().is_some_and(|last| {
            (last.caller, last.kind, last.class_name, last.member)
                == (failure.caller, failure.kind, failure.class_name, failure.member)
                && last.reference.guards == failure.reference.guards
        });
        if !is_repeated && (self.graph.scope == LinkScope::ClassPath || failure.kind.is_jdk_api()) {
            self.failures.push(failure);
        }
    }
}
