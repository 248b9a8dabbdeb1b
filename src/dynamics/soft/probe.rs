//! Probes: places at which a time series measures the grains. They never change the run.

use glam::DVec3;

use super::flow::corners_fault;
use super::forces::Bulk;
use super::stepper::Grain;
use crate::Ranks;
use crate::contact::direction_of;
use crate::geometry::Lattice;
use crate::stored::stored;
use crate::{Domain, Error, Result};

/// A box or a plane at which a [`Series`](crate::observe::Series) measures soft grains. Give them to
/// [`Simulation::set_probes`](crate::Simulation::set_probes).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Probe(pub(crate) ProbeShape);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProbeShape {
    Box {
        min: DVec3,
        max: DVec3,
    },
    Plane {
        point: DVec3,
        normal: DVec3,
        radius: f64,
    },
}

stored! { Probe { 0 } }
stored! { enum ProbeShape { 0 => Box { min, max }, 1 => Plane { point, normal, radius } } }

/// What a [`Probe`] measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ProbeReading {
    /// Averages over the grains whose centres are in a box.
    Within(Bulk),
    /// The flow through a plane. Grains that cross against its normal count as negative.
    #[non_exhaustive]
    Through {
        /// The mass that has crossed since the probe was set.
        mass: f64,
        /// The mass that crossed per unit time, since the last sample.
        rate: Option<f64>,
    },
}

impl Probe {
    /// The box between two corners, for stress, packing and velocity.
    pub fn within(min: [f64; 3], max: [f64; 3]) -> Self {
        let [min, max] = [min, max].map(DVec3::from);
        Self(ProbeShape::Box { min, max })
    }

    /// A disk about `point`, for the mass that flows through it. `radius` may be infinite.
    pub fn through(point: [f64; 3], normal: [f64; 3], radius: f64) -> Self {
        let point = point.into();
        let normal = direction_of(normal);
        Self(ProbeShape::Plane {
            point,
            normal,
            radius,
        })
    }

    pub(in crate::dynamics) fn check(&self, number: usize, domain: &Domain) -> Result<()> {
        let fault = match self.0 {
            ProbeShape::Box { min, max } => corners_fault(min, max).or_else(|| {
                let is_flat = (0..domain.dim()).any(|axis| min[axis] == max[axis]);
                is_flat.then(|| format!("runs from {min} to {max}, and must have a volume"))
            }),
            ProbeShape::Plane {
                point,
                normal,
                radius,
            } => (!(point.is_finite() && normal.is_normalized() && radius > 0.0)).then(|| {
                format!(
                    "is at {point} with the normal {normal} and a radius of {radius:?}; the \
                         vectors must be finite, and the normal and the radius not zero"
                )
            }),
        };
        fault.map_or(Ok(()), |fault| {
            Err(Error::setting("probe", format!("number {number} {fault}")))
        })
    }

    fn is_plane(&self) -> bool {
        matches!(self.0, ProbeShape::Plane { .. })
    }

    /// How many times a straight path crosses the plane's images along its normal, less the times
    /// that it crosses against it.
    fn crossings(&self, from: DVec3, to: DVec3, lattice: &Lattice) -> i32 {
        let ProbeShape::Plane {
            point,
            normal,
            radius,
        } = self.0
        else {
            return 0;
        };
        // Each piece is short enough to meet only the image that is nearest to its middle.
        let pieces = (4.0 * from.distance(to) / lattice.shortest_period())
            .ceil()
            .clamp(1.0, 1e4);
        let end = |piece: u32| from.lerp(to, f64::from(piece) / pieces) - point;
        let of_piece = |piece: u32| {
            let ends = [end(piece), end(piece + 1)];
            let [start, end] = ends.map(|at| at - lattice.nearest(ends[0].midpoint(ends[1])));
            let [before, after] = [start, end].map(|at| normal.dot(at));
            let change = i32::from(after > 0.0) - i32::from(before > 0.0);
            change
                * i32::from(
                    change != 0 && start.lerp(end, before / (before - after)).length() <= radius,
                )
        };
        (0..pieces as u32).map(of_piece).sum()
    }
}

/// The probes, and the mass that has crossed each plane. Grains are taken to move straight from one
/// count to the next. Counts come at fixed steps, so a sample between them changes nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Crossings {
    pub probes: Vec<Probe>,
    /// For each probe, at the last count.
    masses: Vec<f64>,
    /// Each grain's unwrapped position then. It is empty unless there is a plane.
    positions: Vec<DVec3>,
}

stored! { Crossings { probes, masses, positions } }

impl Crossings {
    pub fn has_planes(&self) -> bool {
        self.probes.iter().any(Probe::is_plane)
    }

    pub fn is_sound(&self, grains: usize, domain: &Domain) -> bool {
        self.masses.len() == self.probes.len()
            && self.positions.len() == grains * usize::from(self.has_planes())
            && self
                .probes
                .iter()
                .all(|probe| probe.check(0, domain).is_ok())
    }

    /// For each probe, the mass that has crossed it by now.
    pub fn masses(&self, grains: &[Grain], domain: &Domain, ranks: &Ranks) -> Vec<f64> {
        let lattice = Lattice::new(*domain);
        let of_probe = |(probe, earlier): (&Probe, &f64)| {
            let of_grain = |(grain, &from): (&Grain, &DVec3)| {
                grain.mass * f64::from(probe.crossings(from, unwrapped(grain, domain), &lattice))
            };
            earlier + ranks.sum(grains.iter().zip(&self.positions).map(of_grain))
        };
        self.probes.iter().zip(&self.masses).map(of_probe).collect()
    }

    /// A count of the `old` grains, which the `new` ones then replace. A probe that was there before keeps
    /// its sum.
    pub fn counted(
        &self,
        probes: &[Probe],
        [old, new]: [&[Grain]; 2],
        domain: &Domain,
        ranks: &Ranks,
    ) -> Self {
        let masses = self.masses(old, domain, ranks);
        let mass_of = |probe: &Probe| {
            self.probes
                .iter()
                .position(|known| known == probe)
                .map_or(0.0, |at| masses[at])
        };
        let followed = if probes.iter().any(Probe::is_plane) {
            new
        } else {
            &[]
        };
        Self {
            probes: probes.to_vec(),
            masses: probes.iter().map(mass_of).collect(),
            positions: followed
                .iter()
                .map(|grain| unwrapped(grain, domain))
                .collect(),
        }
    }
}

fn unwrapped(grain: &Grain, domain: &Domain) -> DVec3 {
    let shift = |axis: usize| DVec3::from(domain.edge(axis)) * f64::from(grain.image[axis]);
    grain.position
        + (0..3)
            .filter(|&axis| domain.is_periodic(axis))
            .map(shift)
            .sum::<DVec3>()
}
