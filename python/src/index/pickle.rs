//! An index as arrays, from which it can be built again with the same handles.

use cellide::index::{Handle, Structure};
use cellide::{Aabb, Domain, Shape, Sphere};

use super::{Contents, Inner, number};
use crate::errors::{Result, refuse};
use crate::runtime::Interrupt;

/// A box's corners, or a sphere's centre and radius and then two NaNs.
pub type Row = [f64; 6];

impl Contents {
    /// The handle and the shape of each body, and then of the last in each vacant slot.
    pub fn to_rows(&self) -> (Vec<i64>, Vec<Row>) {
        let row = |(handle, shape): (Handle, Shape<f64>)| {
            let row = match shape {
                Shape::Sphere(Sphere {
                    centre: [x, y, z],
                    radius,
                }) => [x, y, z, radius, f64::NAN, f64::NAN],
                Shape::Aabb(Aabb { min, max }) => bytemuck::cast([min, max]),
            };
            (number(handle), row)
        };
        self.index
            .iter()
            .chain(self.removed.iter().copied())
            .map(row)
            .unzip()
    }

    /// Undoes [`to_rows`](Self::to_rows). The first `bodies` rows are in the index.
    pub fn from_rows(
        (structure, domain): (Structure, Domain),
        (numbers, rows, bodies): (&[i64], &[Row], usize),
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let handles = numbers
            .iter()
            .map(|number| Handle::from_bits(number.cast_unsigned()));
        let shapes = rows.iter().map(|&[x, y, z, a, b, c]| match c.is_nan() {
            true => Shape::from(Sphere::new([x, y, z], a)),
            false => Aabb::new([x, y, z], [a, b, c]).into(),
        });
        let all: Vec<_> = handles.zip(shapes).collect();
        let mut by_slot = all.clone();
        by_slot.sort_unstable_by_key(|(handle, _)| handle.slot());
        let is_whole = by_slot
            .iter()
            .map(|(handle, _)| handle.slot())
            .eq(0..numbers.len());
        if !is_whole || bodies > all.len() {
            return refuse("the pickled index is damaged");
        }
        let shapes: Vec<_> = by_slot.iter().map(|&(_, shape)| shape).collect();
        let mut index = Inner::build(Structure::Naive, domain, &shapes)?;
        // Each time that a slot is emptied and filled, its handle moves on.
        for &(wanted, shape) in &by_slot {
            let mut handle = Handle::from_bits(wanted.slot() as u64);
            while handle.to_bits() < wanted.to_bits() {
                interrupt.check()?;
                index.remove(handle)?;
                handle = index.insert(shape)?;
            }
        }
        let removed = all[bodies..].to_vec();
        for &(handle, _) in &removed {
            index.remove(handle)?;
        }
        index.set_structure(structure)?;
        Ok(Self { index, removed })
    }
}
