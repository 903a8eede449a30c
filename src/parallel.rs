//! Work on a slice, shared between threads.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// The demangler recurses.
pub(crate) const STACK_BYTES: usize = 8 << 20;

/// `work` on each of `items`, in their order. A thread takes at least `least` of them.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    least: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let run = |part: &[T]| part.iter().map(&work).collect::<Vec<_>>();
    let mut parts = items.chunks(items.len().div_ceil(threads).max(least));
    thread::scope(|scope| {
        let first = parts.next().unwrap_or_default();
        let spawn = |part| {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || run(part))
        };
        let others: Vec<_> = parts.map(|part| (part, spawn(part))).collect();
        let mut results = run(first);
        for (part, thread) in others {
            // If the system refuses a thread, this one does the work.
            results.extend(
                thread.map_or_else(|_| run(part), |it| it.join().expect("work does not panic")),
            );
        }
        results
    })
}

/// Like [`map`], for a `work` that takes each item for itself.
#[cfg(all(feature = "code", feature = "lint"))]
pub(crate) fn map_owned<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    threads: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = Vec::from_iter(items.into_iter().map(|item| Mutex::new(Some(item))));
    map(&items, threads, 1, |item| {
        let item = item.lock().unwrap_or_else(PoisonError::into_inner).take();
        work(item.expect("each is taken once"))
    })
}
