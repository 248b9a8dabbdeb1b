//! Processes that work on one problem together, as under `mpirun`.
//!
//! This file has the messages between two ranks, and how a failure on one ends the work on all. `collective`
//! builds on them what all ranks do at once. A long list is held in *blocks*: each rank has a run of it, in
//! the order of the ranks. `partition` shares bodies out by their places instead. In tests, `threads` stands in
//! for MPI.

mod collective;
mod partition;
#[cfg(all(test, feature = "io"))]
mod tests;
#[cfg(test)]
pub(crate) mod threads;

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub(crate) use self::partition::{Extent, Routes};
use crate::stored::Stored;
use crate::{Error, Result};

/// Carries lists of words between ranks. Those from one rank to another arrive in order.
pub(crate) trait Transport: Send + Sync + RefUnwindSafe + UnwindSafe {
    /// It must not wait for the receiver.
    fn send(&self, to: usize, words: Vec<u64>);

    /// Waits for the next message from that rank.
    fn receive(&self, from: usize) -> Vec<u64>;

    /// Waits until all that was sent has been received.
    fn flush(&self) {}
}

/// The last word of a message says whether it is data, or its sender's last.
const DATA: u64 = 0;
const FAREWELL: u64 = 1;

/// The processes that share a job, as one of them sees them. The default is this process alone. Others come
/// from `interop::mpi08`, behind the Cargo feature `mpi`.
///
/// A call that takes ranks is collective: every rank must make it, in the same order, from one thread at a time.
#[derive(Clone, Default)]
pub struct Ranks(Option<Arc<Group>>);

struct Group {
    transport: Box<dyn Transport>,
    rank: usize,
    /// For each rank, its farewell if that has come: the error with which it left, if it had one.
    farewells: Vec<std::sync::Mutex<Option<Option<String>>>>,
    /// Whether a rank has left while this one was waiting for it.
    is_broken: AtomicBool,
    is_together: AtomicBool,
    /// The messages and the bytes that this rank has sent.
    sent: [AtomicU64; 2],
}

impl Ranks {
    #[cfg(any(test, feature = "mpi"))]
    pub(crate) fn new(transport: impl Transport + 'static, rank: usize, count: usize) -> Self {
        Self((count > 1).then(|| {
            Arc::new(Group {
                transport: Box::new(transport),
                rank,
                farewells: (0..count).map(|_| Default::default()).collect(),
                is_broken: AtomicBool::new(false),
                is_together: AtomicBool::new(false),
                sent: Default::default(),
            })
        }))
    }

    /// The number of this process, from zero. Rank 0 writes the files.
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |group| group.rank)
    }

    /// The number of processes.
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |group| group.farewells.len())
    }

    pub(crate) fn is_alone(&self) -> bool {
        self.0.is_none()
    }

    #[cfg(feature = "io")]
    pub(crate) fn is_root(&self) -> bool {
        self.rank() == 0
    }

    /// Runs `work` on every rank, so that it succeeds on all or fails on all. A rank that fails stops the others
    /// as soon as they wait for it. Wrap a whole job in this, or an error on one rank leaves the rest waiting.
    ///
    /// # Errors
    /// That of `work`. On a rank that had none of its own, [`Error::Rank`] with the lowest failed rank's message.
    pub fn together<T, E: From<Error> + fmt::Display>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let outermost = self
            .0
            .as_ref()
            .filter(|group| !group.is_together.swap(true, Relaxed));
        let Some(group) = outermost else {
            let result = work()?;
            self.check()?;
            return Ok(result);
        };
        let result = work();
        // An error that follows from another rank's leaving says nothing about the cause.
        let is_broken = group.is_broken.swap(false, Relaxed);
        let message = result
            .as_ref()
            .err()
            .filter(|_| !is_broken)
            .map(E::to_string);
        for other in self.others() {
            group.post(other, words_of(&message), FAREWELL);
        }
        let mut first_failure = None;
        for other in self.others() {
            while group.next_from(other).is_some() {}
            let farewell = crate::parallel::lock(&group.farewells[other])
                .take()
                .flatten();
            first_failure = first_failure.or(farewell.map(|reason| Error::Rank {
                rank: other,
                reason,
            }));
        }
        group.transport.flush();
        group.is_together.store(false, Relaxed);
        match first_failure {
            Some(failure) if message.is_none() => Err(failure.into()),
            _ if is_broken => Err(self.left().into()),
            _ => result,
        }
    }

    fn others(&self) -> impl Iterator<Item = usize> + use<> {
        let rank = self.rank();
        (0..self.count()).filter(move |&other| other != rank)
    }

    fn left(&self) -> Error {
        Error::Rank {
            rank: self.rank(),
            reason: "another rank has left, or is not making the same calls".to_owned(),
        }
    }

    /// Fails if a rank has left. The collectives that return no error give only this rank's share from then on,
    /// so call this before keeping their results.
    pub(crate) fn check(&self) -> Result<()> {
        match self
            .0
            .as_ref()
            .is_some_and(|group| group.is_broken.load(Relaxed))
        {
            true => Err(self.left()),
            false => Ok(()),
        }
    }

    pub(crate) fn send(&self, to: usize, value: &impl Stored) {
        self.send_words(to, words_of(value));
    }

    /// Leave room for one more word, or they are all copied.
    pub(crate) fn send_words(&self, to: usize, words: Vec<u64>) {
        if let (Some(group), Ok(())) = (&self.0, self.check()) {
            group.post(to, words, DATA);
        }
    }

    pub(crate) fn receive<T: Stored>(&self, from: usize) -> Result<T> {
        self.receive_words(from, |words| T::take(&mut words.iter()))
    }

    /// `read` returns `None` if the words are not the message that it expects.
    pub(crate) fn receive_words<T>(
        &self,
        from: usize,
        read: impl FnOnce(&[u64]) -> Option<T>,
    ) -> Result<T> {
        self.check()?;
        let group = self.0.as_ref().ok_or_else(|| self.left())?;
        let value = group.next_from(from).and_then(|words| read(&words));
        group.is_broken.store(value.is_none(), Relaxed);
        value.ok_or_else(|| self.left())
    }

    /// The messages and the bytes that this rank has sent so far.
    pub(crate) fn sent(&self) -> [u64; 2] {
        let counts = |group: &Arc<Group>| group.sent.each_ref().map(|count| count.load(Relaxed));
        self.0.as_ref().map_or([0; 2], counts)
    }
}

fn words_of(value: &impl Stored) -> Vec<u64> {
    let mut words = Vec::new();
    value.put(&mut words);
    words
}

impl Group {
    fn post(&self, to: usize, mut words: Vec<u64>, kind: u64) {
        words.push(kind);
        self.sent[0].fetch_add(1, Relaxed);
        self.sent[1].fetch_add(8 * words.len() as u64, Relaxed);
        self.transport.send(to, words);
    }

    /// The next data from a rank, or `None` once its farewell has come.
    fn next_from(&self, from: usize) -> Option<Vec<u64>> {
        let mut farewell = crate::parallel::lock(&self.farewells[from]);
        if farewell.is_some() {
            return None;
        }
        let mut words = self.transport.receive(from);
        if words.pop() == Some(DATA) {
            return Some(words);
        }
        let lost = || Some(format!("rank {from} has stopped"));
        *farewell = Some(Stored::take(&mut words.iter()).unwrap_or_else(lost));
        None
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Ranks({} of {})", self.rank(), self.count())
    }
}
