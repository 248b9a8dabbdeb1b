//! Chooses between the CPU and the GPU, and opens that back end's stepper.

use std::ops::{Deref, DerefMut};

use super::cpu::CpuStepper;
use super::distributed::DistributedStepper;
use super::flow::Region;
use super::gpu::GpuStepper;
use super::stepper::{Grain, Progress, Snapshot, Stepper, World};
use crate::Ranks;
use crate::stopwatch::Stopwatch;
use crate::{Backend, Error, Report, Result};

/// `Backend::Auto` uses the GPU from this many grains. With fewer, launching a step's kernels is
/// taken to cost more than the CPU's whole step. The back ends round differently, so this is a
/// fixed estimate: choosing by the clock would make runs differ.
const GPU_WORTHWHILE_GRAINS: usize = 20_000;

/// The stepper of either back end. It dereferences to [`Stepper`].
pub(super) enum AnyStepper {
    Cpu(Box<CpuStepper>),
    Gpu(Box<GpuStepper>),
    Distributed(Box<DistributedStepper>),
}

/// The awaited methods are those of [`Stepper`]. Only a GPU that is not shared among ranks has them.
impl AnyStepper {
    pub async fn run_async(
        &mut self,
        mid_times: &[f64],
        dt: f64,
        watch: &mut Stopwatch,
    ) -> Result<Progress> {
        match self {
            Self::Gpu(stepper) => stepper.run_async(mid_times, dt, watch).await,
            _ => self.run(mid_times, dt, watch),
        }
    }

    pub async fn read_async(&mut self, with_contacts: bool) -> Result<Snapshot> {
        match self {
            Self::Gpu(stepper) => stepper.download(with_contacts).await,
            _ => self.read(with_contacts),
        }
    }

    pub async fn near_async(
        &mut self,
        world: &World,
        regions: &[Region],
    ) -> Result<Vec<(u32, Grain)>> {
        match self {
            Self::Gpu(stepper) => stepper.select(regions).await,
            _ => self.near(world, regions),
        }
    }

    pub async fn exchange_async(
        &mut self,
        world: &World,
        leaving: &[u32],
        added: Vec<Grain>,
    ) -> Result<()> {
        match self {
            Self::Gpu(stepper) => stepper.exchange_async(world, leaving, added).await,
            _ => self.exchange(world, leaving, added),
        }
    }

    pub fn into_snapshot(self) -> Result<Snapshot> {
        match self {
            Self::Cpu(stepper) => stepper.into_snapshot(),
            Self::Gpu(stepper) => stepper.into_snapshot(),
            Self::Distributed(stepper) => stepper.into_snapshot(),
        }
    }
}

impl Deref for AnyStepper {
    type Target = dyn Stepper;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Cpu(stepper) => &**stepper,
            Self::Gpu(stepper) => &**stepper,
            Self::Distributed(stepper) => &**stepper,
        }
    }
}

impl DerefMut for AnyStepper {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Cpu(stepper) => &mut **stepper,
            Self::Gpu(stepper) => &mut **stepper,
            Self::Distributed(stepper) => &mut **stepper,
        }
    }
}

/// A stepper that holds the snapshot, and a report of where it runs. `expected` is the number of
/// grains, including those that inlets will add.
pub(super) fn open(
    backend: Backend,
    expected: usize,
    world: &World,
    snapshot: Snapshot,
    ranks: &Ranks,
) -> Result<(AnyStepper, Report)> {
    if ranks.is_alone() {
        return open_alone(backend, expected, world, snapshot);
    }
    let empty = |backend| {
        open_alone(
            backend,
            expected / ranks.count(),
            world,
            Snapshot::default(),
        )
    };
    let (mut inner, mut report) = empty(backend)?;
    // The two back ends pack their ghosts differently, so all ranks must use the same.
    if ranks.any(inner.adapter().is_none()) && inner.adapter().is_some() {
        (inner, report) = empty(Backend::Cpu)?;
    }
    let mut stepper = DistributedStepper::new(ranks, inner, world);
    stepper.load(world, snapshot)?;
    report.bytes = stepper.bytes();
    Ok((AnyStepper::Distributed(Box::new(stepper)), report))
}

fn open_alone(
    backend: Backend,
    expected: usize,
    world: &World,
    snapshot: Snapshot,
) -> Result<(AnyStepper, Report)> {
    let loaded = |mut stepper: AnyStepper, snapshot| {
        stepper.load(world, snapshot)?;
        let report = Report {
            backend: stepper.adapter().map_or(Backend::Cpu, |_| Backend::Gpu),
            adapter: stepper.adapter(),
            bytes: stepper.bytes(),
            ..Report::default()
        };
        Ok((stepper, report))
    };
    let mut fallback = None;
    match backend {
        Backend::Gpu => return loaded(open_gpu(true)?, snapshot),
        Backend::Auto if expected >= GPU_WORTHWHILE_GRAINS => {
            match open_gpu(false).and_then(|gpu| loaded(gpu, snapshot.clone())) {
                Ok(opened) => return Ok(opened),
                Err(Error::NoAdapter { .. }) => {}
                Err(error) => fallback = Some(error.to_string()),
            }
        }
        _ => {}
    }
    let (stepper, report) = loaded(AnyStepper::Cpu(Box::default()), snapshot)?;
    Ok((stepper, Report { fallback, ..report }))
}

fn open_gpu(allow_software: bool) -> Result<AnyStepper> {
    Ok(AnyStepper::Gpu(Box::new(GpuStepper::new(allow_software)?)))
}
