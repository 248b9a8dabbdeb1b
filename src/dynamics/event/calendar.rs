//! The queue of events: one due time per body, taken in order of time and then of slot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BODIES_PER_DAY: usize = 16;

/// The length of a year is judged from about this many bodies.
const SAMPLE: usize = 256;

/// The bits of a time, which order as the times do since none is negative, and a slot.
type Entry = (u64, u32);

/// A year of equal days, each an unsorted list until it comes. An entry is never removed: it is
/// stale once its body is due at another time. Times past the year's end wait for the next year.
#[derive(Default)]
pub(super) struct Calendar {
    due: Vec<f64>,
    days: Vec<Vec<Entry>>,
    new_year: f64,
    days_per_time: f64,
    tomorrow: usize,
    /// Sorted, with the earliest last.
    today: Vec<Entry>,
    /// What was set for today after it began.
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
        self.new_year = self.due.iter().copied().fold(f64::INFINITY, f64::min);
        let sample = self.due.iter().step_by(self.due.len() / SAMPLE + 1);
        let waits = sample.map(|time| time - self.new_year);
        let mut waits: Vec<f64> = waits.filter(|wait| wait.is_normal()).collect();
        let median = match waits.len() {
            0 => f64::INFINITY,
            count => *waits.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        };
        (self.days_per_time, self.tomorrow) = (self.days.len() as f64 / (4.0 * median), 0);
        for slot in 0..self.due.len() {
            self.set(slot, self.due[slot]);
        }
    }

    #[inline(always)]
    fn day(&self, time: f64) -> usize {
        ((time - self.new_year) * self.days_per_time) as u32 as usize
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, time: f64) {
        self.due[slot] = time;
        if time == f64::INFINITY {
            return;
        }
        let (entry, day) = ((time.to_bits(), slot as u32), self.day(time));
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
            let (time, slot) = (f64::from_bits(bits), slot as usize);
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

    /// Turns the page, unless that would pass `end`.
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

    /// The body that is likely to come after `skipped` others.
    #[inline(always)]
    pub fn upcoming(&self, skipped: usize) -> Option<usize> {
        let entry = self.today.iter().nth_back(skipped)?;
        Some(entry.1 as usize)
    }
}
