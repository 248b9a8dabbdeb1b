//! Soft grains on many ranks. `docs/mpi.md` explains the design.
//!
//! To the solver, [`DistributedStepper`] is a stepper whose snapshots are *blocks*: each rank has an even run of
//! the grains, and the contacts of which those are the first. Keys and indices count over all ranks. Inside, it
//! shares the grains out by their places, and gives each rank's share, with ghosts, to a plain stepper.
//!
//! `share` holds grains on their way between ranks, and `servos` sums a servo's load for GPUs.

mod servos;
mod share;

use self::share::Share;
use super::backend::AnyStepper;
use super::flow::Region;
use super::gpu::halo::HaloLayout;
use super::halo::Halo;
use super::stepper::{Grain, Halt, MAX_TRAVEL, Progress, Snapshot, Stepper, World};
use crate::contact::ServoState;
use crate::stopwatch::Stopwatch;
use crate::{Ranks, Result};

/// Ghosts are chosen this much further out than they can touch, in smallest diameters. The grains are shared out
/// again once they could have closed that gap.
const HALO_SKIN: f64 = 1.0;

/// What the ranks sent each other in the steps of a run. Counts are those of the rank that had the most.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "io", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Communication {
    /// The messages that it sent.
    pub messages: u64,
    /// The bytes in them.
    pub bytes: u64,
    /// The ghosts that it holds: copies of other ranks' grains.
    pub ghosts: u64,
    /// How often the grains were shared out afresh.
    pub partitions: u64,
    /// The most work that a rank was last given, over the mean.
    pub imbalance: f64,
}

pub(super) struct DistributedStepper {
    ranks: Ranks,
    inner: AnyStepper,
    /// With the servos as they now stand.
    world: World,
    /// The number of grains on all ranks.
    total: u32,
    /// For each grain of `inner`, its index among all the grains, and whether it is a ghost. Indices ascend, so
    /// every rank sums a grain's contacts in the same order.
    indices: Vec<u32>,
    is_ghost: Vec<bool>,
    /// The CPU stepper keeps its own, since it trades ghosts within its loop.
    gpu_halo: Option<(Halo, HaloLayout)>,
    own_traffic: Communication,
}

impl DistributedStepper {
    pub fn new(ranks: &Ranks, inner: AnyStepper, world: &World) -> Self {
        Self {
            ranks: ranks.clone(),
            inner,
            world: world.clone(),
            total: 0,
            indices: Vec::new(),
            is_ghost: Vec::new(),
            gpu_halo: None,
            own_traffic: Communication::default(),
        }
    }

    #[cfg(feature = "io")]
    pub fn communication(&self) -> Communication {
        let own = self.own_traffic;
        let most = |count: u64| self.ranks.reduce(count, u64::max);
        Communication {
            messages: most(own.messages),
            bytes: most(own.bytes),
            ghosts: most(self.is_ghost.iter().filter(|&&is_ghost| is_ghost).count() as u64),
            ..own
        }
    }

    /// The grains that this rank owns, out of what its stepper holds.
    fn owned(&self, held: Snapshot) -> Share {
        Share::owned(held, &self.indices, &self.is_ghost, self.total)
    }

    /// Takes the grains out of the stepper. On the CPU that frees its memory first.
    fn take_owned(&mut self) -> Result<Share> {
        let held = match &mut self.inner {
            AnyStepper::Cpu(stepper) => Ok(stepper.unload()),
            other => other.read(true),
        };
        Ok(self.owned(held?))
    }

    /// Shares the grains out by their places, and loads this rank's with its ghosts.
    fn partition(&mut self, share: Share) -> Result<()> {
        let radii = share
            .grains
            .iter()
            .map(|grain| (grain.radius, grain.radius));
        let widen = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
        let (least, largest) = self.ranks.reduce(radii.fold((f64::MAX, 0.0), widen), widen);
        let least = least.min(largest);
        // Two grains close in by at most this much in a step, or the run halts.
        let closing = 2.0 * MAX_TRAVEL * largest;
        let margin = self.world.reach + closing + 2.0 * HALO_SKIN * least;

        let (share, owners, imbalance) =
            share.partitioned(&self.ranks, margin, &self.world.domain)?;
        self.own_traffic.partitions += 1;
        self.own_traffic.imbalance = imbalance;
        self.is_ghost = owners
            .iter()
            .map(|&owner| owner as usize != self.ranks.rank())
            .collect();
        let snapshot;
        (self.indices, snapshot) = share.into_local(self.total);
        let halo = self.halo(&owners, HALO_SKIN * least)?;
        match &mut self.inner {
            AnyStepper::Cpu(stepper) => stepper.load_with_halo(&self.world, snapshot, halo),
            AnyStepper::Gpu(stepper) => {
                stepper.load(&self.world, snapshot)?;
                let layout = stepper.halo_layout(&halo)?;
                self.gpu_halo = Some((halo, layout));
            }
            _ => unreachable!("only these two are shared among ranks"),
        }
        Ok(())
    }

