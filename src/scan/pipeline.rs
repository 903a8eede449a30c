//! Runs a walker's tasks on several threads and delivers their results in the walker's order.
//!
//! The calling thread walks, delivers, and takes tasks itself when it would otherwise wait. Only a
//! few batches are under way at a time, which keeps memory flat however large the input is.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};

use crate::container::{Context, Cost, Item, Sink, Task, Walker};
use crate::parallel::STACK_BYTES;

/// Tasks are handed over in batches of about this much work, as handing over has a cost too.
const BATCH_WORK: u64 = 1 << 20;
/// The work of even the smallest task. It also bounds the files that waiting tasks keep open.
const LEAST_WORK: u64 = 48 << 10;
const BATCHES_PER_THREAD: usize = 8;
const MAX_BATCHES: usize = 32;
/// Expanded data that waiting tasks may hold.
const MAX_HELD_BYTES: u64 = 32 << 20;

enum Step {
    Found(Box<Item>),
    Task(Task),
}

struct Batch<T> {
    steps: Vec<Step>,
    reply: Sender<Vec<T>>,
}

struct Shared<'a, T> {
    context: &'a Context,
    map: &'a (dyn Fn(Item) -> T + Sync),
    queue: Mutex<Receiver<Batch<T>>>,
    stopped: AtomicBool,
}

impl<T> Shared<'_, T> {
    fn run(&self, batch: Batch<T>) {
        let mut collector = Collector { shared: self, results: Vec::new() };
        for step in batch.steps.into_iter().take_while(|_| !self.stopped.load(Relaxed)) {
            match step {
                Step::Found(item) => collector.emit(*item),
                Step::Task(task) => task(&mut Walker::new(self.context, &mut collector)),
            }
        }
        // The receiver is gone only if the caller has panicked.
        let _ = batch.reply.send(collector.results);
    }

    fn serve(&self) {
        // In a closure, so that the lock is released before the batch runs.
        let next = || self.queue.lock().ok()?.recv().ok();
        while let Some(batch) = next() {
            self.run(batch);
        }
    }
}

/// The sink inside a batch, where further tasks run at once.
struct Collector<'a, T> {
    shared: &'a Shared<'a, T>,
    results: Vec<T>,
}

impl<T> Sink for Collector<'_, T> {
    fn emit(&mut self, item: Item) {
        self.results.push((self.shared.map)(item));
    }

    fn offer(&mut self, _: Cost, task: Task) -> Option<Task> {
        Some(task)
    }

    fn is_stopped(&self) -> bool {
        self.shared.stopped.load(Relaxed)
    }
}

/// The calling thread's sink.
struct Dispatcher<'scope, 'env, T> {
    scope: &'scope Scope<'scope, 'env>,
    shared: &'scope Shared<'scope, T>,
    consume: &'scope mut dyn FnMut(T) -> ControlFlow<()>,
    sender: Sender<Batch<T>>,
    workers: usize,
    steps: Vec<Step>,
    cost: Cost,
    under_way: VecDeque<(Receiver<Vec<T>>, u64)>,
}

impl<T: Send> Dispatcher<'_, '_, T> {
    fn push(&mut self, step: Step, cost: Cost) {
        self.steps.push(step);
        self.cost = Cost {
            work: self.cost.work.saturating_add(cost.work),
            held: self.cost.held + cost.held,
        };
        if self.cost.work < BATCH_WORK {
            return;
        }
        // Threads start only once there is a batch for them, so a small input needs none.
        let threads = self.shared.context.options.threads().min(MAX_BATCHES);
        if self.workers + 1 < threads {
            self.workers += 1;
            let shared = self.shared;
            // If the system refuses a thread, this one does the work.
            let _ = thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(self.scope, move || shared.serve());
        }
        self.submit();
        let per_thread =
            if self.shared.context.options.has_large_results { 2 } else { BATCHES_PER_THREAD };
        let max_batches = if threads == 1 { 1 } else { MAX_BATCHES.min(threads * per_thread) };
        loop {
            let held: u64 = self.under_way.iter().map(|(_, held)| held).sum();
            let is_full = self.under_way.len() >= max_batches || held > MAX_HELD_BYTES;
            if !self.deliver_first(is_full) {
                break;
            }
        }
    }

    fn submit(&mut self) {
        let (reply, results) = mpsc::channel();
        self.under_way.push_back((results, std::mem::take(&mut self.cost).held));
        let _ = self.sender.send(Batch { steps: std::mem::take(&mut self.steps), reply });
    }

    /// Delivers the oldest batch if it is done, or once it is if `must`. Says whether it did.
    fn deliver_first(&mut self, must: bool) -> bool {
        let Some((first, _)) = self.under_way.front() else { return false };
        let results = loop {
            if let Ok(results) = first.try_recv() {
                break results;
            } else if !must {
                return false;
            }
            // A worker holds the lock only while it waits for, or takes, a batch.
            match self.shared.queue.try_lock().ok().and_then(|queue| queue.try_recv().ok()) {
                Some(batch) => self.shared.run(batch),
                // No reply means that a worker panicked, which the scope passes on.
                None => break first.recv().unwrap_or_default(),
            }
        };
        self.under_way.pop_front();
        if !self.is_stopped() && results.into_iter().try_for_each(&mut *self.consume).is_break() {
            self.shared.stopped.store(true, Relaxed);
        }
        true
    }
}

impl<T: Send> Sink for Dispatcher<'_, '_, T> {
    fn emit(&mut self, item: Item) {
        self.push(Step::Found(Box::new(item)), Cost { work: 1 << 10, held: 0 });
    }

    fn offer(&mut self, cost: Cost, task: Task) -> Option<Task> {
        self.push(Step::Task(task), Cost { work: cost.work.max(LEAST_WORK), ..cost });
        None
    }

    fn wait(&mut self) {
        self.submit();
        while self.deliver_first(true) {}
    }

    fn is_stopped(&self) -> bool {
        self.shared.stopped.load(Relaxed)
    }
}

/// Calls `map` on any thread for each item that `walk` finds, and `consume` on this
/// thread for each result, in order, until it breaks.
pub(super) fn run<T: Send>(
    context: &Context,
    walk: impl FnOnce(&mut Walker<'_>),
    map: &(dyn Fn(Item) -> T + Sync),
    consume: &mut dyn FnMut(T) -> ControlFlow<()>,
) {
    let (sender, queue) = mpsc::channel();
    let shared = Shared { context, map, queue: Mutex::new(queue), stopped: AtomicBool::new(false) };
    thread::scope(|scope| {
        let mut dispatcher = Dispatcher {
            scope,
            shared: &shared,
            consume,
            sender,
            workers: 0,
            steps: Vec::new(),
            cost: Cost::default(),
            under_way: VecDeque::new(),
        };
        walk(&mut Walker::new(context, &mut dispatcher));
        dispatcher.wait();
    });
}
