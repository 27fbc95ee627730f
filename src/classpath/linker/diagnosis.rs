//! Turns failures into problems: removes duplicates, and finds the entries that supply or shadow each class.

use std::num::NonZero;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::access::{check_class_use, check_declaration_use};
use super::failure::Failure;
use super::graph::{ClassGraph, ClassId, CopyId};
use super::input::LinkScope;
use super::problem::{Caller, Incompatibility, LinkProblem, ProblemKind};
use super::step_budget::StepBudget;
use crate::jvm::symbol::{Declaration, NameKey, get_package_name};

/// The prefixes of the packages that a JDK release adds.
const JDK_NAMESPACES: [&[u8]; 2] = [b"java/", b"jdk/"];

pub fn diagnose_failures<'a>(
    graph: &mut ClassGraph<'a>,
    mut failures: Vec<Failure<'a>>,
    budget: &mut StepBudget,
) -> Vec<LinkProblem<'a>> {
    // One class or member can be both deprecated and unsupported. It has at most one problem of the other kinds.
    let get_identity = |failure: &Failure<'a>| {
        (failure.caller, failure.class_name, failure.member, failure.kind == ProblemKind::DeprecatedJdkApi)
    };
    failures.sort_by_key(|failure| {
        (
            get_identity(failure),
            failure.is_guarded(),
            failure.unloadable_class.is_some(),
            failure.reference.line.wrapping_sub(1),
        )
    });
    failures.dedup_by_key(|failure| get_identity(failure));

    let missing_classes = failures.iter().filter(|failure| failure.kind == ProblemKind::MissingClass);
    let package_entries = index_package_entries(graph, missing_classes.map(|failure| failure.class_name));
    let foreign_supertypes = index_foreign_supertypes(graph);
    let no_providers = Rc::<[usize]>::default();
    let diagnose_failure = |failure: Failure<'a>| {
        let (input, view) = (graph.get_input(failure.caller), graph.get_view(failure.caller));
        let providers = match failure.class.and_then(|class| Some((class, get_entry_index(graph, class)?))) {
            Some((class, entry_index)) => {
                let is_inherited = failure.member.is_some_and(|member| !member.is_constructor())
                    && Declaration::find_by_signature(
                        graph[class].declarations,
                        failure.reference.get_signature(),
                    )
                    .is_none();
                let foreign = foreign_supertypes
                    .get(class.to_index())
                    .copied()
                    .flatten()
                    .filter(|_| is_inherited && entry_index == input.entry_index);
                Rc::from([foreign.map_or(entry_index, |(_, entry_index)| entry_index as usize)])
            }
            None => package_entries
                .get(&compute_package_key(failure.class_name))
                .filter(|_| failure.kind == ProblemKind::MissingClass)
                .unwrap_or(&no_providers)
                .clone(),
        };
        let (input_index, class_index) = graph.get_position(failure.caller);
        let name = input.texts.find_name(view.header.name).unwrap_or_default();
        LinkProblem {
            caller: Caller {
                input_index,
                class_index,
                name,
                source_file: input.texts.find_name(view.header.source_file),
            },
            kind: failure.kind,
            class_name: failure.class_name,
            member: failure.member,
            line: Some(failure.reference.line).filter(|&line| line != 0),
            is_supertype: failure.reference.usage.is_supertype(),
            is_guarded: failure.is_guarded(),
            may_be_newer_jdk_api: match failure.kind {
                ProblemKind::MissingClass => {
                    JDK_NAMESPACES.iter().any(|prefix| failure.class_name.starts_with(prefix))
                }
                ProblemKind::MissingMember => failure.class.is_some_and(|class| graph[class].has_jdk_members),
                kind => matches!(kind, ProblemKind::MissingFromModule(_)),
            },
            unloadable_class: failure.unloadable_class.map(|class| graph.get_class_name(class)),
            providers,
            shadowed_provider: find_shadowed_provider(graph, &failure, budget),
        }
    };
    failures.into_iter().map(diagnose_failure).collect()
}

