//! The event queue. It holds one due time for each body, and gives them in order of time and then
//! of slot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BODIES_PER_DAY: usize = 16;

/// The length of a year is estimated from the due times of about this many bodies.
const SAMPLE: usize = 256;

/// A due time, as bits, and the body's slot. No time is negative, so the bits sort as the times do.
type Entry = (u64, u32);

/// A calendar queue. Time is cut into buckets of equal length, called days, and all of them
/// together make a year. A day's entries are sorted only when it begins. Times past the end of the
/// year are filed when the next year starts.
///
/// An entry is never removed. It is skipped if its body has since become due at another time.
#[derive(Default)]
pub(super) struct Calendar {
    /// Each body's due time, by slot.
    due: Vec<f64>,
    days: Vec<Vec<Entry>>,
    /// When the year starts.
    year_start: f64,
    days_per_time: f64,
    /// The first day that has not begun.
    tomorrow: usize,
    /// The present day's entries, with the earliest last.
    today: Vec<Entry>,
    /// Entries for the present day that were added after it was sorted.
    late: BinaryHeap<Reverse<Entry>>,
}

impl Calendar {
    /// From the due times, in order of slot.
    pub fn new(due: Vec<f64>) -> Self {
        let days = vec![Vec::new(); due.len() / BODIES_PER_DAY + 1];
        let mut calendar = Self {
            due,
            days,
            ..Self::default()
        };
        calendar.begin_year();
        calendar
    }

    pub fn due(&self, slot: usize) -> f64 {
        self.due[slot]
    }

    /// Starts a year at the earliest due time, long enough for most bodies to fall due in it.
    fn begin_year(&mut self) {
        self.year_start = self.due.iter().copied().fold(f64::INFINITY, f64::min);
        let sample = self.due.iter().step_by(self.due.len() / SAMPLE + 1);
        let waits = sample.map(|time| time - self.year_start);
        let mut waits: Vec<f64> = waits.filter(|wait| wait.is_normal()).collect();
        let median = match waits.len() {
            0 => f64::INFINITY,
            count => *waits.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        };
        self.days_per_time = self.days.len() as f64 / (4.0 * median);
        self.tomorrow = 0;
        for slot in 0..self.due.len() {
            self.set(slot, self.due[slot]);
        }
    }

    #[inline(always)]
    fn day(&self, time: f64) -> usize {
        ((time - self.year_start) * self.days_per_time) as u32 as usize
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, time: f64) {
        self.due[slot] = time;
        if time == f64::INFINITY {
            return;
        }
        let entry = (time.to_bits(), slot as u32);
        let day = self.day(time);
        if day < self.tomorrow {
            self.late.push(Reverse(entry));
        } else if let Some(entries) = self.days.get_mut(day) {
            entries.push(entry);
        }
    }

    /// Takes the earliest event up to `end`. Its body must then be [`set`](Self::set) again.
    #[inline(always)]
    pub fn next(&mut self, end: f64) -> Option<(f64, usize)> {
        const NEVER: Entry = (u64::MAX, 0);
        loop {
            let early = self.today.last().copied().unwrap_or(NEVER);
            let late = self.late.peek().map_or(NEVER, |entry| entry.0);
            let (bits, slot) = early.min(late);
            if bits == NEVER.0 {
                self.begin_day(end)?;
                continue;
            }
            let time = f64::from_bits(bits);
            let slot = slot as usize;
            if time > end {
                return None;
            } else if late < early {
                self.late.pop();
            } else {
                self.today.pop();
            }
            if self.due[slot] == time {
                return Some((time, slot));
            }
        }
    }

    /// Moves on to the next day, or returns `None` if that starts after `end`.
    fn begin_day(&mut self, end: f64) -> Option<()> {
        if self.day(end) < self.tomorrow {
            return None;
        }
        let Some(entries) = self.days.get_mut(self.tomorrow) else {
            self.begin_year();
            return Some(());
        };
        self.tomorrow += 1;
        self.today.resize(entries.len(), (0, 0));
        let mut kept = 0;
        for entry in entries.drain(..) {
            self.today[kept] = entry;
            kept += usize::from(self.due[entry.1 as usize].to_bits() == entry.0);
        }
        self.today.truncate(kept);
        self.today
            .sort_unstable_by_key(|&(bits, slot)| !(u128::from(bits) << 32 | u128::from(slot)));
        Some(())
    }

    /// A guess at the body whose event follows the next `skipped`, for prefetching.
    #[inline(always)]
    pub fn upcoming(&self, skipped: usize) -> Option<usize> {
        let entry = self.today.iter().nth_back(skipped)?;
        Some(entry.1 as usize)
    }
}
