//! The quantities that are followed over time.

use std::borrow::Cow;

use glam::DVec3;

use super::grains::{crossed_masses, discharged_mass, read_probes};
use super::mixing::mixing_index;
use super::{GrainSample, PressureGauge};
use crate::stored::{Stored, Words};
use crate::{Result, Simulation, Solver, State};

/// One row of a time series. A value is `None` where it has no meaning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The steps taken.
    pub step: u64,
    /// The simulation's time.
    pub time: f64,
    /// See [`State::kinetic_energy`].
    pub kinetic_energy: f64,
    /// See [`State::potential_energy`].
    pub potential_energy: f64,
    /// The total momentum.
    pub momentum: [f64; 3],
    /// See [`State::temperature`].
    pub temperature: f64,
    /// The [pressure](PressureGauge) since the last sample, or that of soft grains now.
    pub pressure: Option<f64>,
    /// The pressure since the series began.
    pub mean_pressure: Option<f64>,
    /// The standard error of `mean_pressure`.
    pub pressure_error: Option<f64>,
    /// PV / NkT since the series began.
    pub compressibility: Option<f64>,
    /// How often one body met another, per unit time, since the last sample.
    pub collision_rate: Option<f64>,
    /// The mean squared displacement since the series began, unwrapped, of the bodies that have
    /// been there throughout.
    pub mean_squared_displacement: Option<f64>,
    /// Lacey's index of the two commonest kinds: 0 when apart, and about 1 when mixed at random.
    pub mixing: Option<f64>,
    /// See [`State::rotational_energy`]. Only soft grains and rigid bodies have it.
    pub rotational_energy: Option<f64>,
    /// What only the soft solver has.
    pub grains: Option<GrainSample>,
}

impl Sample {
    /// The kinetic and potential energies together, with spin. What soft contacts store is left
    /// out.
    pub fn total_energy(&self) -> f64 {
        self.kinetic_energy + self.potential_energy + self.rotational_energy.unwrap_or(0.0)
    }

    /// Every value under the name of its column in a file.
    pub fn columns(&self) -> Vec<(String, Option<f64>)> {
        let common = [
            ("step", Some(self.step as f64)),
            ("time", Some(self.time)),
            ("kinetic_energy", Some(self.kinetic_energy)),
            ("potential_energy", Some(self.potential_energy)),
            ("total_energy", Some(self.total_energy())),
            ("px", Some(self.momentum[0])),
            ("py", Some(self.momentum[1])),
            ("pz", Some(self.momentum[2])),
            ("temperature", Some(self.temperature)),
            ("pressure", self.pressure),
            ("mean_pressure", self.mean_pressure),
            ("pressure_error", self.pressure_error),
            ("compressibility", self.compressibility),
            ("collision_rate", self.collision_rate),
            ("msd", self.mean_squared_displacement),
            ("mixing", self.mixing),
        ];
        let spin = self
            .rotational_energy
            .map(|energy| ("rotational_energy", Some(energy)));
        let common = common
            .into_iter()
            .chain(spin)
            .map(|(name, value)| (name.to_owned(), value));
        common
            .chain(self.grains.iter().flat_map(GrainSample::columns))
            .collect()
    }
}

/// Takes [`Sample`]s of a simulation. It keeps each body's starting point, and no rows.
#[derive(Clone, Debug)]
pub struct Series {
    gauge: PressureGauge,
    /// Each body's id and unwrapped starting position, in ascending order of id.
    origins: Vec<(u64, [f64; 3])>,
    /// This and the sums below are as they were at the last sample.
    time: f64,
    collisions: u64,
    removed_mass: f64,
    pressure_integral: f64,
    /// For each probe.
    crossed_masses: Vec<f64>,
}

/// The masses come last, and are left out if there are no probes.
impl Stored for Series {
    fn put(&self, words: &mut Vec<u64>) {
        self.gauge.put(words);
        self.origins.put(words);
        (
            self.time,
            self.collisions,
            self.removed_mass,
            self.pressure_integral,
        )
            .put(words);
        if !self.crossed_masses.is_empty() {
            self.crossed_masses.put(words);
        }
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (gauge, origins) = Stored::take(words)?;
        let (time, collisions, removed_mass, pressure_integral) = Stored::take(words)?;
        let crossed_masses = if words.len() == 0 {
            Vec::new()
        } else {
            Stored::take(words)?
        };
        Some(Self {
            gauge,
            origins,
            time,
            collisions,
            removed_mass,
            pressure_integral,
            crossed_masses,
        })
    }
}

impl Series {
    /// Starts measuring from now. Make it after any warm-up.
    ///
    /// # Errors
    /// As for [`Simulation::state`].
    pub fn new(simulation: &Simulation) -> Result<Self> {
        let state = simulation.state()?;
        Ok(Self {
            gauge: PressureGauge::new(simulation)?,
            origins: state.ids().zip(state.unwrapped()).collect(),
            time: simulation.time(),
            collisions: simulation.totals().collisions,
            removed_mass: discharged_mass(simulation, &state),
            crossed_masses: crossed_masses(simulation)?,
            pressure_integral: 0.0,
        })
    }

