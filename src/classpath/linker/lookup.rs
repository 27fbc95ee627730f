//! Field and method lookup through supertypes (JVMS 5.4.3.2 to 5.4.3.4).

use foldhash::HashMap;

use super::graph::{ClassGraph, ClassId};
use super::step_budget::StepBudget;
use crate::classfile::flags;
use crate::jvm::api::find_member_releases;
use crate::jvm::symbol::{Declaration, MemberName, Signature};

/// Clearing a hash table takes time in proportion to its capacity.
const MAX_RETAINED_RESULTS: usize = 200;

/// A member, and the class that declares it.
#[derive(Clone, Copy, Debug)]
pub struct ResolvedMember {
    pub class: ClassId,
    pub declaration: Declaration,
}

/// What one class has of one signature.
#[derive(Clone, Copy, Default)]
struct LookupResult {
    /// For a method, the declaration in the class or its nearest superclass. For a field, the resolved one.
    in_class: Option<ClassId>,
    /// A superinterface that declares the method. A default method has priority over an abstract one.
    in_interface: Option<(ClassId, bool)>,
    /// The JDK supertype that has the member in another release.
    in_other_release: Option<ClassId>,
}

/// Remembers the results for the last signature, so consecutive lookups of one signature visit each class once.
#[derive(Default)]
pub struct MemberLookup {
    signature: Signature,
    results: HashMap<ClassId, LookupResult>,
    /// Each class, and whether its supertypes have been pushed.
    stack: Vec<(ClassId, bool)>,
}

pub enum Resolution {
    Found(ResolvedMember),
    /// No supertype has the member. This JDK supertype has it in another release.
    InOtherRelease(ClassId),
    NotFound,
    /// A supertype is not known, or the step limit is exceeded.
    Unknown,
}

impl MemberLookup {
    /// `jdk_member` is the name of `signature` if its presence in the JDK depends on the release.
    pub fn resolve_member(
        &mut self,
        graph: &ClassGraph<'_>,
        owner: ClassId,
        signature: Signature,
        jdk_member: Option<MemberName<'_>>,
        budget: &mut StepBudget,
    ) -> Resolution {
        let Some(result) = self.compute_result(graph, owner, signature, jdk_member, budget) else {
            return Resolution::Unknown;
        };
        let declaring_class = result.in_class.or(result.in_interface.map(|(class, _)| class));
        let found = declaring_class.and_then(|class| {
            Some(ResolvedMember { class, declaration: graph.find_declaration(class, signature, budget)? })
        });
        match found {
            // An unknown superclass may implement a method that was found only in an interface.
            _ if graph[owner].is_incomplete && result.in_class.is_none() => Resolution::Unknown,
            Some(member) => Resolution::Found(member),
            None => result.in_other_release.map_or(Resolution::NotFound, Resolution::InOtherRelease),
        }
    }

    fn compute_result(
        &mut self,
        graph: &ClassGraph<'_>,
        owner: ClassId,
        signature: Signature,
        jdk_member: Option<MemberName<'_>>,
        budget: &mut StepBudget,
    ) -> Option<LookupResult> {
        if std::mem::replace(&mut self.signature, signature) != signature {
            self.results.clear();
            self.results.shrink_to(MAX_RETAINED_RESULTS);
        }
        self.stack.clear();
        self.stack.push((owner, false));
        while let Some((class, is_expanded)) = self.stack.pop() {
            if self.results.contains_key(&class) {
                continue;
            }
            let declaration = graph.find_declaration(class, signature, budget);
            // A static or private interface method does not hide an inherited one from a subtype.
            let is_final_result = signature.is_constructor()
                || declaration.is_some_and(|found| {
                    !graph[class].has_flag(flags::INTERFACE)
                        || !signature.is_method()
                        || found.is_virtual_method()
                });
            if !is_expanded && !is_final_result {
                if !budget.consume_steps(graph.get_supertypes(class).len()) {
                    return None;
                }
                self.stack.push((class, true));
                self.stack.extend(graph.get_supertypes(class).iter().map(|&supertype| (supertype, false)));
                continue;
            }
            let mut result = if is_final_result {
                LookupResult::default()
            } else {
                self.merge_supertypes(graph, class, signature)
            };
            if declaration.is_some() {
                result.in_class = Some(class);
            } else if let Some(jdk) = &graph[class].jdk {
                let is_absent = result.in_class.is_none() && result.in_interface.is_none();
                let is_in_other_release =
                    |member| is_absent && !find_member_releases(&jdk.0.name, member).is_empty();
                result.in_other_release = jdk_member.is_some_and(is_in_other_release).then_some(class);
            }
            if let Some(found) = declaration
                .filter(|found| graph[class].has_flag(flags::INTERFACE) && found.is_virtual_method())
            {
                result.in_interface = Some((class, found.has_flag(flags::ABSTRACT)));
            }
            self.results.insert(class, result);
        }
        self.results.get(&owner).copied()
    }

    /// Combines the results of the direct supertypes of `class`, which must have been computed.
    fn merge_supertypes(&self, graph: &ClassGraph<'_>, class: ClassId, signature: Signature) -> LookupResult {
        let (mut merged, mut interface_field) = (LookupResult::default(), None);
        for &supertype in graph.get_supertypes(class) {
            let result = self.results.get(&supertype).copied().unwrap_or_default();
            if !graph[supertype].has_flag(flags::INTERFACE) {
                merged.in_class = merged.in_class.or(result.in_class);
            } else if !signature.is_method() {
                interface_field = interface_field.or(result.in_class);
            }
            let interface_methods = merged.in_interface.into_iter().chain(result.in_interface);
            merged.in_interface = interface_methods.min_by_key(|&(_, is_abstract)| is_abstract);
            let jdk_classes = merged.in_other_release.into_iter().chain(result.in_other_release);
            merged.in_other_release =
                jdk_classes.min_by(|&a, &b| graph.get_class_name(a).cmp(graph.get_class_name(b)));
        }
        if graph[class].has_flag(flags::INTERFACE) {
            // Of the methods of Object, an interface has only the public ones.
            merged.in_class = merged.in_class.filter(|&object| {
                Declaration::find_by_signature(graph[object].declarations, signature)
                    .is_some_and(|found| found.has_flag(flags::PUBLIC))
            });
        }
        merged.in_class = interface_field.or(merged.in_class);
        merged
    }
}
