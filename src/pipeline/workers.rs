//! An ordered, bounded, parallel `map`.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::mpsc::{Receiver, sync_channel};
use std::{iter, thread};

/// The target weight of one batch of items. A weight is in bytes: either bytes held in memory, or the bytes
/// that take as long to inflate as the item takes to process. A batch takes about a millisecond.
pub const BATCH_WEIGHT: u64 = 512 << 10;
/// The window, which is the weight that may be queued, running or finished and not yet consumed, is
/// `BASE_WINDOW` plus `WINDOW_PER_THREAD` for each thread.
const BASE_WINDOW: u64 = 10 * BATCH_WEIGHT;
const WINDOW_PER_THREAD: u64 = 3 * BATCH_WEIGHT;
/// Items that are heavier than the window still run in parallel, up to this total weight.
const MAX_PENDING_WEIGHT: u64 = 128 << 20;
/// Even one thread opens the next archive before it reads the current one, so that their common classes are known.
const MIN_PENDING_BATCHES: usize = 2;

/// The operating system failed to start the worker threads.
#[derive(Debug, thiserror::Error)]
#[error("cannot start the worker threads: {0}")]
pub struct ThreadsError(rayon::ThreadPoolBuildError);

/// `requested_count`, or else the number of cores.
pub fn resolve_thread_count(requested_count: Option<NonZero<usize>>) -> usize {
    requested_count.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
}

#[derive(Clone, Copy)]
pub struct Workers<'a, 'scope> {
    /// `None` if the calling thread is the only thread.
    scope: Option<&'a rayon::Scope<'scope>>,
    thread_count: usize,
}

impl<'a, 'scope> Workers<'a, 'scope> {
    /// Calls `body` with a new thread pool, and waits for all spawned tasks.
    pub fn run_scoped<T>(
        requested_count: Option<NonZero<usize>>,
        body: impl FnOnce(Workers<'_, 'scope>) -> T,
    ) -> Result<T, ThreadsError> {
        let thread_count = resolve_thread_count(requested_count);
        if thread_count == 1 {
            return Ok(body(Workers { scope: None, thread_count }));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().map_err(ThreadsError)?;
        Ok(pool.in_place_scope(|scope| body(Workers { scope: Some(scope), thread_count })))
    }

    /// Applies `task` to each of `items` in a new thread pool, and returns the results in order.
    pub fn map_to_vec<I: Send + 'scope, T: Send + 'scope>(
        requested_count: Option<NonZero<usize>>,
        items: impl Iterator<Item = I>,
        task: impl Fn(I) -> T + Copy + Send + 'scope,
    ) -> Result<Vec<T>, ThreadsError> {
        Workers::run_scoped(requested_count, |workers| workers.map(items, |_| BATCH_WEIGHT, task).collect())
    }

    pub fn is_parallel(self) -> bool {
        self.scope.is_some()
    }

    pub fn spawn(self, task: impl FnOnce() + Send + 'scope) {
        match self.scope {
            Some(scope) => scope.spawn(|_| task()),
            None => task(),
        }
    }

    /// Applies `task` to `items` on the workers, and yields the results in order.
    ///
    /// The calling thread blocks for the next result. A worker that blocked could deadlock the pool.
    pub fn map<I: Send + 'scope, T: Send + 'scope>(
        self,
        items: impl Iterator<Item = I>,
        get_weight: fn(&I) -> u64,
        task: impl Fn(I) -> T + Copy + Send + 'scope,
    ) -> impl Iterator<Item = T> {
        let mut items = items.fuse();
        let mut pending = VecDeque::<(Receiver<Vec<T>>, u64)>::new();
        let mut pending_weight = 0;
        let window = self.scope.map_or(0, |_| BASE_WINDOW + WINDOW_PER_THREAD * self.thread_count as u64);
        let batches = iter::from_fn(move || {
            while pending_weight < window
                || pending.len() < self.thread_count.max(MIN_PENDING_BATCHES)
                    && pending_weight < MAX_PENDING_WEIGHT
            {
                let (mut batch, mut batch_weight) = (Vec::new(), 0);
                while batch_weight < BATCH_WEIGHT
                    && let Some(item) = items.next()
                {
                    batch_weight += get_weight(&item).min(MAX_PENDING_WEIGHT);
                    batch.push(item);
                }
                if batch.is_empty() {
                    break;
                }
                let (sender, receiver) = sync_channel(1);
                // `send` fails if the run was stopped and the receiver was dropped.
                self.spawn(move || drop(sender.send(batch.into_iter().map(task).collect())));
                pending.push_back((receiver, batch_weight));
                pending_weight += batch_weight;
            }
            // To reduce thread wakeups, receive half of the queued batches at once, in reverse order.
            let batch_count = (pending.len().saturating_sub(self.thread_count) / 2).max(1).min(pending.len());
            let receive_batch = |(receiver, batch_weight): (Receiver<Vec<T>>, u64)| {
                pending_weight -= batch_weight;
                receiver.recv().expect("a worker panicked")
            };
            let results: Vec<_> = pending.drain(..batch_count).rev().map(receive_batch).collect();
            (batch_count > 0).then(|| results.into_iter().rev().flatten())
        });
        batches.flatten()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn heavy_items_in_flight_are_bounded_at_any_thread_count() {
        let started_count = Cell::new(0);
        let items = (0..40).inspect(|_| started_count.update(|count| count + 1));
        let max_in_flight = Workers::run_scoped(NonZero::new(32), |workers| {
            let results = workers.map(items, |_| 60 << 20, |index: u32| index);
            results.map(|index| started_count.get() - index).max()
        });
        assert_eq!(max_in_flight.unwrap(), Some(3));
    }
}
