//! Bulk construction of a tree. Each method returns the nodes with the root last.

use rayon::slice::ParallelSliceMut;

use super::node::{Node, WIDTH};
use crate::geometry::morton_code;
use crate::index::bounds::{Bounds, Entry, centre_percentiles};
use crate::parallel;

/// Fewer bodies are not worth sharing among threads.
const GRAIN: usize = 4096;

/// The number of centres that are sampled to choose the axis of a split.
const SAMPLE: usize = 64;

/// Builds by median splits. Each split falls on a multiple of a power of 8, so that afterwards
/// every aligned run of 8 bodies is a leaf, every run of 64 is a node above those, and so on.
pub fn top_down(mut entries: Vec<Entry>) -> Vec<Node> {
    split_recursively(&mut entries);
    build_levels(entries, |entries| {
        (0..entries.len()).step_by(WIDTH).collect()
    })
}

fn split_recursively(entries: &mut [Entry]) {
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
        parallel::join(|| split_recursively(low), || split_recursively(high));
    } else {
        [low, high].into_iter().for_each(split_recursively);
    }
}

/// Builds by sorting the bodies along a Morton curve, and grouping neighbours level by level.
pub fn bottom_up(entries: Vec<Entry>) -> Vec<Node> {
    let spreads = centre_percentiles(&entries);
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
    let mut keys = parallel::collect(entries.len(), GRAIN, |index| {
        (code(&entries[index]), index as u32)
    });
    keys.par_sort_unstable();
    let sorted = parallel::collect(keys.len(), GRAIN, |rank| entries[keys[rank].1 as usize]);
    build_levels(sorted, cheapest_groups)
}

/// Cuts the entries into consecutive groups with the least total surface area, and returns where
/// each starts. It uses dynamic programming within each block of `GRAIN` entries.
fn cheapest_groups(entries: &[Entry]) -> Vec<usize> {
    const MIN_GROUP: usize = WIDTH / 2;
    let of_block = |(block, entries): (usize, &[Entry])| {
        // `best[i]` has the least cost of grouping the entries from `i` on, and the size of the
        // first group.
        let mut best = vec![(0.0, 0); entries.len() + 1];
        for start in (0..entries.len()).rev() {
            let mut bounds = Bounds::EMPTY;
            let left = entries.len() - start;
            best[start] = (f64::INFINITY, left.min(WIDTH));
            for size in 1..=left.min(WIDTH) {
                bounds = bounds.union(entries[start + size - 1].bounds);
                let cost = f64::from(bounds.surface()) + best[start + size].0;
                if (size >= MIN_GROUP || size == left) && cost <= best[start].0 {
                    best[start] = (cost, size);
                }
            }
        }
        let count = entries.len();
        let starts = std::iter::successors(Some(0), move |&start| {
            Some(start + best[start].1).filter(|&next| next < count)
        });
        starts
            .map(move |start| block * GRAIN + start)
            .collect::<Vec<_>>()
    };
    match entries.len() {
        0..=WIDTH => vec![0],
        _ => parallel::map(entries.chunks(GRAIN).enumerate(), of_block).concat(),
    }
}

/// Makes a node of each group of entries, then groups those nodes in turn, up to the root.
fn build_levels(
    mut entries: Vec<Entry>,
    group_starts: impl Fn(&[Entry]) -> Vec<usize>,
) -> Vec<Node> {
    let mut nodes = Vec::new();
    for height in 0.. {
        let mut starts = group_starts(&entries);
        let first = nodes.len();
        nodes.reserve_exact(if height == 0 {
            starts.len() * 4 / 3 + 16
        } else {
            starts.len()
        });
        starts.push(entries.len());
        parallel::extend(&mut nodes, starts.len() - 1, GRAIN / WIDTH, |group| {
            Node::new(height, &entries[starts[group]..starts[group + 1]])
        });
        if nodes.len() == first + 1 {
            break;
        }
        let entry = |index: usize| Entry {
            bounds: nodes[index].bounds(),
            slot: index as u32,
        };
        entries = parallel::collect(nodes.len() - first, GRAIN, |offset| entry(first + offset));
    }
    nodes
}
