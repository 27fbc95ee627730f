//! The checks of a class against its supertypes: cycles, final methods (JVMS 5.3.5, 5.4.5) and abstract methods
//! (JVMS 5.4.6).

use std::ops::Range;

use super::access::is_same_package;
use super::failure::{Failure, create_supertype_reference};
use super::graph::{ClassGraph, ClassId, CopyId};
use super::input::CodeRole;
use super::lookup::{MemberLookup, Resolution};
use super::problem::{Incompatibility, ProblemKind};
use super::step_budget::StepBudget;
use crate::classfile::flags;
use crate::jvm::symbol::{Declaration, Signature};

/// What a stored signature and a failure cost in steps, so that the step limit also bounds their memory.
const STEPS_PER_STORED_SIGNATURE: usize = 4;
const STEPS_PER_FAILURE: usize = 128;

pub fn check_inheritance<'a>(
    graph: &ClassGraph<'a>,
    callers: &[(CopyId, ClassId)],
    budget: &mut StepBudget,
) -> Vec<Failure<'a>> {
    let mut failures = Vec::new();
    for &(copy, class) in callers.iter().filter(|&&(_, class)| graph[class].is_circular) {
        failures.push(create_failure(graph, copy, Incompatibility::CircularSupertype, class, None));
    }
    find_final_overrides(graph, callers, &mut failures, budget);
    find_unimplemented_methods(graph, callers, &mut failures, budget);
    failures
}

fn find_final_overrides<'a>(
    graph: &ClassGraph<'a>,
    callers: &[(CopyId, ClassId)],
    failures: &mut Vec<Failure<'a>>,
    budget: &mut StepBudget,
) {
    // By class, its final methods and its nearest proper superclass that has any.
    let mut summaries = Vec::<(Range<u32>, Option<ClassId>)>::with_capacity(graph.iterate_classes().len());
    let mut final_methods = Vec::new();
    for class in graph.iterate_classes() {
        let start = final_methods.len();
        if !graph[class].has_flag(flags::FINAL) {
            let is_final_method =
                |method: &&Declaration| method.has_flag(flags::FINAL) && method.is_virtual_method();
            final_methods.extend(graph[class].declarations.iter().filter(is_final_method));
        }
        let ancestor =
            graph[class].superclass.and_then(|superclass| match &summaries[superclass.to_index()] {
                (methods, next) if methods.is_empty() => *next,
                _ => Some(superclass),
            });
        summaries.push((start as u32..final_methods.len() as u32, ancestor));
    }
    for &(copy, class) in callers {
        let own_members = graph[class].declarations;
        let get_next = |class: &ClassId| summaries[class.to_index()].1;
        for ancestor in std::iter::successors(get_next(&class), get_next) {
            let Range { start, end } = summaries[ancestor.to_index()].0;
            let inherited: &[Declaration] = &final_methods[start as usize..end as usize];
            let shorter = if own_members.len() < inherited.len() { own_members } else { inherited };
            if !budget.consume_steps(1 + shorter.len()) {
                return;
            }
            for signature in shorter.iter().map(|declaration| declaration.get_signature()) {
                if Declaration::find_by_signature(own_members, signature)
                    .is_some_and(Declaration::is_virtual_method)
                    && let Some(overridden) = Declaration::find_by_signature(inherited, signature)
                    && (overridden.has_flag(flags::PUBLIC | flags::PROTECTED)
                        || is_same_package(graph, copy, graph[ancestor].copy))
                    && budget.consume_steps(STEPS_PER_FAILURE)
                {
                    failures.push(create_failure(
                        graph,
                        copy,
                        Incompatibility::FinalMethodOverride,
                        ancestor,
                        Some(signature),
                    ));
                }
            }
        }
    }
}

