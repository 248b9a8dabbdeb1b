//! Where a run's bodies come from.

use std::path::Path;

use cellide::scene::{Gas, Lattice, Preset, Sizes};
use cellide::{Boundary, Domain, Particle, Sphere};

use super::labels::{Labels, kinds_of};
use crate::Result;
use crate::common::one_of;
use crate::input::Input;

pub fn preset_name() -> impl clap::builder::TypedValueParser<Value = Preset> {
    let named = Preset::ALL.iter().map(|&preset| (preset.name(), preset));
    one_of(&named.collect::<Vec<_>>())
}

#[derive(clap::Args)]
pub struct GasOptions {
    /// The share of the box that the bodies fill [default: 0.3, or 0.45 for soft grains]
    #[arg(long, value_name = "PHI", allow_negative_numbers = true)]
    packing: Option<f64>,
    /// 2 for a gas of disks, or 3 for spheres [default: 3]
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=3))]
    dim: Option<u8>,
    /// The diameters, of mean 1: equal, uniform:RATIO, normal:SPREAD, lognormal:SPREAD or binary:RATIO:SHARE
    #[arg(long)]
    sizes: Option<Sizes>,
    /// Start on a crystal; in 2D, sc is square and hcp triangular
    #[arg(long, value_parser = one_of(&[
        ("sc", Lattice::Cubic), ("bcc", Lattice::BodyCentred), ("fcc", Lattice::FaceCentred), ("hcp", Lattice::Hexagonal),
    ]))]
    lattice: Option<Lattice>,
}

impl GasOptions {
    pub fn are_given(&self) -> bool {
        self.packing.is_some()
            || self.dim.is_some()
            || self.sizes.is_some()
            || self.lattice.is_some()
    }
}

pub struct Start {
    pub particles: Vec<Particle>,
    pub labels: Labels,
}

impl Start {
    pub fn preset(
        preset: Preset,
        bodies: Option<usize>,
        seed: u64,
        options: &GasOptions,
    ) -> Result<Self> {
        let gas = Gas::new(bodies.unwrap_or(preset.usual_bodies())).seed(seed);
        let mut gas = gas.sizes(options.sizes.unwrap_or_default());
        if let Some(lattice) = options.lattice {
            gas = gas.lattice(lattice);
        }
        if let Some(packing) = options.packing {
            gas = gas.packing(packing);
        }
        if let Some(dim) = options.dim {
            gas = gas.dim(dim.into());
        }
        let (particles, domain) = preset.generate(gas)?;
        let labels = Labels::new(domain, &particles);
        Ok(Self { particles, labels })
    }

    /// A file's bodies, at rest and of unit mass unless it says otherwise.
    pub fn read(path: &Path, input: &Input, preset: Option<Preset>) -> Result<Self> {
        let frame = input.read_for(path, preset)?;
        let Some(spheres) = frame.geometry.spheres() else {
            let path = path.display();
            return Err(
                format!("{path}: it holds boxes, and only spheres can be simulated").into(),
            );
        };
        let kinds = frame.types.as_ref().map(kinds_of);
        let particle = |(index, sphere): (usize, &Sphere<f64>)| {
            let mut particle = Particle::new(sphere.centre, sphere.radius)
                .with_velocity(frame.velocities.as_ref().map_or([0.0; 3], |all| all[index]))
                .with_mass(frame.masses.as_ref().map_or(1.0, |all| all[index]))
                .with_kind(kinds.as_ref().map_or(0, |all| all[index]))
                .with_spin(frame.spins.as_ref().map_or([0.0; 3], |all| all[index]));
            particle.is_frozen = frame.frozen.as_ref().is_some_and(|all| all[index]);
            particle
        };
        let particles: Vec<_> = spheres.iter().enumerate().map(particle).collect();
        let labels = Labels::of_file(frame, &particles);
        Ok(Self { particles, labels })
    }
}

/// The options that give a file's reader this box, which neither CSV nor `.npy` holds.
pub fn box_options(domain: &Domain) -> Option<String> {
    let axes = || domain.boundaries().into_iter().zip(['x', 'y', 'z']);
    if axes().all(|(boundary, _)| boundary == Boundary::Open) {
        return None;
    }
    let corners = [domain.min(), domain.max()];
    let numbers = corners.iter().flat_map(|corner| &corner[..domain.dim()]);
    let numbers: Vec<String> = numbers.map(f64::to_string).collect();
    let periodic = axes().filter(|&(boundary, _)| boundary == Boundary::Periodic);
    let names: String = periodic.map(|(_, name)| name).collect();
    let names = if names.is_empty() { "none" } else { &names };
    Some(format!("--box={} --periodic {names}", numbers.join(",")))
}