    /// Records the pressure alone, between samples, so that its error is known sooner.
    ///
    /// # Errors
    /// As for [`PressureGauge::record`].
    pub fn record(&mut self, simulation: &Simulation) -> Result<()> {
        self.gauge.record(simulation)
    }

    /// Measures the simulation as it is now.
    ///
    /// # Errors
    /// As for [`PressureGauge::record`].
    pub fn sample(&mut self, simulation: &Simulation) -> Result<Sample> {
        let forces = (simulation.solver() == Solver::Soft)
            .then(|| simulation.forces())
            .transpose()?;
        let bulk = forces.as_ref().map(|forces| forces.bulk());
        self.gauge.record_with(simulation, bulk)?;
        let state = simulation.state()?;
        let totals = simulation.totals();
        let time = simulation.time();
        let per_time =
            |amount: f64| Some(amount / (time - self.time)).filter(|rate| rate.is_finite());
        let meetings = 2.0 * totals.collisions.saturating_sub(self.collisions) as f64;
        let integral = self.gauge.integral();
        let removed_mass = discharged_mass(simulation, &state);
        let crossed = crossed_masses(simulation)?;
        let flow = |probe: usize| {
            let before = self
                .crossed_masses
                .get(probe)
                .filter(|_| self.crossed_masses.len() == crossed.len());
            (
                crossed[probe],
                before.and_then(|before| per_time(crossed[probe] - before)),
            )
        };
        let sample = Sample {
            step: totals.steps,
            time,
            kinetic_energy: state.kinetic_energy(),
            potential_energy: state.potential_energy(),
            momentum: state.momentum(),
            temperature: state.temperature(),
            pressure: match bulk {
                Some(bulk) => (bulk.grains > 0).then_some(bulk.pressure),
                None => integral.and_then(|integral| per_time(integral - self.pressure_integral)),
            },
            mean_pressure: self.gauge.mean(),
            pressure_error: self.gauge.standard_error(),
            compressibility: self.gauge.compressibility(),
            collision_rate: per_time(meetings / state.particles.len() as f64)
                .filter(|_| bulk.is_none()),
            mean_squared_displacement: self.mean_squared_displacement(&state),
            mixing: mixing_index(&state),
            rotational_energy: (!simulation.solver().is_smooth())
                .then(|| state.rotational_energy()),
            grains: forces.zip(bulk).map(|(forces, bulk)| GrainSample {
                bulk,
                wall_forces: forces.walls().iter().map(|load| load.force).collect(),
                inserted: totals.inserted,
                removed: totals.removed,
                outflow: per_time(removed_mass - self.removed_mass),
                wall_loads: forces.walls().to_vec(),
                probes: read_probes(simulation, &forces, flow),
            }),
        };
        self.time = time;
        self.collisions = totals.collisions;
        self.removed_mass = removed_mass;
        self.crossed_masses = crossed;
        self.pressure_integral = integral.unwrap_or(0.0);
        Ok(sample)
    }

    fn mean_squared_displacement(&self, state: &State) -> Option<f64> {
        let ranks = &state.ranks;
        // Without ids, a change in the number of bodies means that they were all replaced.
        if ranks.is_alone() && state.ids.is_empty() && state.particles.len() != self.origins.len() {
            return None;
        }
        let mut origins = Cow::from(&self.origins);
        if !ranks.is_alone() {
            // Blocks shift as grains come and go, so each origin is sent to where its grain is now.
            let firsts = ranks
                .gather(state.ids.first().copied())
                .ok()?
                .into_iter()
                .enumerate();
            let firsts: Vec<(u64, usize)> =
                firsts.filter_map(|(rank, id)| Some((id?, rank))).collect();
            let holder = |id: u64| {
                Some(
                    firsts[firsts
                        .partition_point(|first| first.0 <= id)
                        .checked_sub(1)?]
                    .1,
                )
            };
            let addressed = self
                .origins
                .iter()
                .filter_map(|&origin| Some((holder(origin.0)?, origin)));
            origins = ranks.deliver(addressed).ok()?.into();
        }
        let mut origins = origins.iter().peekable();
        let (sum, count) = ranks.in_turn((0.0, 0_u32), |(mut sum, mut count)| {
            for (id, now) in state.ids().zip(state.unwrapped()) {
                while origins.next_if(|origin| origin.0 < id).is_some() {}
                if let Some(&(_, then)) = origins.next_if(|origin| origin.0 == id) {
                    sum += DVec3::from(now).distance_squared(then.into());
                    count += 1;
                }
            }
            (sum, count)
        });
        (count > 0).then(|| sum / f64::from(count))
    }
}
