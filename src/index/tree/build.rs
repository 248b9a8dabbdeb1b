//! Making a whole tree at once. Each way gives nodes whose last is the root.

use rayon::prelude::*;

use super::node::{Node, WIDTH};
use crate::geometry::morton_code;
use crate::index::bounds::{Bounds, Entry, spread_of_centres};

/// Fewer bodies are not worth sharing among threads.
const GRAIN: usize = 4096;

/// The centres that are looked at to choose an axis.
const SAMPLE: usize = 64;

/// Orders the bodies so that every run of 8, of 64 and so on is one part of a split.
pub fn top_down(mut entries: Vec<Entry>) -> Vec<Node> {
    divide(&mut entries);
    stack(entries, |entries| {
        (0..entries.len()).step_by(WIDTH).collect()
    })
}

fn divide(entries: &mut [Entry]) {
    if entries.len() <= WIDTH {
        return;
    }
    let run = WIDTH.pow((entries.len() - 1).ilog(WIDTH));
    let cut = entries.len().div_ceil(run) / 2 * run;
    let twice_centre = |entry: &Entry, axis: usize| entry.bounds.min[axis] + entry.bounds.max[axis];
    let sample = entries
        .iter()
        .step_by(entries.len().div_ceil(SAMPLE))
        .map(|entry| {
            let centre = [0, 1, 2].map(|axis| twice_centre(entry, axis));
            Bounds {
                min: centre,
                max: centre,
            }
        });
    let Bounds { min, max } = Bounds::around(sample);
    let axis = (glam::Vec3::from(max) - glam::Vec3::from(min)).max_position();
    entries.select_nth_unstable_by(cut, |a, b| {
        twice_centre(a, axis).total_cmp(&twice_centre(b, axis))
    });
    let (low, high) = entries.split_at_mut(cut);
    if low.len() > GRAIN {
        rayon::join(|| divide(low), || divide(high));
    } else {
        [low, high].into_iter().for_each(divide);
    }
}

/// Orders the bodies along a Morton curve, and groups each level where neighbours fit best.
pub fn bottom_up(entries: Vec<Entry>) -> Vec<Node> {
    let spreads = spread_of_centres(&entries);
    let side = 2.0
        * spreads
            .iter()
            .map(|[low, _, high]| high - low)
            .fold(1e-30, f64::max);
    let code = |entry: &Entry| {
        morton_code(
            [0, 1, 2].map(|axis| 0.25 + (entry.bounds.centre(axis) - spreads[axis][0]) / side),
        )
    };
    let mut keys: Vec<(u64, u32)> = entries
        .par_iter()
        .enumerate()
        .map(|(index, entry)| (code(entry), index as u32))
        .collect();
    keys.par_sort_unstable();
    stack(
        keys.into_par_iter()
            .map(|(_, index)| entries[index as usize])
            .collect(),
        cheapest_groups,
    )
}

/// Where groups should start for the least total surface, by dynamic programming within blocks.
fn cheapest_groups(entries: &[Entry]) -> Vec<usize> {
    const FEWEST: usize = WIDTH / 2;
    let of_block = |(block, entries): (usize, &[Entry])| {
        // From each place on: the least cost, and the size of the group that starts there.
        let mut best = vec![(0.0, 0); entries.len() + 1];
        for start in (0..entries.len()).rev() {
            let (mut bounds, left) = (Bounds::EMPTY, entries.len() - start);
            best[start] = (f64::INFINITY, left.min(WIDTH));
            for size in 1..=left.min(WIDTH) {
                bounds = bounds.join(entries[start + size - 1].bounds);
                let cost = f64::from(bounds.surface()) + best[start + size].0;
                if (size >= FEWEST || size == left) && cost <= best[start].0 {
                    best[start] = (cost, size);
                }
            }
        }
        let count = entries.len();
        let starts = std::iter::successors(Some(0), move |&start| {
            Some(start + best[start].1).filter(|&next| next < count)
        });
        starts.map(move |start| block * GRAIN + start)
    };
    match entries.len() {
        0..=WIDTH => vec![0],
        _ => entries
            .par_chunks(GRAIN)
            .enumerate()
            .flat_map_iter(of_block)
            .collect(),
    }
}

/// Makes a node of each group, and then groups those, up to the root.
fn stack(mut entries: Vec<Entry>, group_starts: impl Fn(&[Entry]) -> Vec<usize>) -> Vec<Node> {
    let mut nodes = Vec::new();
    for height in 0.. {
        let (mut starts, first) = (group_starts(&entries), nodes.len());
        nodes.reserve_exact(if height == 0 {
            starts.len() * 4 / 3 + 16
        } else {
            starts.len()
        });
        starts.push(entries.len());
        let groups = starts.par_windows(2).with_min_len(GRAIN / WIDTH);
        nodes.par_extend(groups.map(|ends| Node::new(height, &entries[ends[0]..ends[1]])));
        if nodes.len() == first + 1 {
            break;
        }
        let entry = |index: usize| Entry {
            bounds: nodes[index].bounds(),
            slot: index as u32,
        };
        entries = (first..nodes.len())
            .into_par_iter()
            .with_min_len(GRAIN)
            .map(entry)
            .collect();
    }
    nodes
}
