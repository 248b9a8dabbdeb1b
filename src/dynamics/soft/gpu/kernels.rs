//! The soft solver's shaders, and the order in which they run.

use super::board::moving_walls;
use super::buffers::Buffers;
use super::encode::shape_of;
use super::law;
use super::layout::{MESH, Setup};
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::layout::WORKGROUP;
use crate::device::pipelines::Shader;
use crate::device::recorder::{Dispatch, Groups, Recorder};
use crate::dynamics::soft::law::TermSet;
use crate::dynamics::soft::stepper::World;

/// What a stage that walks the lists spends on each entry, in pair tests.
const COST_PER_NEIGHBOUR: u64 = 4;

/// A bit for each shape of wall.
const ALL_SHAPES: u32 = (2 << MESH) - 1;

/// What a scene needs of the kernels. It pays for nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Needs {
    terms: TermSet,
    is_hertz: bool,
    /// As in [`ALL_SHAPES`].
    shapes: u32,
    has_servos: bool,
    has_moving_walls: bool,
}

impl Needs {
    #[cfg(test)]
    pub const ALL: Self = Self {
        terms: TermSet::ALL,
        is_hertz: true,
        shapes: ALL_SHAPES,
        has_servos: true,
        has_moving_walls: true,
    };

    pub fn of(world: &World) -> Self {
        let shapes = world.walls.iter().map(|wall| shape_of(&wall.surface));
        Self {
            terms: world.terms(),
            is_hertz: world.laws.iter().any(|law| law.is_hertz),
            shapes: shapes.fold(0, |bits, shape| bits | 1 << shape),
            has_servos: world.walls.servos().next().is_some(),
            has_moving_walls: moving_walls(world).next().is_some(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Drift,
    DriftBack,
    Approach,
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
    Kick(Needs),
    Servo,
    Select,
    Compact,
    Pack,
    Unpack,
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
        // Only `kick` takes so much of a step that a variant for each scene repays its compilation.
        let (shapes, has_servos) = match self {
            Self::Kick(needs) => (needs.shapes, needs.has_servos),
            Self::Search { has_meshes: false } => (ALL_SHAPES ^ 1 << MESH, true),
            _ => (ALL_SHAPES, true),
        };
        let mut header = format!("const SHAPES = {shapes}u;\nconst HAS_SERVOS = {has_servos};\n");
        let source = match self {
            Self::Drift | Self::DriftBack => wgsl!(; "drift"),
            Self::Approach => wgsl!("space", "field", "walls"; "approach"),
            Self::Stash => wgsl!("../../common/scan"; "stash"),
            Self::Bin => wgsl!("space"; "bin"),
            Self::ClaimBuckets | Self::ClaimLists => wgsl!("../../common/scan"; "claim"),
            Self::Order => wgsl!("space"; "order"),
            Self::Settle => wgsl!(; "settle"),
            Self::Search { .. } => wgsl!("space", "field", "walls", "mesh"; "search"),
            Self::Rank => wgsl!(; "rank"),
            Self::Restore => wgsl!(; "restore"),
            Self::Finish => wgsl!(; "finish"),
            Self::Bearing => wgsl!("space", "field", "walls", "mesh"; "bearing"),
            Self::Kick(needs) => {
                header += &format!("const IS_HERTZ = {};\n", needs.is_hertz);
                header += &law::source(needs.terms);
                wgsl!("space", "field", "walls", "mesh", "geometry"; "kick")
            }
            Self::Servo => wgsl!(; "servo"),
            Self::Select => wgsl!("space"; "select"),
            Self::Compact => wgsl!(; "compact"),
            Self::Pack | Self::Unpack => wgsl!(; "halo"),
        };
        header + source
    }

    fn constants(&self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Drift => vec![("IS_BACK", 0.0)],
            Self::DriftBack => vec![("IS_BACK", 1.0)],
            Self::ClaimBuckets => vec![("LISTS", 0.0)],
            Self::ClaimLists => vec![("LISTS", 1.0)],
            Self::Pack => vec![("IS_UNPACKING", 0.0)],
            Self::Unpack => vec![("IS_UNPACKING", 1.0)],
            _ => Vec::new(),
        }
    }
}

impl Kernel {
    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        let others = [
            Self::Drift,
            Self::DriftBack,
            Self::Select,
            Self::Compact,
            Self::Pack,
            Self::Unpack,
        ];
        [&Self::full_step(Needs::ALL).concat()[..], &others].concat()
    }