/// For each of `names` that no class loader finds, the entries that have its package.
pub fn find_absent_classes<'a>(graph: &ClassGraph<'a>, names: &[&'a [u8]]) -> HashMap<&'a [u8], Rc<[usize]>> {
    let is_internal =
        |name| graph.runtime.find_package(get_package_name(name)).is_some_and(|package| !package.is_exported);
    let absent =
        Vec::from_iter(names.iter().copied().filter(|name| !graph.has_class(name) && !is_internal(name)));
    let package_entries = index_package_entries(graph, absent.iter().copied());
    absent.into_iter().map(|name| (name, package_entries[&compute_package_key(name)].clone())).collect()
}

fn compute_package_key(class_name: &[u8]) -> NameKey {
    NameKey::from_name(get_package_name(class_name))
}

/// `None` for a JDK class.
fn get_entry_index(graph: &ClassGraph<'_>, class: ClassId) -> Option<usize> {
    graph[class].copy.map(|copy| graph.get_input(copy).entry_index)
}

/// For the package of each of `class_names`, the entries that have a class in it, in search order.
fn index_package_entries<'a>(
    graph: &ClassGraph<'_>,
    class_names: impl Iterator<Item = &'a [u8]>,
) -> HashMap<NameKey, Rc<[usize]>> {
    let mut entries: HashMap<_, Vec<usize>> =
        class_names.map(|name| (compute_package_key(name), Vec::new())).collect();
    for input in if entries.is_empty() { &[] } else { graph.get_inputs() } {
        for class_index in 0..input.symbols.count_classes() {
            if let Some(indexes) = entries.get_mut(&input.symbols.get_class(class_index).header.package)
                && indexes.last() != Some(&input.entry_index)
            {
                indexes.push(input.entry_index);
            }
        }
    }
    entries.into_iter().map(|(package, indexes)| (package, indexes.into())).collect()
}

/// By class, the distance to its nearest supertype in another entry, and that entry.
fn index_foreign_supertypes(graph: &ClassGraph<'_>) -> Vec<Option<(NonZero<u32>, u32)>> {
    if graph.scope != LinkScope::ClassPath {
        return Vec::new();
    }
    let mut nearest = Vec::<Option<(NonZero<u32>, u32)>>::with_capacity(graph.iterate_classes().len());
    for class in graph.iterate_classes() {
        let own_entry = get_entry_index(graph, class);
        let candidates = graph.get_supertypes(class).iter().filter_map(|&supertype| {
            match get_entry_index(graph, supertype)? {
                entry if Some(entry) == own_entry => {
                    nearest[supertype.to_index()].map(|(distance, entry)| (distance.saturating_add(1), entry))
                }
                entry => Some((NonZero::<u32>::MIN, entry as u32)),
            }
        });
        let candidate = candidates.min_by_key(|&(distance, _)| distance);
        nearest.push(candidate);
    }
    nearest
}

/// The entry of a shadowed copy, of the named class or of a supertype, with which the reference would link.
fn find_shadowed_provider(
    graph: &mut ClassGraph<'_>,
    failure: &Failure<'_>,
    budget: &mut StepBudget,
) -> Option<usize> {
    let class = failure.class.filter(|&class| graph[class].has_other_copies && !failure.kind.is_jdk_api())?;
    if failure.unloadable_class.is_some() {
        return None;
    }
    let (caller, reference) = (failure.caller, failure.reference);
    let is_satisfied_by = |graph: &ClassGraph<'_>, copy: CopyId| {
        let view = graph.get_view(copy);
        let declaration = Declaration::find_by_signature(view.declarations, reference.get_signature());
        match (failure.kind, failure.member) {
            (ProblemKind::Incompatible(Incompatibility::CircularSupertype), _) => false,
            (_, None) => {
                check_class_use(graph, caller, view.header.flags, Some(copy), reference.usage).is_none()
            }
            // An abstract or a final method is a problem only in the copies that declare it with the same flags.
            _ if reference.usage.is_supertype() => {
                declaration
                    != Declaration::find_by_signature(graph[class].declarations, reference.get_signature())
            }
            _ => declaration.is_some_and(|declaration| {
                let outcome = check_declaration_use(graph, caller, Some(copy), declaration, reference.usage);
                outcome.is_none()
                    || outcome == Some(Incompatibility::ProtectedMember)
                        && failure.kind != ProblemKind::Incompatible(Incompatibility::ProtectedMember)
            }),
        }
    };
    let is_inheritable =
        reference.usage.is_member() && failure.member.is_some_and(|member| !member.is_constructor());
    let own_entry = graph.get_input(caller).entry_index;
    // Each class to visit, with the entry of the shadowed copy whose supertype it is.
    let (mut pending, mut visited, mut provider) = (vec![(class, None)], HashSet::default(), None);
    while let Some((class, shadowed_entry)) = pending.pop() {
        let Some(first) = graph[class].copy.filter(|_| visited.insert((class, shadowed_entry))) else {
            continue;
        };
        for copy in Vec::from_iter(graph.iterate_copies(first)) {
            let (input, supertypes) = (graph.get_input(copy), graph.get_view(copy).get_supertypes());
            let entry = shadowed_entry.or((copy != first).then_some(input.entry_index));
            if !budget.consume_steps(1 + supertypes.len()) {
                return provider;
            }
            if entry.is_some() && is_satisfied_by(graph, copy) {
                provider = if entry == Some(own_entry) { return entry } else { provider.or(entry) };
            }
            for &name in supertypes.iter().filter(|_| is_inheritable) {
                pending.extend(graph.load_class(name, input.texts).map(|supertype| (supertype, entry)));
            }
        }
    }
    provider
}