    /// Tells each rank which of its grains are ghosts here.
    fn halo(&self, owners: &[u32], travel_left: f64) -> Result<Halo> {
        let mut ghosts_of = vec![Vec::new(); self.ranks.count()];
        for (id, &owner) in (0..)
            .zip(owners)
            .filter(|&(id, _)| self.is_ghost[id as usize])
        {
            ghosts_of[owner as usize].push(id);
        }
        let global = |&id: &u32| self.indices[id as usize];
        let wanted = self
            .ranks
            .deal(|rank| ghosts_of[rank].iter().map(global).collect())?;
        let local = |index: u32| self.indices.partition_point(|&known| known < index) as u32;
        let by_rank = |lists: Vec<Vec<u32>>| {
            lists
                .into_iter()
                .enumerate()
                .filter(|(_, ids)| !ids.is_empty())
                .collect()
        };
        Ok(Halo {
            ranks: self.ranks.clone(),
            is_ghost: self.is_ghost.clone(),
            global_indices: self.indices.clone(),
            sends: by_rank(
                wanted
                    .into_iter()
                    .map(|list| list.into_iter().map(local).collect())
                    .collect(),
            ),
            receives: by_rank(ghosts_of),
            travel_left,
        })
    }

    /// Takes one step, unless the halo is used up.
    fn step_on_gpu(&mut self, mid_time: f64, dt: f64, watch: &mut Stopwatch) -> Result<Progress> {
        let (AnyStepper::Gpu(stepper), Some((halo, layout))) =
            (&mut self.inner, &mut self.gpu_halo)
        else {
            unreachable!("it was loaded");
        };
        if halo.is_used_up() {
            return Ok(Progress {
                steps: 0,
                halt: None,
            });
        }
        // The GPU's own sums would count the ghosts' contacts, and lack the other ranks'.
        if self.world.walls.servos().next().is_some() {
            stepper.set_servo_states(&self.world.walls.servo_states);
            let share = Share::owned(
                stepper.read(true)?,
                &self.indices,
                &self.is_ghost,
                self.total,
            );
            let own = share.into_local(self.total).1;
            servos::advance(&mut self.world, own, mid_time, dt, &self.ranks)?;
        }
        let halt = stepper.run(&[mid_time], dt, watch)?.halt.map(|halt| Halt {
            grain: self.indices[halt.grain as usize],
            ..halt
        });
        let outcomes = self.ranks.gather((halt, stepper.share(halo, layout)?))?;
        watch.lap("communication");
        halo.travel_left -= dt * outcomes.iter().map(|&(_, speed)| speed).fold(0.0, f64::max);
        let halts = outcomes.into_iter().filter_map(|(halt, _)| halt);
        Ok(Progress {
            steps: 1,
            halt: halts.min_by_key(|halt| halt.grain),
        })
    }
}

impl Stepper for DistributedStepper {
    fn load(&mut self, world: &World, Snapshot { grains, contacts }: Snapshot) -> Result<()> {
        let (block, total) = self.ranks.locate(grains.len());
        self.world = world.clone();
        self.total = total as u32;
        let indices = (block.start as u32..block.end as u32).collect();
        self.partition(Share {
            indices,
            grains,
            contacts,
        })
    }

    fn run(&mut self, mid_times: &[f64], dt: f64, watch: &mut Stopwatch) -> Result<Progress> {
        let before = self.ranks.sent();
        let mut all = Progress {
            steps: 0,
            halt: None,
        };
        while all.steps < mid_times.len() && all.halt.is_none() {
            let rest = &mid_times[all.steps..];
            let Progress { steps, halt } = match &mut self.inner {
                AnyStepper::Cpu(stepper) => {
                    let progress = stepper.run(rest, dt, watch)?;
                    self.world
                        .walls
                        .servo_states
                        .copy_from_slice(stepper.servo_states());
                    progress
                }
                _ => self.step_on_gpu(rest[0], dt, watch)?,
            };
            all = Progress {
                steps: all.steps + steps,
                halt,
            };
            if steps == 0 && halt.is_none() {
                let share = self.take_owned()?;
                self.partition(share)?;
                watch.lap("partition");
            }
        }
        let [messages, bytes] = self.ranks.sent();
        self.own_traffic.messages += messages - before[0];
        self.own_traffic.bytes += bytes - before[1];
        Ok(all)
    }

    fn servo_states(&self) -> &[ServoState] {
        &self.world.walls.servo_states
    }

    fn read(&self, with_contacts: bool) -> Result<Snapshot> {
        (self.owned(self.inner.read(with_contacts)?)).into_block(&self.ranks, self.total)
    }

    fn into_snapshot(mut self) -> Result<Snapshot> {
        self.take_owned()?.into_block(&self.ranks, self.total)
    }

    /// Every rank gets those of all ranks, so that all make the same choices.
    fn near(&self, world: &World, regions: &[Region]) -> Result<Vec<(u32, Grain)>> {
        let owned = self
            .inner
            .near(world, regions)?
            .into_iter()
            .filter(|&(id, _)| !self.is_ghost[id as usize]);
        let own: Vec<_> = owned
            .map(|(id, grain)| (self.indices[id as usize], grain))
            .collect();
        let mut all: Vec<_> = self.ranks.gather(own)?.into_iter().flatten().collect();
        all.sort_unstable_by_key(|&(index, _)| index);
        Ok(all)
    }

    /// Every rank is given all that leave, and all that are added.
    fn exchange(&mut self, _: &World, leaving: &[u32], added: Vec<Grain>) -> Result<()> {
        let mut share = self.take_owned()?;
        let staying = self.total - leaving.len() as u32;
        share.remove(leaving, self.total, added.len() as u32);
        self.total = staying + added.len() as u32;
        let own = self.ranks.block(added.len());
        share
            .indices
            .extend(own.clone().map(|at| staying + at as u32));
        share.grains.extend_from_slice(&added[own]);
        self.partition(share)
    }

    fn adapter(&self) -> Option<String> {
        self.inner.adapter()
    }

    fn bytes(&self) -> usize {
        self.inner.bytes() + size_of_val(&self.indices[..]) + self.is_ghost.len()
    }
}
