//! Resolves the symbolic references of a class path as the JVM does (JVMS 5.3.5, 5.4.3 and 5.4.4).
//!
//! JDK classes and library classes are nodes of one graph, so one set of rules resolves references to both.

mod access;
mod diagnosis;
mod failure;
mod graph;
mod inheritance;
mod input;
mod lookup;
mod problem;
mod references;
mod step_budget;
#[cfg(test)]
mod tests;

use std::num::NonZero;
use std::rc::Rc;

use foldhash::HashMap;

use self::graph::ClassGraph;
pub use self::input::{CodeRole, LinkInput, LinkScope};
pub use self::problem::{Incompatibility, LinkProblem, ProblemKind};
pub use self::step_budget::MAX_STEPS_PER_SYMBOL;
use self::step_budget::{MAX_BASE_STEPS, StepBudget};
use crate::jvm::api::JdkRuntime;
use crate::pipeline::{ThreadsError, Workers};

/// One task checks the references of this many classes, which takes about ten milliseconds.
const CALLERS_PER_TASK: usize = 8192;

pub struct LinkResult<'a> {
    /// Ordered by caller, and then by the names of the class and the member.
    pub problems: Vec<LinkProblem<'a>>,
    /// Those of `dynamic_classes` that are absent, each with the entries that have its package.
    pub absent_classes: HashMap<&'a [u8], Rc<[usize]>>,
    /// False if the step limit stopped the search, so that `problems` may lack some.
    pub is_complete: bool,
}

/// Returns the references of `inputs` that fail, or that use restricted JDK API, on `runtime`.
/// `dynamic_classes` are the internal names of classes that are loaded by name, such as a main class.
pub fn link_classes<'a>(
    inputs: &'a [LinkInput<'a>],
    dynamic_classes: &[&'a [u8]],
    runtime: &'a dyn JdkRuntime,
    scope: LinkScope,
    threads: Option<NonZero<usize>>,
) -> Result<LinkResult<'a>, ThreadsError> {
    link_with_base_steps(inputs, dynamic_classes, runtime, scope, threads, MAX_BASE_STEPS)
}

fn link_with_base_steps<'a>(
    inputs: &'a [LinkInput<'a>],
    dynamic_classes: &[&'a [u8]],
    runtime: &'a dyn JdkRuntime,
    scope: LinkScope,
    threads: Option<NonZero<usize>>,
    base_steps: u64,
) -> Result<LinkResult<'a>, ThreadsError> {
    let symbol_count = inputs.iter().map(|input| input.symbols.count_symbols()).sum();
    let mut graph = ClassGraph::new(inputs, runtime, scope);
    let callers = graph.load_callers();
    let threads = if callers.len() > CALLERS_PER_TASK { threads } else { Some(NonZero::<usize>::MIN) };
    let iterate_chunks = || callers.chunks(CALLERS_PER_TASK);

    let find_unloaded_names = |callers| references::find_unloaded_names(&graph, callers);
    let names = Workers::map_to_vec(threads, iterate_chunks(), find_unloaded_names)?;
    for (name, texts) in names.into_iter().flatten() {
        graph.load_class(name, texts);
    }

    // The task without callers checks inheritance. It is the longest, so it starts first.
    let inheritance_task = (scope == LinkScope::ClassPath).then_some(None);
    let run_task = |task: Option<_>, budget: &mut StepBudget| match task {
        Some(callers) => references::check_references(&graph, callers, budget),
        None => inheritance::check_inheritance(&graph, &callers, budget),
    };
    // A shared budget would make the result depend on timing. So each task first gets the steps for its own
    // symbols, and one that needs more runs again on this thread.
    let try_task = |task: Option<_>| {
        let mut budget = StepBudget::new(
            0,
            task.map_or(symbol_count, |callers| references::count_symbols(&graph, callers)),
        );
        let failures = run_task(task, &mut budget);
        (task, (!budget.is_exceeded()).then_some(failures))
    };
    let tasks = inheritance_task.into_iter().chain(iterate_chunks().map(Some));
    let mut results = Workers::map_to_vec(threads, tasks, try_task)?;
    results.rotate_left(inheritance_task.iter().len());
    let (mut budget, mut failures) = (StepBudget::new(base_steps, symbol_count), Vec::new());
    for (task, task_failures) in results {
        failures.extend(task_failures.unwrap_or_else(|| run_task(task, &mut budget)));
    }
    if scope == LinkScope::ClassPath {
        failures.append(&mut inheritance::propagate_load_failures(&graph, &callers, &failures));
    }

    let problems = diagnosis::diagnose_failures(&mut graph, failures, &mut budget);
    let absent_classes = diagnosis::find_absent_classes(&graph, dynamic_classes);
    Ok(LinkResult { problems, absent_classes, is_complete: !budget.is_exceeded() })
}
