//! Searches and soft simulations that span many processes, through version 0.8 of the `mpi` crate.
//! `docs/mpi.md` is the guide.
//!
//! ```no_run
//! use cellide::interop::mpi08::{self, mpi};
//! use cellide::{Backend, PairFinder, Sphere};
//!
//! let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Serialized).unwrap();
//! let ranks = mpi08::ranks(&universe.world())?;
//! let id = ranks.rank() as u64;
//! let own = [Sphere::new([id as f64, 0.0, 0.0], 0.6)];
//! let found = PairFinder::new(Backend::Auto)?.find_distributed(&ranks, &own, &[id])?;
//! println!("{:?} of {}", found.own(), found.total());
//! # Ok::<(), cellide::Error>(())
//! ```

use std::collections::VecDeque;
use std::sync::Mutex;

pub use mpi;
use mpi::Threading;
use mpi::request::{Request, StaticScope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};

use crate::parallel::lock;
use crate::ranks::Transport;
use crate::{Error, Ranks, Result};

/// MPI counts in 32 bits, so a longer message goes in pieces of this many words.
const PIECE: usize = 1 << 27;
const LAST_PIECE: i32 = 0;
const MORE_PIECES: i32 = 1;

/// The ranks of a communicator. They talk on a duplicate of it, and so never meet your own messages. Every rank
/// must call this, and must drop the result, and all that holds it, before MPI is finalized.
///
/// From now on, this process opens the GPU whose number is its place among the ranks on its machine, unless
/// `WGPU_ADAPTER_NAME` names one.
///
/// # Errors
/// If MPI was not initialized with `Threading::Serialized` or more.
pub fn ranks(communicator: &impl Communicator) -> Result<Ranks> {
    if mpi::environment::threading_support() < Threading::Serialized {
        let reason = "must be initialized with Threading::Serialized or more, since cellide calls it from its own threads";
        return Err(Error::setting("MPI", reason));
    }
    if communicator.size() > 1 {
        crate::device::native::set_place_on_machine(communicator.split_shared(0).rank() as usize);
    }
    let link = Link {
        communicator: communicator.duplicate(),
        unfinished: VecDeque::new(),
    };
    Ok(Ranks::new(
        Mutex::new(link),
        communicator.rank() as usize,
        communicator.size() as usize,
    ))
}

struct Link {
    communicator: SimpleCommunicator,
    /// The sends that may still be reading their words, oldest first.
    unfinished: VecDeque<(Request<'static, [u64]>, Vec<u64>)>,
}

// SAFETY: MPI's handles may be used from any thread at `Threading::Serialized`, and the mutex around a link
// keeps its calls apart.
unsafe impl Send for Link {}

impl Link {
    fn start_send(&mut self, to: usize, words: Vec<u64>, tag: i32) {
        // SAFETY: the vector's heap block stays where it is, and unchanged, until the request has completed.
        // Both are kept in `unfinished` until then.
        let borrowed: &'static [u64] =
            unsafe { std::slice::from_raw_parts(words.as_ptr(), words.len()) };
        let process = self.communicator.process_at_rank(to as i32);
        let request = process.immediate_send_with_tag(StaticScope, borrowed, tag);
        self.unfinished.push_back((request, words));
    }

    fn free_finished(&mut self) {
        while let Some((request, words)) = self.unfinished.pop_front() {
            if let Err(request) = request.test() {
                return self.unfinished.push_front((request, words));
            }
        }
    }

    fn finish_all(&mut self) {
        for (request, _words) in self.unfinished.drain(..) {
            request.wait_without_status();
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        match std::thread::panicking() {
            // No one may ever receive them, and the process must be able to die.
            true => std::mem::forget(std::mem::take(&mut self.unfinished)),
            false => self.finish_all(),
        }
    }
}

impl Transport for Mutex<Link> {
    fn send(&self, to: usize, mut words: Vec<u64>) {
        let mut link = lock(self);
        while words.len() > PIECE {
            let rest = words.split_off(PIECE);
            link.start_send(to, std::mem::replace(&mut words, rest), MORE_PIECES);
        }
        link.start_send(to, words, LAST_PIECE);
    }

    fn receive(&self, from: usize) -> Vec<u64> {
        let mut link = lock(self);
        let process = link.communicator.process_at_rank(from as i32);
        // MPICH spins in a blocking receive. With more ranks than cores, that starves the sender.
        let next_piece = || loop {
            match process.immediate_matched_probe() {
                Some(message) => break message.matched_receive_vec::<u64>(),
                None => std::thread::yield_now(),
            }
        };
        let (mut words, mut status) = next_piece();
        while status.tag() == MORE_PIECES {
            let piece;
            (piece, status) = next_piece();
            words.extend(piece);
        }
        link.free_finished();
        words
    }

    fn flush(&self) {
        lock(self).finish_all();
    }
}
