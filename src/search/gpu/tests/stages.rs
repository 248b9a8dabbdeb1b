//! Each stage of an index's build against a plain twin on the CPU.

use bytemuck::cast_slice;

use super::{DEFAULT_LIMITS, cloud, open, random, read, record};
use crate::Sphere;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::search::gpu::frame::{Encoded, Frame};
use crate::search::gpu::index::{Format, Index, Input};
use crate::search::gpu::layout::{Class, Plan, SORT_TILE, WORKGROUP};
use crate::search::gpu::sort::Sorter;
use crate::search::{Search, Settings, Tile};

/// Both sides of a workgroup, of a tile and of one tile per lane of the scan, and past a million.
fn sizes() -> impl Iterator<Item = usize> {
    let borders = [1, WORKGROUP, SORT_TILE, SORT_TILE * WORKGROUP].map(|size| size as usize);
    let around = borders.into_iter().flat_map(|size| size - 1..=size + 1);
    around.chain([1_048_577])
}

#[test]
fn sort_is_stable_on_every_digit() {
    let Some(grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let gpu = &grid.gpu;
    let mut next = random(1);
    let mut sorter = Sorter::new(gpu);
    let [mut pairs, mut spare] = [(); 2].map(|()| Buffer::storage(gpu, "test"));
    let max_keys = [u32::MAX, 3, 70_000, 256].into_iter().cycle();
    for (count, max_key) in sizes().skip(1).zip(max_keys) {
        let mut key = || (next().to_bits().wrapping_mul(0x9e37_79b1) >> 1) % max_key * 2 % max_key;
        // Digits above those of `max_key` are not sorted on, so they show the order of equals.
        let sorted_bits = (max_key.ilog2() + 1).next_multiple_of(8);
        let tag = |number: u32| number.unbounded_shl(sorted_bits);
        let mut entries: Vec<_> = (0..count as u32)
            .map(|number| [key(), key() | tag(number)])
            .collect();
        sorter.resize(gpu, count as u32);
        pairs.resize(gpu, 8 * count as u64);
        spare.resize(gpu, 8 * count as u64);
        gpu.queue.write_buffer(&pairs.raw, 0, cast_slice(&entries));
        record(gpu, |recorder| {
            sorter.sort_pairs(recorder, [&pairs, &spare], max_key)
        });
        entries.sort_by_key(|&[key, value]| (key, value & !tag(!0)));
        assert!(read::<[u32; 2]>(gpu, &pairs) == entries, "{count} entries");
    }
}

/// An index, read back.
struct Built {
    plan: Plan,
    entries: Vec<[u32; 2]>,
    /// Per body of a hashed class, its cell along y and z.
    rows: Vec<[u32; 2]>,
    shapes: Vec<Sphere>,
    ranges: Vec<u32>,
}

/// Builds from records that hold a word before each sphere, as a caller's own structs might.
fn build(gpu: &Gpu, spheres: &[Sphere]) -> Built {
    let record_of = |sphere: &Sphere| [&[f32::NAN], &sphere.centre[..], &[sphere.radius]].concat();
    let words: Vec<f32> = spheres.iter().flat_map(record_of).chain([0.0]).collect();
    let mut bodies = Buffer::storage(gpu, "test");
    bodies.resize(gpu, 4 * words.len() as u64);
    gpu.queue.write_buffer(&bodies.raw, 0, cast_slice(&words));
    let format = Format {
        offset: 1,
        stride: 5,
        high: None,
        radius: Some(3),
        filter: None,
        world: None,
        exclusions: None,
    };
    let input = Input {
        bodies: &bodies,
        format,
        count: spheres.len() as u32,
        is_shared: false,
    };
    let search = Search {
        bodies: spheres[..0].into(),
        against: None,
        settings: &Settings::default(),
    };
    let space = Frame::choose(&Tile::whole(search))
        .unwrap()
        .space(Encoded::default());
    let mut index = Index::new(gpu);
    record(gpu, |recorder| index.record(recorder, &space, input));
    let mut entries = read(gpu, &index.entries);
    Built {
        plan: read(gpu, &index.plan)[0],
        rows: entries.split_off(index.slots as usize),
        entries,
        shapes: read(gpu, &index.shapes),
        ranges: read(gpu, &index.ranges),
    }
}

impl Built {
    fn classes(&self) -> &[Class] {
        &self.plan.classes[..self.plan.class_count as usize]
    }

    fn check(&self, spheres: &[Sphere], valid: &[u32]) {
        assert_eq!(self.plan.count as usize, valid.len());
        let entries = &self.entries[..valid.len()];
        let mut bodies: Vec<u32> = entries.iter().map(|entry| entry[1]).collect();
        bodies.sort_unstable();
        assert!(bodies == valid);
        self.check_bounds(entries);
        for (&[key, body], &shape) in entries.iter().zip(&self.shapes) {
            assert_eq!(shape, spheres[body as usize]);
            let grid = &self.classes()[self.class_of(key)];
            let cell = cell_of(grid, shape.centre);
            assert_eq!(key, key_of(grid, cell));
            assert!(grid.row_starts == 0 || self.rows[body as usize] == cell[1..]);
        }
        assert!(self.entries.is_sorted());
        let mut slot = 0;
        for bucket in 0..=self.plan.buckets {
            while slot < valid.len() && self.entries[slot][0] < bucket {
                slot += 1;
            }
            assert_eq!(
                self.ranges[bucket as usize] as usize, slot,
                "bucket {bucket}"
            );
        }
    }

    fn class_of(&self, key: u32) -> usize {
        self.classes()
            .partition_point(|class| class.first_bucket <= key)
            - 1
    }

    fn check_bounds(&self, entries: &[[u32; 2]]) {
        for (number, class) in (0..).zip(self.classes()) {
            let members = entries
                .iter()
                .zip(&self.shapes)
                .filter(|(entry, _)| self.class_of(entry[0]) == number);
            let members: Vec<&Sphere> = members.map(|(_, sphere)| sphere).collect();
            assert_eq!(class.count as usize, members.len());
            let radius = members
                .iter()
                .map(|sphere| sphere.radius)
                .fold(0.0, f32::max);
            for axis in 0..3 {
                let centres = || members.iter().map(|sphere| sphere.centre[axis]);
                assert_eq!(Some(class.low[axis]), centres().reduce(f32::min));
                assert_eq!(Some(class.high[axis]), centres().reduce(f32::max));
                assert!(class.half[axis] > radius);
                assert!(class.cells_per_length[axis] * radius < 0.5);
            }
        }
    }
}

fn cell_of(grid: &Class, centre: [f32; 3]) -> [u32; 3] {
    let cell = |axis: usize| (centre[axis] * grid.cells_per_length[axis]).floor() as i32;
    [0, 1, 2].map(|axis| (cell(axis) - grid.origin[axis]) as u32)
}

fn key_of(grid: &Class, [x, y, z]: [u32; 3]) -> u32 {
    let row = if grid.row_starts == 0 {
        grid.cells[0] * (y + grid.cells[1] * z)
    } else {
        let bits = y
            .wrapping_add(z.wrapping_mul(0x37_79b1))
            .wrapping_mul(0x9e37_79b1);
        let bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
        let hash = bits ^ bits >> 13;
        let [high, low] = [grid.row_starts >> 16, grid.row_starts & 0xffff];
        (hash >> 16) * high + (((hash >> 16) * low) >> 16) + (((hash & 0xffff) * high) >> 16)
    };
    let bucket = row + x;
    assert!(bucket < grid.buckets);
    grid.first_bucket + bucket
}

fn build_and_check(gpu: &Gpu, spheres: &[Sphere]) -> Built {
    let built = build(gpu, spheres);
    built.check(spheres, &(0..spheres.len() as u32).collect::<Vec<_>>());
    built
}

#[test]
fn index_matches_its_twin() {
    let Some(grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    for (turn, count) in sizes().enumerate() {
        let is_dense = turn % 2 == 0;
        let built = build_and_check(&grid.gpu, &cloud(count, if is_dense { 1.0 } else { 0.01 }));
        if count > 100 {
            assert_eq!(built.classes().len(), 1);
            assert_eq!(built.classes()[0].row_starts == 0, is_dense);
        }
    }

    // More octaves of size than there are classes.
    let mut spheres = cloud(5000, 1.0);
    for (number, sphere) in (0..).zip(&mut spheres) {
        sphere.radius = 2f32.powi(number % 100 - 10);
    }
    assert!(build_and_check(&grid.gpu, &spheres).classes().len() > 16);

    // Cells follow the spacing of the bodies, though two clouds lie far apart.
    let mut spheres = cloud(50_000, 1e-3);
    spheres
        .iter_mut()
        .step_by(2)
        .for_each(|sphere| sphere.centre[0] += 1e5);
    spheres[0].radius = 100.0;
    let cell = 1.0 / build_and_check(&grid.gpu, &spheres).classes()[1].cells_per_length[1];
    assert!((5.0..25.0).contains(&cell), "{cell}");

    let mut spheres = cloud(300, 1.0);
    spheres[0].centre[1] = f32::NAN;
    spheres[1].radius = f32::INFINITY;
    spheres[2].radius = -1.0;
    build(&grid.gpu, &spheres).check(&spheres, &(3..300).collect::<Vec<_>>());
}
