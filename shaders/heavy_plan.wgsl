// Sizes the heavy stage: a workgroup per listed body, or several each when the bodies are few or
// what they search is large.

const BUSY_WORKGROUPS = 2048u;
const MOST_SLOTS_PER_SLICE = 1u << 19u;
const LEAST_SLOTS_PER_SLICE = 1u << 12u;

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<storage, read_write> tally: Tally;
@group(0) @binding(3) var<storage, read_write> dispatch: array<u32, 3>;

@compute @workgroup_size(1)
fn main() {
    let listed = atomicLoad(&tally.heavy[job.direction]);
    let rows = listed / 65535u + 1u;
    let slices = clamp(
        BUSY_WORKGROUPS / max(listed, 1u),
        plan.count / MOST_SLOTS_PER_SLICE + 1u,
        plan.count / LEAST_SLOTS_PER_SLICE + 1u,
    );
    dispatch = array((listed + rows - 1u) / rows, rows, slices);
}