/// Reports a method only for the first concrete class that inherits it, and not for the subclasses of that class.
fn find_unimplemented_methods<'a>(
    graph: &ClassGraph<'a>,
    callers: &[(CopyId, ClassId)],
    failures: &mut Vec<Failure<'a>>,
    budget: &mut StepBudget,
) {
    // By abstract type, the abstract methods that it declares, or inherits without declaring them.
    let (mut signatures, mut starts) = (Vec::<Signature>::new(), vec![0]);
    starts.reserve(graph.iterate_classes().len());
    let get_range = |starts: &[usize], class: ClassId| starts[class.to_index()]..starts[class.to_index() + 1];
    let is_abstract_type =
        |graph: &ClassGraph<'_>, class| graph[class].has_flag(flags::ABSTRACT | flags::INTERFACE);
    let (mut candidates, mut inherited_ranges, mut queries) = (Vec::new(), Vec::new(), Vec::new());
    for class in graph.iterate_classes() {
        let declarations = graph[class].declarations;
        let supertypes =
            graph.get_supertypes(class).iter().filter(|&&supertype| is_abstract_type(graph, supertype));
        inherited_ranges.extend(supertypes.map(|&supertype| get_range(&starts, supertype)));
        if !budget.consume_steps(
            STEPS_PER_STORED_SIGNATURE * inherited_ranges.iter().map(Range::len).sum::<usize>(),
        ) {
            return;
        }
        let inherited = inherited_ranges.drain(..).flat_map(|range| &signatures[range]);
        candidates.extend(
            inherited.filter(|&&signature| Declaration::find_by_signature(declarations, signature).is_none()),
        );
        if is_abstract_type(graph, class) {
            let declared = declarations
                .iter()
                .filter(|method| method.has_flag(flags::ABSTRACT) && method.is_virtual_method());
            candidates.extend(declared.map(|method| method.get_signature()));
        }
        candidates.sort_unstable();
        candidates.dedup();
        if is_abstract_type(graph, class) {
            signatures.append(&mut candidates);
        } else if !candidates.is_empty()
            && let Some(copy) = graph[class].copy
            && callers.binary_search(&(copy, class)).is_ok()
        {
            queries.extend(candidates.iter().map(|&signature| (signature, copy, class)));
        }
        candidates.clear();
        starts.push(signatures.len());
    }
    drop((signatures, starts));
    queries.sort_unstable();
    let mut lookup = MemberLookup::default();
    for (signature, copy, class) in queries {
        if let Resolution::Found(method) = lookup.resolve_member(graph, class, signature, None, budget)
            && method.declaration.has_flag(flags::ABSTRACT)
            && budget.consume_steps(STEPS_PER_FAILURE)
        {
            failures.push(create_failure(
                graph,
                copy,
                Incompatibility::UnimplementedMethod,
                method.class,
                Some(signature),
            ));
        }
    }
}

/// `signature` is a method that `class` declares.
fn create_failure<'a>(
    graph: &ClassGraph<'a>,
    caller: CopyId,
    incompatibility: Incompatibility,
    class: ClassId,
    signature: Option<Signature>,
) -> Failure<'a> {
    let member = signature.and_then(|signature| match &graph[class].jdk {
        Some(jdk) => jdk.0.find_member_name(signature),
        None => graph.get_input(graph[class].copy?).texts.find_member_name(signature),
    });
    Failure {
        caller,
        kind: ProblemKind::Incompatible(incompatibility),
        class_name: graph.get_class_name(class),
        class: Some(class),
        member,
        reference: create_supertype_reference(signature.unwrap_or_default()),
        unloadable_class: None,
    }
}

/// For each use by application code of a library class that cannot be loaded, repeats the cause from `failures`.
///
/// In the library that cause is often an optional dependency, but the application's reference certainly fails.
pub fn propagate_load_failures<'a>(
    graph: &ClassGraph<'a>,
    callers: &[(CopyId, ClassId)],
    failures: &[Failure<'a>],
) -> Vec<Failure<'a>> {
    let mut causes: Vec<Option<&Failure<'a>>> = vec![None; graph.iterate_classes().len()];
    for failure in failures.iter().filter(|failure| is_load_failure(failure)) {
        if graph.get_input(failure.caller).role == CodeRole::Library
            && let Ok(index) = callers.binary_search_by_key(&failure.caller, |&(copy, _)| copy)
        {
            causes[callers[index].1.to_index()].get_or_insert(failure);
        }
    }
    let get_role =
        |graph: &ClassGraph<'_>, class: ClassId| graph[class].copy.map(|copy| graph.get_input(copy).role);
    for class in graph.iterate_classes().filter(|&class| get_role(graph, class) == Some(CodeRole::Library)) {
        let inherited = graph.get_supertypes(class).iter().find_map(|supertype| causes[supertype.to_index()]);
        causes[class.to_index()] = causes[class.to_index()].or(inherited);
    }
    let mut propagated = Vec::new();
    for &(caller, _) in
        callers.iter().filter(|&&(caller, _)| graph.get_input(caller).role == CodeRole::Application)
    {
        let view = graph.get_view(caller);
        for (_, reference) in view.iterate_references() {
            let class = graph.find_loaded_class(view.get_referenced_class(&reference));
            if let Some(cause) = class.and_then(|class| causes[class.to_index()]) {
                propagated.push(Failure { caller, reference, unloadable_class: class, ..*cause });
            }
        }
    }
    propagated
}

fn is_load_failure(failure: &Failure<'_>) -> bool {
    let is_fatal = match failure.kind {
        ProblemKind::Incompatible(incompatibility) => incompatibility != Incompatibility::UnimplementedMethod,
        ProblemKind::MissingClass | ProblemKind::MissingFromModule(_) | ProblemKind::AbsentJdkApi(_) => true,
        _ => false,
    };
    is_fatal && failure.reference.usage.is_supertype()
}
