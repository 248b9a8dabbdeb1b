//! Measuring a simulation as it runs. Observing never changes what it does next.
//!
//! A [`Series`] takes one [`Sample`] at a time: energies, pressure, diffusion and mixing. A
//! [`Distribution`] averages a histogram over many states. [`PressureGauge`] and [`Average`] are
//! the parts of a series that are useful alone.
//!
//! ```
//! use cellide::observe::{Distribution, Series};
//! use cellide::{Simulation, scene::Gas};
//!
//! let (particles, domain) = Gas::new(500).generate()?;
//! let mut simulation = Simulation::builder(particles).domain(domain).build()?;
//! let mut series = Series::new(&simulation)?;
//! let mut rdf = Distribution::radial(&simulation.state()?, 50, None)?;
//! for _ in 0..20 {
//!     simulation.advance(0.1)?;
//!     let sample = series.sample(&simulation)?;
//!     println!("{} {:?}", sample.time, sample.pressure);
//!     rdf.add(&simulation.state()?)?;
//! }
//! assert_eq!(rdf.bins()[0].value, 0.0);
//! # Ok::<(), cellide::Error>(())
//! ```

mod average;
mod distribution;
mod grains;
mod mixing;
mod pressure;
mod radial;
mod series;
mod space;

pub use average::Average;
pub use distribution::{Bin, Distribution};
pub use grains::GrainSample;
pub use pressure::PressureGauge;
pub use series::{Sample, Series};
