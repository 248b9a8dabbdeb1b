// Rebuild, last stage: lets the step go on.

@compute @workgroup_size(1)
fn main() {
    if !is_rebuilding(0u, setup.zero) {
        return;
    }
    board.control.is_stashed = 0u;
    board.control.rebuilds++;
    board.control.mesh_travel = 0.0;
    atomicStore(&board.control.stale_at, NONE);
    atomicStore(&board.control.binned, 0u);
    atomicStore(&board.control.listed, 0u);
    atomicStore(&board.control.stashed, 0u);
}
