//! Ranks that are threads, so that tests need no MPI.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::{Ranks, Transport};
use crate::Result;

struct Channels {
    senders: Vec<Sender<Vec<u64>>>,
    receivers: Vec<Mutex<Receiver<Vec<u64>>>>,
}

impl Transport for Channels {
    fn send(&self, to: usize, words: Vec<u64>) {
        _ = self.senders[to].send(words);
    }

    fn receive(&self, from: usize) -> Vec<u64> {
        self.receivers[from]
            .lock()
            .unwrap()
            .recv()
            .unwrap_or_default()
    }
}

/// Each rank's result of `work`, which they do [together](Ranks::together).
pub fn on_ranks<T: Send>(
    count: usize,
    work: impl Fn(&Ranks) -> Result<T> + Sync,
) -> Vec<Result<T>> {
    let mut ends: Vec<_> = (0..count)
        .map(|_| Channels {
            senders: Vec::new(),
            receivers: Vec::new(),
        })
        .collect();
    for from in 0..count {
        for to in 0..count {
            let (sender, receiver) = channel();
            ends[from].senders.push(sender);
            ends[to].receivers.push(Mutex::new(receiver));
        }
    }
    let run = |rank, channels| {
        let ranks = Ranks::new(channels, rank, count);
        // A rank that waits must not hold up a thread that another needs.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(1 + rank % 2)
            .build()
            .unwrap();
        pool.install(|| ranks.together(|| work(&ranks)))
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (ends.into_iter().enumerate())
            .map(|(rank, own)| scope.spawn(move || run(rank, own)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}
