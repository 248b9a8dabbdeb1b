//! The soft solver's shaders, and the order in which they run.

use super::buffers::Buffers;
use super::law;
use super::layout::Setup;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::layout::WORKGROUP;
use crate::device::pipelines::Shader;
use crate::device::recorder::{Dispatch, Groups, Recorder};
use crate::dynamics::soft::law::TermSet;
use crate::dynamics::soft::stepper::World;

/// What a stage that walks the lists spends on each entry, in pair tests.
const COST_PER_NEIGHBOUR: u64 = 4;

/// What a scene needs of the kernels. It pays for nothing else.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub terms: TermSet,
    pub has_meshes: bool,
    pub has_servos: bool,
}

impl Needs {
    #[cfg(test)]
    pub const ALL: Self = Self {
        terms: TermSet::ALL,
        has_meshes: true,
        has_servos: true,
    };

    pub fn of(world: &World) -> Self {
        Self {
            terms: world.terms(),
            has_meshes: world.walls.iter().any(|wall| wall.surface.mesh().is_some()),
            has_servos: world.walls.servos().next().is_some(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Drift,
    Stash,
    Bin,
    ClaimBuckets,
    Order,
    Settle,
    Search { has_meshes: bool },
    ClaimLists,
    Rank,
    Restore,
    Finish,
    Bearing,
    Kick { terms: TermSet, has_meshes: bool },
    Servo,
}

macro_rules! wgsl {
    ($($common:literal),*; $stage:literal) => {
        concat!(
            include_str!("../../../../shaders/common/base.wgsl"),
            include_str!("../../../../shaders/soft/common/wide.wgsl"),
            include_str!("../../../../shaders/soft/common/state.wgsl"),
            $(include_str!(concat!("../../../../shaders/soft/common/", $common, ".wgsl")),)*
            include_str!(concat!("../../../../shaders/soft/", $stage, ".wgsl")),
        )
    };
}

impl Shader for Kernel {
    fn source(&self, _: bool) -> String {
        let flag = |has_meshes: &bool| format!("const HAS_MESHES = {has_meshes};\n");
        let source = match self {
            Self::Drift => wgsl!("space", "field", "walls"; "drift"),
            Self::Stash => wgsl!("../../common/scan"; "stash"),
            Self::Bin => wgsl!("space"; "bin"),
            Self::ClaimBuckets | Self::ClaimLists => wgsl!("../../common/scan"; "claim"),
            Self::Order => wgsl!("space"; "order"),
            Self::Settle => wgsl!(; "settle"),
            Self::Search { has_meshes } => {
                return flag(has_meshes) + wgsl!("space", "field", "walls", "mesh"; "search");
            }
            Self::Rank => wgsl!(; "rank"),
            Self::Restore => wgsl!(; "restore"),
            Self::Finish => wgsl!(; "finish"),
            Self::Bearing => wgsl!("space", "field", "walls", "mesh"; "bearing"),
            Self::Kick { terms, has_meshes } => {
                let own = wgsl!("space", "field", "walls", "mesh", "geometry"; "kick");
                return flag(has_meshes) + &law::source(*terms) + own;
            }
            Self::Servo => wgsl!(; "servo"),
        };
        source.to_owned()
    }

    fn constants(&self) -> Vec<(&'static str, f64)> {
        match self {
            Self::ClaimBuckets => vec![("LISTS", 0.0)],
            Self::ClaimLists => vec![("LISTS", 1.0)],
            _ => Vec::new(),
        }
    }
}

impl Kernel {
    /// The kernels of a step: its first half, the rebuild that may follow, and its second half.
    pub fn full_step(needs: Needs) -> [Vec<Self>; 3] {
        let Needs {
            terms,
            has_meshes,
            has_servos,
        } = needs;
        let rebuild = vec![
            Self::Stash,
            Self::Bin,
            Self::ClaimBuckets,
            Self::Order,
            Self::Settle,
            Self::Search { has_meshes },
            Self::ClaimLists,
            Self::Search { has_meshes },
            Self::Rank,
            Self::Restore,
            Self::Finish,
        ];
        let second_half = [
            has_meshes.then_some(Self::Bearing),
            Some(Self::Kick { terms, has_meshes }),
            has_servos.then_some(Self::Servo),
        ];
        [
            vec![Self::Drift],
            rebuild,
            second_half.into_iter().flatten().collect(),
        ]
    }

    fn dispatch(self, gpu: &Gpu, buffers: &Buffers, setup: &Setup) -> Dispatch {
        let Buffers {
            bodies,
            midstep,
            slot_data,
            id_data,
            buckets,
            partners,
            histories,
            stash,
            laws,
            ..
        } = buffers;
        let own: &[&Buffer] = match self {
            Self::Drift => &[bodies, midstep, slot_data, partners],
            Self::Stash => &[
                bodies, slot_data, partners, histories, id_data, stash, buckets,
            ],
            Self::Bin => &[bodies, slot_data, id_data, buckets],
            Self::ClaimBuckets => &[buckets],
            Self::Order => &[bodies, midstep, buckets],
            Self::Settle => &[bodies, midstep, slot_data, id_data],
            Self::Search { .. } => &[midstep, buckets, slot_data, histories],
            Self::ClaimLists => &[slot_data],
            Self::Rank => &[slot_data, histories, partners],
            Self::Restore => &[bodies, id_data, stash, partners, histories],
            Self::Finish | Self::Servo => &[],
            Self::Bearing => &[midstep, slot_data, partners, histories],
            Self::Kick { .. } => &[
                bodies, midstep, slot_data, partners, histories, laws, id_data,
            ],
        };
        let threads = match self {
            Self::ClaimBuckets => setup.buckets,
            Self::Rank | Self::Restore => setup.list_room,
            Self::Finish | Self::Servo => 1,
            _ => setup.count,
        };
        let bound = [&[&buffers.setup, &buffers.board], own].concat();
        let mut groups = Groups::over(threads, WORKGROUP);
        if matches!(
            self,
            Self::Kick { .. } | Self::Bearing | Self::Search { .. } | Self::Stash
        ) {
            groups.cost += COST_PER_NEIGHBOUR * u64::from(setup.list_room);
        }
        Dispatch::new(gpu, self, &bound, groups)
    }
}

/// Decides in which steps the rebuild kernels are recorded. The host cannot know when the lists
/// will go stale, and recording a rebuild in every step would waste dispatches. Once the lists are
/// stale, steps do nothing until the next recorded rebuild. So the schedule changes the time taken,
/// and never the result.
#[derive(Clone, Copy)]
pub struct RebuildSchedule {
    /// The steps that lists have lately lasted.
    lifetime: u32,
}

impl RebuildSchedule {
    pub const START: Self = Self { lifetime: 16 };

    pub fn learn(&mut self, steps: u32, rebuilds: u32) {
        let lifetime = steps.checked_div(rebuilds);
        self.lifetime = lifetime.unwrap_or(self.lifetime + steps).clamp(1, 4096);
    }

    /// Records `steps` steps, and a few more for those that are expected to wait for a rebuild.
    pub fn record(
        self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        setup: &Setup,
        needs: Needs,
        steps: u32,
        is_stale: bool,
    ) {
        let prepare = |stage: &Kernel| stage.dispatch(recorder.gpu, buffers, setup);
        let [first_half, rebuild, second_half] =
            Kernel::full_step(needs).map(|stages| Vec::from_iter(stages.iter().map(prepare)));
        // At this interval, unneeded rebuilds and waiting steps waste equally many dispatches.
        let balanced = (rebuild.len() as u32 * self.lifetime).isqrt();
        let interval = balanced.min(self.lifetime.div_ceil(2));
        for attempt in 0..steps + steps * (interval - 1) / self.lifetime {
            first_half.iter().for_each(|stage| recorder.dispatch(stage));
            if attempt % interval == 0 && (attempt > 0 || is_stale) {
                rebuild.iter().for_each(|stage| recorder.dispatch(stage));
            }
            second_half
                .iter()
                .for_each(|stage| recorder.dispatch(stage));
        }
    }
}
