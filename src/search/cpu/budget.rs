//! Counts the grid's work against the pairs that it finds, and decides which classes it gives up.
//!
//! A search has one balance, which all threads share. A job adds to it roughly what the tree would
//! have spent on the same queriers and pairs, and takes from it what the grid did spend. If the
//! balance is negative, a job that is itself making a loss gives up its two classes. The tree then
//! finds every pair whose bodies are both in classes that were given up.
//!
//! The unit of work is one test of a querier against a vector of targets, which takes a few
//! nanoseconds. Looking up a row of cells counts the same.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

/// The work of setting up one image of a querier.
pub const WORK_PER_QUERIER: usize = 5;

/// About what the tree spends on each body, and on each pair.
pub const TREE_WORK_PER_BODY: f64 = 80.0;
const TREE_WORK_PER_PAIR: f64 = 4.0;

/// The opening balance lets a few crowded cells pass, and keeps small searches on the grid.
const OPENING_BALANCE: i64 = 20_000;
const OPENING_BALANCE_PER_BODY: i64 = 20;

pub struct Budget {
    balance: AtomicI64,
    /// The first set's classes, and then the second's.
    is_given_up: Vec<AtomicBool>,
}

/// One job's link to the budget.
#[derive(Clone, Copy)]
pub struct Account<'a> {
    pub budget: &'a Budget,
    /// The class of the queriers, and that of the targets.
    pub classes: [usize; 2],
    /// The work that each querier may take.
    pub allowance: f64,
}

/// What a job has done since it last settled its account.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub queriers: usize,
    pub work: usize,
    pub pairs: usize,
}

impl Budget {
    pub fn new(bodies: usize, classes: usize) -> Self {
        Self {
            balance: (OPENING_BALANCE + OPENING_BALANCE_PER_BODY * bodies as i64).into(),
            is_given_up: (0..classes).map(|_| false.into()).collect(),
        }
    }

    pub fn is_given_up(&self, class: usize) -> bool {
        self.is_given_up[class].load(Relaxed)
    }
}

impl Account<'_> {
    /// Whether the job's pairs are left to the tree. Once true, it stays true.
    pub fn is_given_up(&self) -> bool {
        (self.classes.iter()).all(|&class| self.budget.is_given_up(class))
    }

    pub fn settle(&self, progress: Progress) {
        let earned =
            self.allowance * progress.queriers as f64 + TREE_WORK_PER_PAIR * progress.pairs as f64;
        let profit = earned as i64 - progress.work as i64;
        let balance = self.budget.balance.fetch_add(profit, Relaxed) + profit;
        if profit < 0 && balance < 0 {
            for class in self.classes {
                self.budget.is_given_up[class].store(true, Relaxed);
            }
        }
    }
}
