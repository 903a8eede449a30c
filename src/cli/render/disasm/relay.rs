//! Text that several threads write, passed on in order.
//!
//! Each job sends its pages down a short queue of its own and waits when that is full, so memory
//! depends on neither the input nor the size of a job. The calling thread empties the oldest job's.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Scope};

use super::page::{Buffer, HandOver, Page, new_buffer};
use crate::instruction::TextCache;
use crate::parallel::STACK_BYTES;

const PAGES_PER_JOB: usize = 4;
const JOBS_PER_THREAD: usize = 4;
/// Threads start only after this much work, so that a small input needs none.
const LEAST_WORK: u64 = 256 << 10;

/// What a job gives: its text in any number of pieces, and then its result.
pub enum Piece<'a, R> {
    Text(&'a [u8]),
    Done(R),
}

enum Message<R> {
    Page(Buffer, usize),
    Done(R),
}

type Work<'a, J, R> = &'a (dyn Fn(J, &mut Page<'_>) -> R + Sync);
type Deliver<'a, R> = &'a mut dyn FnMut(Piece<'_, R>) -> io::Result<()>;

struct Shared<'a, J, R> {
    work: Work<'a, J, R>,
    queue: Mutex<Receiver<(J, SyncSender<Message<R>>)>>,
    /// Fresh memory takes longer to map than to fill with text.
    spare_buffers: Mutex<Vec<Buffer>>,
}

impl<J, R> Shared<'_, J, R> {
    fn take_buffer(&self) -> Buffer {
        let spare = self.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.unwrap_or_else(new_buffer)
    }

    fn give_back(&self, buffer: Buffer) {
        self.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner).push(buffer);
    }

    fn run(&self, job: J, texts: &mut TextCache, hand_over: HandOver<'_>) -> R {
        let mut page = Page::new(self.take_buffer(), texts, hand_over);
        let result = (self.work)(job, &mut page);
        self.give_back(page.finish());
        result
    }

    fn serve(&self) {
        // In a closure, so that the lock is released before the job runs.
        let next = || self.queue.lock().ok()?.recv().ok();
        let mut texts = TextCache::with_room();
        while let Some((job, reply)) = next() {
            // Sending fails only once the output has.
            let result = self.run(job, &mut texts, &mut |buffer, used| {
                let _ =
                    reply.send(Message::Page(std::mem::replace(buffer, self.take_buffer()), used));
            });
            let _ = reply.send(Message::Done(result));
        }
    }
}

pub struct Relay<'scope, 'env, J, R> {
    scope: &'scope Scope<'scope, 'env>,
    shared: &'scope Shared<'scope, J, R>,
    deliver: Deliver<'scope, R>,
    sender: Sender<(J, SyncSender<Message<R>>)>,
    threads: &'scope dyn Fn() -> usize,
    workers: usize,
    work_so_far: u64,
    under_way: VecDeque<Receiver<Message<R>>>,
}

impl<J: Send, R: Send> Relay<'_, '_, J, R> {
    /// Calls `produce`, whose jobs get `work` done on any thread and `deliver` on this one.
    pub fn run<T>(
        threads: &dyn Fn() -> usize,
        work: Work<'_, J, R>,
        deliver: Deliver<'_, R>,
        produce: impl FnOnce(&mut Relay<'_, '_, J, R>) -> T,
    ) -> T {
        let (sender, queue) = mpsc::channel();
        let shared = &Shared { work, queue: Mutex::new(queue), spare_buffers: Mutex::default() };
        thread::scope(|scope| {
            let under_way = VecDeque::new();
            produce(&mut Relay {
                scope,
                shared,
                deliver,
                sender,
                threads,
                workers: 0,
                work_so_far: 0,
                under_way,
            })
        })
    }

    pub fn submit(&mut self, job: J, work: u64) -> io::Result<()> {
        self.work_so_far += work;
        if self.work_so_far > LEAST_WORK {
            self.add_worker();
        }
        if self.workers == 0 {
            return self.run_here(job);
        }
        let (reply, messages) = mpsc::sync_channel(PAGES_PER_JOB);
        let _ = self.sender.send((job, reply));
        self.under_way.push_back(messages);
        self.deliver_until(self.workers * JOBS_PER_THREAD)
    }

    /// Delivers all that is under way.
    pub fn finish(&mut self) -> io::Result<()> {
        self.deliver_until(0)
    }

    /// If the system refuses a thread, the others do the work.
    fn add_worker(&mut self) {
        let (threads, shared) = ((self.threads)(), self.shared);
        if threads > 1 && self.workers < threads {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            self.workers +=
                usize::from(builder.spawn_scoped(self.scope, move || shared.serve()).is_ok());
        }
    }

    fn run_here(&mut self, job: J) -> io::Result<()> {
        let mut written = Ok(());
        let result = self.shared.run(job, &mut TextCache::default(), &mut |buffer, used| {
            if written.is_ok() {
                written = (self.deliver)(Piece::Text(&buffer[..used]));
            }
        });
        written.and_then(|()| (self.deliver)(Piece::Done(result)))
    }

    /// Delivers what is ready, and waits while more than `most` jobs are under way.
    fn deliver_until(&mut self, most: usize) -> io::Result<()> {
        while let Some(oldest) = self.under_way.front() {
            let must_wait = self.under_way.len() > most;
            match if must_wait { oldest.recv().ok() } else { oldest.try_recv().ok() } {
                Some(Message::Page(buffer, used)) => {
                    (self.deliver)(Piece::Text(&buffer[..used]))?;
                    self.shared.give_back(buffer);
                }
                Some(Message::Done(result)) => {
                    self.under_way.pop_front();
                    (self.deliver)(Piece::Done(result))?;
                }
                None if must_wait => return Err(io::Error::other("a thread has failed")),
                None => break,
            }
        }
        Ok(())
    }
}
