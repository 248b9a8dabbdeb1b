//! The measurements of a series that only soft grains have.

use crate::Bulk;

/// The part of a [`Sample`](super::Sample) that only the soft solver has.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GrainSample {
    /// See [`Forces::bulk`](crate::Forces::bulk).
    pub bulk: Bulk,
    /// The force on each wall, numbered as for [`Partner::Wall`](crate::Partner::Wall).
    pub wall_forces: Vec<[f64; 3]>,
    /// The grains that inlets have added.
    pub inserted: u64,
    /// The grains that outlets have taken.
    pub removed: u64,
    /// The mass that outlets took per unit time, since the last sample.
    pub outflow: Option<f64>,
}

impl GrainSample {
    pub(super) fn columns(&self) -> Vec<(String, Option<f64>)> {
        let of_grains = |value: f64| (self.bulk.grains > 0).then_some(value);
        let plain = [
            ("grains", Some(self.bulk.grains as f64)),
            ("inserted", Some(self.inserted as f64)),
            ("removed", Some(self.removed as f64)),
            ("outflow", self.outflow),
            ("packing", of_grains(self.bulk.packing)),
            ("coordination", of_grains(self.bulk.coordination)),
        ];
        let mut columns = plain.map(|(name, value)| (name.to_owned(), value)).to_vec();
        let stresses = ('x'..='z').zip(self.bulk.stress);
        for (face, stress) in stresses {
            let parts = ('x'..='z').zip(stress);
            columns.extend(
                parts.map(|(axis, part)| (format!("stress_{face}{axis}"), of_grains(part))),
            );
        }
        for (wall, &force) in self.wall_forces.iter().enumerate() {
            let parts = ('x'..='z').zip(force);
            columns.extend(parts.map(|(axis, part)| (format!("wall{wall}_f{axis}"), Some(part))));
        }
        columns
    }
}
