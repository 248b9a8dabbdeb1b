//! A search whose bodies carry the numbers of their worlds. Each world is searched by itself.

use fearless_simd::Level;
use rayon::slice::ParallelSliceMut;

use super::grid::CpuGrid;
use super::small;
use crate::pairs::Sink;
use crate::search::Search;
use crate::stopwatch::Stopwatch;
use crate::{Bodies, Pair, Result, StaticSet, parallel};

/// Small worlds are handed to a thread in groups of about this many bodies.
const BODIES_PER_TASK: usize = 2048;

/// A body's world in the high half, and its position in the input in the low half.
type Member = u64;

/// One world's members in each set. In a search within one set, the two are the same.
type World<'a> = [&'a [Member]; 2];

pub fn find(level: Level, search: &Search, sink: &Sink) -> Result<()> {
    let first = members(search.bodies);
    let second = search.against.map(members);
    let mut others = worlds(second.as_ref().unwrap_or(&first)).peekable();
    let mut shared = Vec::new();
    let mut searched = 0;
    for own in worlds(&first) {
        let number = own[0] >> 32;
        while others.next_if(|other| other[0] >> 32 < number).is_some() {}
        if let Some(other) = others.next_if(|other| other[0] >> 32 == number) {
            searched += own.len() + second.as_ref().map_or(0, |_| other.len());
            shared.push([own, other]);
        }
    }
    // A world's search checks its own bodies, but one that is in only one set has no search.
    if searched < search.count() {
        search.validate_bodies()?;
    }
    let worlds_per_task = (BODIES_PER_TASK * shared.len()).div_ceil(searched.max(1));
    let tasks = shared.chunks(worlds_per_task.max(1));
    parallel::try_for_each_with(tasks, CpuGrid::default, |grid, worlds| {
        for &world in worlds {
            let [first, second] = world.map(<[Member]>::len);
            if small::suits(first, search.against.map(|_| second), search.settings) {
                grid.small.find(level, search, world.map(indices))?;
            } else {
                find_in_grid(grid, search, world, sink)?;
            }
        }
        sink.push(&grid.small.pairs)?;
        grid.small.pairs.clear();
        Ok(())
    })
}

/// Searches a copy of one world.
fn find_in_grid(grid: &mut CpuGrid, search: &Search, world: World, sink: &Sink) -> Result<()> {
    let first = StaticSet::part_of(search.bodies, indices(world[0]));
    let second = (search.against).map(|set| StaticSet::part_of(set, indices(world[1])));
    let part = Search {
        bodies: (&first).into(),
        against: second.as_ref().map(Bodies::from),
        settings: search.settings,
    };
    let mut pairs = Vec::new();
    let found = grid.find_in_cells(&part, &sink.beside(&mut pairs), &mut Stopwatch::start());
    if let Err(crate::Error::Body { .. }) = found {
        // That error names the body by its place in the copy.
        search.validate_bodies()?;
    }
    found?;
    for pair in &mut pairs {
        *pair = Pair::new(
            world[0][pair.i as usize] as u32,
            world[1][pair.j as usize] as u32,
        );
    }
    sink.push(&pairs)
}

/// The bodies in the order of their worlds, and within each in the order of the input.
fn members(set: Bodies) -> Vec<Member> {
    let numbers = set.worlds.unwrap_or_default();
    let each = numbers.iter().zip(0..);
    let mut members: Vec<_> = each
        .map(|(&world, at)| u64::from(world) << 32 | at)
        .collect();
    if !numbers.is_sorted() {
        members.par_sort_unstable();
    }
    members
}

fn worlds(members: &[Member]) -> impl Iterator<Item = &[Member]> {
    members.chunk_by(|a, b| a >> 32 == b >> 32)
}

fn indices(members: &[Member]) -> impl ExactSizeIterator<Item = u32> + Clone {
    members.iter().map(|&member| member as u32)
}
