//! Work on a slice, shared between threads.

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
