//! Inlets, outlets and ids.

use cellide::{Backend, Boundary, Domain, Inlet, Outlet, Simulation};

use crate::common::*;

fn rain(backend: Backend, rate: f64) -> Simulation {
    let drop = |radius| cellide::Particle::new([0.0; 3], radius).with_velocity([0.0, 0.0, -4.0]);
    let sides = [Boundary::Periodic, Boundary::Periodic, Boundary::Open];
    let inlet = Inlet::new(
        [0.0, 0.0, 2.0],
        [4.0, 4.0, 3.0],
        rate,
        [drop(0.5), drop(0.3)],
    );
    let builder = springy(backend, [grain([1.0, 1.0, -5.0]).frozen()])
        .domain(Domain::new([0.0; 3], [4.0; 3], sides).unwrap())
        .inlet(inlet.with_limit(60))
        .outlet(Outlet::beyond([0.0; 3], DOWN));
    builder.build().unwrap()
}

#[test]
fn grains_come_at_their_rate_keep_their_ids_and_are_all_counted() {
    for backend in backends() {
        let mut simulation = rain(backend, 20.0);
        let mut radii = std::collections::HashMap::new();
        for _ in 0..20 {
            simulation.advance_steps(125).unwrap();
            let state = simulation.state().unwrap();
            let totals = simulation.totals();
            let due = (20.0 * simulation.time()).min(60.0);
            // Three come in each batch.
            assert_near(totals.inserted as f64, due - 2.0, 2.01);
            assert_eq!(
                state.ids().len() as u64,
                1 + totals.inserted - totals.removed
            );
            assert!(state.ids().is_sorted_by(|a, b| a < b));
            assert_eq!(state.max_overlap().unwrap(), 0.0);
            for (id, body) in state.ids().zip(state.particles()) {
                let identity = (body.radius, body.position[0] as f32);
                assert_eq!(*radii.entry(id).or_insert(identity), identity);
            }
        }
        assert_eq!(radii.len(), 61);
        assert_eq!(simulation.totals().removed_mass, 60.0);
        assert_eq!(simulation.state().unwrap().ids().collect::<Vec<_>>(), [0]);
    }
}

#[test]
fn a_crowded_inlet_keeps_a_backlog_and_batches_change_no_bit() {
    for backend in backends() {
        let mut single = rain(backend, 1e9);
        let mut batched = rain(backend, 1e9);
        (0..260).for_each(|_| single.step().unwrap());
        batched.advance_steps(260).unwrap();
        let state = batched.state().unwrap();
        let totals = batched.totals();
        assert!(totals.backlog > 0);
        assert_eq!(totals.inserted + totals.backlog, 60);
        assert_eq!(state.max_overlap().unwrap(), 0.0);
        assert_eq!(single.state().unwrap().hash(), state.hash());
        assert_eq!((single.totals(), single.time()), (totals, batched.time()));
    }
}
