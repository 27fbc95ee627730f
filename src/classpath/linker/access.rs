//! The checks that follow a successful lookup: access control (JVMS 5.4.4), and the linking exceptions of each
//! instruction (JVMS 6.5).

use super::graph::{ClassGraph, ClassId, CopyId};
use super::lookup::ResolvedMember;
use super::problem::Incompatibility;
use super::step_budget::StepBudget;
use crate::classfile::{JavaRelease, flags};
use crate::facts::symbols::Usage;
use crate::jvm::symbol::{self, Declaration};

/// HotSpot 8 lets `invokestatic` and `invokespecial` name an interface in a Methodref (JDK-8145148).
const FIRST_RELEASE_TO_CHECK_CONSTANT_TAG: JavaRelease = JavaRelease(9);

/// Checks a use of a class that has `class_flags`. `copy` is that class, or `None` for a JDK class.
#[inline]
pub fn check_class_use(
    graph: &ClassGraph<'_>,
    caller: CopyId,
    class_flags: u16,
    copy: Option<CopyId>,
    usage: Usage,
) -> Option<Incompatibility> {
    let has_flag = |mask| class_flags & mask != 0;
    let is_tag_unchecked = || {
        (usage.is_static() || matches!(usage, Usage::InvokeSpecial | Usage::InvokeSpecialInterface))
            && graph.runtime.get_release() < FIRST_RELEASE_TO_CHECK_CONSTANT_TAG
    };
    let is_permitted = |copy| {
        let name = graph.get_view(caller).header.name;
        graph.get_view(copy).get_permitted_subclasses().binary_search(&name).is_ok()
    };
    if !has_flag(flags::PUBLIC) && !is_same_package(graph, caller, copy) {
        Some(Incompatibility::NonPublicClass)
    } else if has_flag(symbol::OPAQUE) {
        None
    } else if usage.get_expected_interface_flag() == Some(!has_flag(flags::INTERFACE)) && !is_tag_unchecked()
    {
        Some(if has_flag(flags::INTERFACE) {
            Incompatibility::ExpectedClass
        } else {
            Incompatibility::ExpectedInterface
        })
    } else if usage == Usage::New && has_flag(flags::ABSTRACT | flags::INTERFACE) {
        Some(Incompatibility::AbstractInstantiation)
    } else if usage == Usage::Superclass && has_flag(flags::FINAL) {
        Some(Incompatibility::FinalSuperclass)
    } else if usage.is_supertype() && has_flag(symbol::SEALED) && !copy.is_some_and(is_permitted) {
        Some(Incompatibility::SealedSupertype)
    } else {
        None
    }
}

/// Checks a use of `member` by `caller`, through a reference that names `owner`.
#[inline]
pub fn check_member_use(
    graph: &ClassGraph<'_>,
    (caller_copy, caller): (CopyId, ClassId),
    owner: ClassId,
    member: ResolvedMember,
    usage: Usage,
    budget: &mut StepBudget,
) -> Option<Incompatibility> {
    let declaration = member.declaration;
    match check_declaration_use(graph, caller_copy, graph[member.class].copy, declaration, usage) {
        Some(Incompatibility::ProtectedMember)
            if is_protected_access_allowed(graph, caller, owner, member, budget) =>
        {
            check_instruction(declaration, usage, false)
        }
        // The method that `invokespecial` selects is the resolved one if `owner` is a direct supertype.
        None if matches!(usage, Usage::InvokeSpecial | Usage::InvokeSpecialInterface)
            && declaration.has_flag(flags::ABSTRACT)
            && graph.get_supertypes(caller).contains(&owner)
            && !has_bridge_method(graph, caller, declaration) =>
        {
            Some(Incompatibility::AbstractSuperCall)
        }
        outcome => outcome,
    }
}

/// In an abstract class, javac can generate a bridge method that calls an abstract one, as in Guava's
/// `ImmutableSet$CachingAsList`. Every concrete subclass overrides that bridge.
fn has_bridge_method(graph: &ClassGraph<'_>, class: ClassId, method: Declaration) -> bool {
    graph[class].has_flag(flags::ABSTRACT)
        && Declaration::find_by_signature(graph[class].declarations, method.get_signature())
            .is_some_and(|own| own.has_flag(symbol::BRIDGE))
}

/// As [`check_member_use`] without the hierarchy, so a protected member of another package is inaccessible.
#[inline]
pub fn check_declaration_use(
    graph: &ClassGraph<'_>,
    caller: CopyId,
    declaring_copy: Option<CopyId>,
    declaration: Declaration,
    usage: Usage,
) -> Option<Incompatibility> {
    let get_nest_host = |copy| graph.get_view(copy).header.nest_host;
    let denial = if declaration.has_flag(flags::PUBLIC) {
        None
    } else if declaration.has_flag(flags::PRIVATE) {
        (declaring_copy.map(get_nest_host) != Some(get_nest_host(caller)))
            .then_some(Incompatibility::PrivateMember)
    } else if is_same_package(graph, caller, declaring_copy) {
        None
    } else if declaration.has_flag(flags::PROTECTED) {
        Some(Incompatibility::ProtectedMember)
    } else {
        Some(Incompatibility::PackagePrivateMember)
    };
    denial.or_else(|| check_instruction(declaration, usage, declaring_copy == Some(caller)))
}

#[inline]
fn check_instruction(declaration: Declaration, usage: Usage, is_own_member: bool) -> Option<Incompatibility> {
    match (usage.is_static(), declaration.has_flag(flags::STATIC)) {
        (true, false) => Some(Incompatibility::ExpectedStatic),
        (false, true) => Some(Incompatibility::ExpectedInstance),
        _ => (usage.is_field_write() && declaration.has_flag(flags::FINAL) && !is_own_member)
            .then_some(Incompatibility::FinalFieldWrite),
    }
}

/// A JDK class, for which `other` is `None`, has another class loader and so another run-time package.
#[inline]
pub fn is_same_package(graph: &ClassGraph<'_>, copy: CopyId, other: Option<CopyId>) -> bool {
    other.is_some_and(|other| graph.get_view(other).header.package == graph.get_view(copy).header.package)
}

fn is_protected_access_allowed(
    graph: &ClassGraph<'_>,
    caller: ClassId,
    owner: ClassId,
    member: ResolvedMember,
    budget: &mut StepBudget,
) -> bool {
    may_be_subclass(graph, caller, member.class, budget)
        && (member.declaration.has_flag(flags::STATIC)
            || may_be_subclass(graph, caller, owner, budget)
            || may_be_subclass(graph, owner, caller, budget))
}

/// False only if `class` is certainly neither `ancestor` nor a subclass of it.
fn may_be_subclass(
    graph: &ClassGraph<'_>,
    class: ClassId,
    ancestor: ClassId,
    budget: &mut StepBudget,
) -> bool {
    let mut current = Some(class);
    while let Some(class) = current.filter(|&class| class > ancestor) {
        current = graph[class].superclass;
        if !budget.consume_steps(1) {
            return true;
        }
    }
    current == Some(ancestor) || graph[class].is_incomplete
}