    /// The kernels of a step: the check of the walls, the rebuild that may follow, and the step itself.
    fn full_step(needs: Needs) -> [Vec<Self>; 3] {
        let has_meshes = needs.shapes & 1 << MESH != 0;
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
        let step = [
            has_meshes.then_some(Self::Bearing),
            Some(Self::Kick(needs)),
            needs.has_servos.then_some(Self::Servo),
        ];
        [
            Vec::from_iter(needs.has_moving_walls.then_some(Self::Approach)),
            rebuild,
            step.into_iter().flatten().collect(),
        ]
    }

    /// Binds it for the steps of this [parity](Setup::parity). `Select` and those after it are part of no step.
    pub fn dispatch(self, gpu: &Gpu, buffers: &Buffers, setup: &Setup, parity: usize) -> Dispatch {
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
        let [now, next] = [[midstep, bodies], [bodies, midstep]][parity];
        let own: &[&Buffer] = match self {
            Self::Drift | Self::DriftBack => &[bodies, midstep, slot_data],
            Self::Approach => &[now, slot_data, partners],
            Self::Stash => &[now, slot_data, partners, histories, id_data, stash, buckets],
            Self::Bin => &[now, buckets],
            Self::ClaimBuckets => &[buckets],
            Self::Order => &[now, next, buckets],
            Self::Settle => &[next, now, slot_data, id_data],
            Self::Search { .. } => &[now, buckets, slot_data, histories],
            Self::ClaimLists => &[slot_data],
            Self::Rank => &[slot_data, histories, partners],
            Self::Restore => &[now, id_data, stash, partners, histories],
            Self::Finish
            | Self::Servo
            | Self::Select
            | Self::Compact
            | Self::Pack
            | Self::Unpack => &[],
            Self::Bearing => &[now, slot_data, partners, histories],
            Self::Kick(_) => &[next, now, slot_data, partners, histories, laws, id_data],
        };
        let threads = match self {
            Self::ClaimBuckets => setup.buckets,
            Self::Rank | Self::Restore => setup.list_room,
            Self::Finish | Self::Servo => 1,
            _ => setup.count,
        };
        let bound = [&[&buffers.setups[parity], &buffers.board], own].concat();
        let mut groups = Groups::over(threads, WORKGROUP);
        if matches!(
            self,
            Self::Kick(_) | Self::Bearing | Self::Search { .. } | Self::Stash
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
    /// Returns the [parity](Setup::parity) after the last.
    pub fn record(
        self,
        recorder: &mut Recorder,
        buffers: &Buffers,
        setup: &Setup,
        needs: Needs,
        steps: u32,
        is_stale: bool,
    ) -> usize {
        let gpu = recorder.gpu;
        let by_parity = [0, 1].map(|parity| {
            let bind = |kernel: &Kernel| kernel.dispatch(gpu, buffers, setup, parity);
            Kernel::full_step(needs).map(|kernels| Vec::from_iter(kernels.iter().map(bind)))
        });
        // At this interval, unneeded rebuilds and waiting steps waste equally many dispatches.
        let balanced = (by_parity[0][1].len() as u32 * self.lifetime).isqrt();
        let interval = balanced.min(self.lifetime.div_ceil(2));
        let attempts = steps + steps * (interval - 1) / self.lifetime;
        recorder.dispatch(&Kernel::Drift.dispatch(gpu, buffers, setup, 0));
        for attempt in 0..attempts {
            let [check, rebuild, step] = &by_parity[attempt as usize % 2];
            let may_rebuild = attempt % interval == 0 && (attempt > 0 || is_stale);
            let rebuild = rebuild.iter().filter(|_| may_rebuild);
            for dispatch in check.iter().chain(rebuild).chain(step) {
                recorder.dispatch(dispatch);
            }
        }
        let parity = attempts as usize % 2;
        recorder.dispatch(&Kernel::DriftBack.dispatch(gpu, buffers, setup, parity));
        parity
    }
}
