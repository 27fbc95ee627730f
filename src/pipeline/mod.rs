//! The parallel driver: from input paths to an ordered stream of facts.
//!
//! Three stages run on the workers, each in order and within a bounded window: walking directories,
//! opening archives, and reading batches of classes. The calling thread routes tasks between the stages,
//! and is the only thread that blocks.

mod buffers;
mod cache;
mod class_path;
mod delivery;
mod discover;
mod linkage_metadata;
mod open;
mod options;
mod plan;
mod prefetch;
mod read;
mod report_size;
mod reuse;
mod task;
mod walk;
mod workers;

use std::cell::RefCell;
use std::num::NonZero;
use std::sync::Arc;

use self::cache::Cache;
use self::class_path::ClassPathQueue;
use self::delivery::Delivery;
pub use self::delivery::Event;
use self::discover::Discovery;
use self::open::Opener;
pub use self::options::{Options, ReadMode};
use self::plan::Planner;
use self::read::BatchReader;
pub use self::report_size::estimate_finding_size;
pub use self::reuse::{Reuse, ReuseTable};
use self::task::{Executor, Task};
pub use self::workers::{ThreadsError, Workers};
use crate::facts::{ArchiveFacts, ClassBatch, ClassFacts};
use crate::input::{ArchiveExtensions, Input, WalkEntry};

/// How often the walk enters one linked directory when a filter is set, since the filter may exclude the
/// directory under one path and include it under another.
const MAX_FILTERED_VISITS: u32 = 64;

/// As [`run_metered`], for an `analyze_batch` that produces no findings.
pub fn run_pipeline<P: Send, E: From<ThreadsError>>(
    inputs: Vec<Input>,
    options: &Options,
    analyze_batch: impl Fn(&Arc<ArchiveFacts>, ClassBatch) -> P + Sync,
    handle_event: impl FnMut(Event<P>) -> Result<(), E>,
) -> Result<(), E> {
    run_metered(inputs, options, |_, _| true, analyze_batch, |_| 0, handle_event)
}

/// Reads `inputs`, calls `analyze_batch` on any thread with each batch of classes, and passes the results
/// in order to `handle_event` on the calling thread.
///
/// `measure_findings` returns the sum of [`estimate_finding_size`] over the findings in one result, which
/// counts towards `max_report_size`. `needs_methods` selects the classes for `FactSelection::methods_on_demand`.
pub fn run_metered<P: Send, E: From<ThreadsError>>(
    mut inputs: Vec<Input>,
    options: &Options,
    needs_methods: impl Fn(&ArchiveFacts, &ClassFacts) -> bool + Sync,
    analyze_batch: impl Fn(&Arc<ArchiveFacts>, ClassBatch) -> P + Sync,
    measure_findings: fn(&P) -> u64,
    mut handle_event: impl FnMut(Event<P>) -> Result<(), E>,
) -> Result<(), E> {
    let cache = options.cache_directory.as_deref().map(|directory| Cache::new(directory, options));
    let reads_classes = options.read_mode == ReadMode::Facts && !options.fact_selection.header_only;
    let reuse_table = match &options.reuse {
        Reuse::WithinRun if reads_classes => ReuseTable::with_default_size(),
        Reuse::Shared(table) | Reuse::Registered(table) => Some(table.clone()),
        Reuse::WithinRun => None,
    };
    let reuse_table = reuse_table.as_deref();
    let is_registered = matches!(options.reuse, Reuse::Registered(_));
    let opener =
        Opener { options, cache: cache.as_ref(), reuse_table: reuse_table.filter(|_| !is_registered) };
    let reader = BatchReader {
        options,
        reuse_table: reuse_table.filter(|_| reads_classes),
        needs_methods: &needs_methods,
    };
    let executor = Executor::new(reader, &analyze_batch, measure_findings);
    let visited_files = RefCell::default();
    let class_path_queue = RefCell::<ClassPathQueue>::default();
    let max_visits = if options.filter.is_empty() { 1 } else { MAX_FILTERED_VISITS };
    Workers::run_scoped(options.threads, |workers| {
        let mut delivery = Delivery::new(&executor);
        let mut is_from_manifests = false;
        while !inputs.is_empty() {
            let walk_entries =
                walk::walk_inputs(&inputs, &options.filter.archive_extensions, workers, max_visits);
            let requests = Discovery::new(walk_entries, options, &visited_files, is_from_manifests);
            let tasks = Planner::new(opener.open_all(requests, workers), workers, &opener, &class_path_queue);
            for result in workers.map(tasks, Task::get_weight, |task| executor.execute_task(task)) {
                let record = delivery.deliver_result(result, &mut handle_event)?;
                if let Some((cache, record)) = cache.as_ref().zip(record) {
                    workers.spawn(move || cache.store_record(&record));
                }
            }
            (inputs, is_from_manifests) = (class_path_queue.borrow_mut().take_inputs(), true);
        }
        Ok::<(), E>(())
    })??;
    cache.and_then(Cache::into_error).map_or(Ok(()), |error| handle_event(Event::CacheFailed(error)))
}

/// The total size in bytes of the files under `inputs`. The walk runs on the calling thread.
pub fn compute_total_size(inputs: &[Input]) -> Result<u64, ThreadsError> {
    let mut visited_files = foldhash::HashSet::default();
    let get_size = |walk_entry| match walk_entry {
        WalkEntry::File(file) if visited_files.insert(file.metadata.identity) => file.metadata.size,
        _ => 0,
    };
    Workers::run_scoped(Some(NonZero::<usize>::MIN), |workers| {
        walk::walk_inputs(inputs, ArchiveExtensions::NONE, workers, 1).map(get_size).sum()
    })
}
