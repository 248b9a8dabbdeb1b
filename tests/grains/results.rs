//! Forces, stress and the other results, and changes between steps.

use std::f64::consts::PI;

use cellide::scene::Gas;
use cellide::{Backend, Boundary, Domain, Material, Partner, Simulation};

use crate::common::*;

#[test]
fn a_squeezed_lattice_has_its_stress_packing_and_coordination() {
    let spacing = 0.99;
    let site = |n: u32| grain([n % 4, n / 4 % 4, n / 16].map(|at| spacing * f64::from(at)));
    let domain = Domain::new([0.0; 3], [4.0 * spacing; 3], [Boundary::Periodic; 3]).unwrap();
    let builder = springy(Backend::Cpu, (0..64).map(site).collect::<Vec<_>>());
    let forces = builder.domain(domain).build().unwrap().forces().unwrap();
    assert_eq!(forces.contacts().len(), 3 * 64);
    for bulk in [
        forces.bulk(),
        forces.bulk_within([-0.5 * spacing; 3], [1.5 * spacing; 3]),
    ] {
        assert_eq!(bulk.coordination, 6.0);
        assert_near(bulk.packing, PI / 6.0 / spacing.powi(3), 1e-12);
        assert_near(bulk.pressure, 100.0 / (spacing * spacing), 1e-8);
        assert_near(bulk.stress[2][2], bulk.pressure, 1e-8);
        assert_near(bulk.stress[0][1], 0.0, 1e-8);
    }
}

fn small_bed(backend: Backend) -> Simulation {
    let gas = Gas::new(60).packing(0.45).periodic([true, true, false]);
    let (start, domain) = gas.generate().unwrap();
    let builder = springy(backend, start)
        .domain(domain)
        .gravity([0.0, 0.0, -4.0]);
    let rolling = cellide::Interaction::new().with_rolling_friction(0.2);
    builder.interaction(rolling).build().unwrap()
}

#[test]
fn a_settled_bed_has_its_weight_on_the_floor_and_each_grain_in_balance() {
    for backend in backends() {
        let mut simulation = small_bed(backend);
        simulation.advance(6.0).unwrap();
        let forces = simulation.forces().unwrap();
        assert_near(forces.walls()[0].force[2], -4.0 * 60.0, 0.5);
        let mut lifts = [0.0; 60];
        for contact in forces.contacts() {
            lifts[contact.body as usize] += contact.force[2];
            if let Partner::Body(other) = contact.partner {
                lifts[other as usize] -= contact.force[2];
            }
        }
        lifts
            .into_iter()
            .for_each(|lift| assert_near(lift, 4.0, 0.2));
    }
}

#[test]
fn reading_and_setting_the_same_state_changes_no_bit() {
    for backend in backends() {
        let mut straight = small_bed(backend);
        let mut disturbed = small_bed(backend);
        straight.advance_steps(600).unwrap();
        for _ in 0..3 {
            disturbed.advance_steps(200).unwrap();
            disturbed.forces().unwrap();
            disturbed.set_particles(grains(&disturbed)).unwrap();
            disturbed.set_gravity(disturbed.gravity()).unwrap();
        }
        let a = straight.state().unwrap();
        let b = disturbed.state().unwrap();
        assert_eq!((a.hash(), a.images()), (b.hash(), b.images()));
    }
}

#[test]
fn a_checkpoint_keeps_twisting_friction_and_its_history() {
    let top = resting().with_spin([0.0, 0.0, 0.01]);
    let material = Material::new(1e6).with_twisting_friction(0.2);
    for backend in backends() {
        let builder = springy(backend, [top]).gravity(DOWN).wall(floor());
        // The ball has not slipped, so its spring is wound when the checkpoint is taken.
        let mut straight = after(builder.material(material), 0.01);
        let mut resumed = straight.checkpoint().unwrap().resume(backend).unwrap();
        straight.advance_steps(5).unwrap();
        resumed.advance_steps(5).unwrap();
        assert!(grains(&straight)[0].spin[2] < 0.005);
        assert_eq!(grains(&resumed), grains(&straight));
    }
}

#[test]
fn a_gas_with_no_material_keeps_its_energy_and_momentum() {
    let (start, domain) = Gas::new(200).generate().unwrap();
    let simulation = after(soft(Backend::Cpu, start).domain(domain), 1.0);
    let state = simulation.state().unwrap();
    let contacts = simulation.forces().unwrap();
    let stored = contacts.contacts().map(|contact| {
        let load: f64 = (0..3).map(|n| contact.force[n] * contact.normal[n]).sum();
        0.4 * load * contact.overlap
    });
    assert_near(state.kinetic_energy() + stored.sum::<f64>(), 300.0, 0.3);
    assert_near(state.momentum()[0], 0.0, 1e-4);
    assert_near(state.rotational_energy(), 0.0, 1e-9);
    assert!(state.max_overlap().unwrap() < 0.1);
}
