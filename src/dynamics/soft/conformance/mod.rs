//! Holds any stepper to the reference, and to the contract of [`Stepper`].

pub(crate) mod trials;

use std::collections::BTreeMap;

use glam::DVec3;

use self::trials::{Trial, ball, hooke};
use super::reference::Reference;
use crate::dynamics::soft::flow::Region;
use crate::dynamics::soft::history::{ContactKey, History};
use crate::dynamics::soft::law::TERMS;
use crate::dynamics::soft::stepper::{Cause, Grain, Halt, Progress, Snapshot, Stepper};
use crate::geometry::Lattice;
use crate::stopwatch::Stopwatch;
use crate::{Domain, Wall};

fn advance(stepper: &mut impl Stepper, mid_times: &[f64], dt: f64) -> Progress {
    stepper.run(mid_times, dt, &mut Stopwatch::start()).unwrap()
}

/// The state after all the trial's steps, taken in one call.
pub(crate) fn finish(stepper: &mut impl Stepper, trial: &Trial) -> Snapshot {
    stepper.load(&trial.world, trial.start.clone()).unwrap();
    let progress = advance(stepper, &trial.mid_times(), trial.dt);
    let steps = trial.steps;
    let halt = None;
    assert_eq!(progress, Progress { steps, halt }, "{}", trial.name);
    stepper.read(true).unwrap()
}

/// Each error must be under `tolerance` times the largest change of that quantity in the trial.
pub(crate) fn follows_the_reference<S: Stepper>(make: impl Fn() -> S, tolerance: f64) {
    // One stepper takes them all, so that a load must leave nothing behind.
    let mut stepper = make();
    for trial in trials::all() {
        let name = trial.name;
        let start = &trial.start.grains;
        let expected = finish(&mut Reference::default(), &trial);
        let found = finish(&mut stepper, &trial);
        let fixed = |grain: &Grain| (grain.radius, grain.mass, grain.row, grain.is_frozen);
        assert!(found.grains.iter().map(fixed).eq(start.iter().map(fixed)));
        let unwrapped = |grain: &Grain| {
            let edge = |axis| DVec3::from(trial.world.domain.edge(axis));
            let shift = |axis: usize| edge(axis) * f64::from(grain.image[axis]);
            grain.position + (0..3).map(shift).sum::<DVec3>()
        };
        let check = |what: &str, of: &dyn Fn(&Grain) -> DVec3| {
            let apart = |(a, b)| of(a).distance(of(b));
            let change = expected.grains.iter().zip(start).map(apart);
            // Smooth grains keep their spin, but for the rounding of the reference.
            let allowed = tolerance * change.fold(1e-10, f64::max);
            for (index, error) in expected
                .grains
                .iter()
                .zip(&found.grains)
                .map(apart)
                .enumerate()
            {
                assert!(
                    error <= allowed,
                    "{name}: {what} {index} is {error:e} off, past {allowed:e}"
                );
            }
        };
        check("position", &|grain| grain.position);
        check("unwrapped position", &unwrapped);
        check("velocity", &|grain| grain.velocity);
        check("spin", &|grain| grain.spin);
        compare_histories(name, &expected, &found, tolerance);
    }
}

fn compare_histories(name: &str, expected: &Snapshot, found: &Snapshot, tolerance: f64) {
    assert!(
        found.contacts.is_sorted_by(|a, b| a.key < b.key),
        "{name}: contacts out of order"
    );
    let mut both: BTreeMap<ContactKey, [History; 2]> = BTreeMap::new();
    for (side, snapshot) in [expected, found].into_iter().enumerate() {
        for saved in &snapshot.contacts {
            both.entry(saved.key).or_default()[side] = saved.history;
        }
    }
    for term in TERMS {
        let of = |history: History| history.get(term.id);
        let longest = both.values().map(|pair| of(pair[0]).length());
        // A slipping spring follows the load, which is a difference and so less exact.
        let allowed = 10.0 * tolerance * longest.fold(0.0, f64::max);
        for (key, pair) in &both {
            let error = of(pair[0]).distance(of(pair[1]));
            assert!(
                error <= allowed,
                "{name}: contact {key:?} is {error:e} off, past {allowed:e}"
            );
        }
    }
}

/// Neither the split of steps between calls nor reading and loading changes a bit.
pub(crate) fn repeats_bit_for_bit<S: Stepper>(make: impl Fn() -> S) {
    let mut stepper = make();
    let mut other = make();
    for trial in trials::all() {
        let whole = finish(&mut stepper, &trial);
        let mid_times = trial.mid_times();
        assert!(stepper.read(false).unwrap().grains == whole.grains);
        for reloads in [false, true] {
            stepper.load(&trial.world, trial.start.clone()).unwrap();
            for part in [0..1, 1..1, 1..8, 8..9, 9..31, 31..trial.steps] {
                advance(&mut stepper, &mid_times[part], trial.dt);
                let snapshot = stepper.read(true).unwrap();
                if reloads {
                    other.load(&trial.world, snapshot.clone()).unwrap();
                    assert!(
                        other.read(true).unwrap() == snapshot,
                        "{}: a load",
                        trial.name
                    );
                    std::mem::swap(&mut stepper, &mut other);
                }
            }
            let is_same = stepper.read(true).unwrap() == whole;
            assert!(is_same, "{}: split steps, reloads {reloads}", trial.name);
        }
    }
}

/// Finding, removing and adding grains in place is the same as doing so in a snapshot.
pub(crate) fn exchanges_as_a_reload_does<S: Stepper>(make: impl Fn() -> S) {
    let mut stepper = make();
    let mut other = make();
    for mut trial in trials::all()
        .into_iter()
        .filter(|trial| trial.start.grains.len() > 3)
    {
        let mid_times = trial.mid_times();
        trial.steps = 20;
        let before = finish(&mut stepper, &trial);
        trial.world.walls.servo_states = stepper.servo_states().to_vec();
        let world = &trial.world;
        let point = before.grains[1].position;
        let lattice = Lattice::new(world.domain);
        for region in [
            Region::Beyond {
                point,
                normal: DVec3::new(0.6, 0.8, 0.0),
            },
            Region::Within {
                min: point - 1.5,
                max: point + 0.1,
            },
        ] {
            let found = stepper.near(world, &[region]).unwrap();
            let found: BTreeMap<_, _> = found
                .iter()
                .map(|(index, grain)| (*index, grain.position))
                .collect();
            for (grain, index) in before.grains.iter().zip(0..) {
                if region.may_reach(grain.position, 0.9 * grain.radius, &world.domain, &lattice) {
                    assert_eq!(found.get(&index), Some(&grain.position), "{}", trial.name);
                }
            }
        }
        // Every third grain leaves, and all of those but the first come back under new numbers.
        let leaving: Vec<u32> = (1..before.grains.len() as u32).step_by(3).collect();
        let added: Vec<Grain> = leaving[1..]
            .iter()
            .map(|&index| before.grains[index as usize])
            .collect();
        stepper.exchange(world, &leaving, added.clone()).unwrap();
        // The second time, the history is still where the first exchange left it.
        stepper.exchange(world, &[], Vec::new()).unwrap();
        other
            .load(world, before.exchanged(&leaving, added))
            .unwrap();
        for steps in [20..20, 20..30] {
            let [found, expected] = [&mut stepper, &mut other].map(|each| {
                advance(each, &mid_times[steps.clone()], trial.dt);
                each.read(true).unwrap()
            });
            assert!(found == expected, "{}", trial.name);
        }
    }
}

/// Looking across gaps changes no bit, as long as no term acts across them.
pub(crate) fn ignores_an_unused_reach<S: Stepper>(make: impl Fn() -> S) {
    let mut stepper = make();
    let mut trial = trials::crowd(5);
    let expected = finish(&mut stepper, &trial);
    trial.world.reach = 0.1;
    assert!(finish(&mut stepper, &trial).grains == expected.grains);
}

/// Each cause stops the run at the reference's step, and names the first grain at fault.
pub(crate) fn halts_where_it_should<S: Stepper>(make: impl Fn() -> S) {
    let flying = |position, velocity: [f64; 3]| Grain {
        velocity: velocity.into(),
        ..ball(position, 0.5)
    };
    let idle = flying([0.0, 9.0, 0.0], [0.0; 3]);
    let open =
        |name, walls: &[Wall], grains| Trial::new(name, hooke(), Domain::OPEN, walls, grains);
    let east = [70.0, 0.0, 0.0];
    let west = [-70.0, 0.0, 0.0];
    let pair = vec![idle, flying([3.0, 0.0, 0.0], west), flying([0.0; 3], east)];
    let anvil = Grain {
        is_frozen: true,
        ..ball([0.0; 3], 0.5)
    };
    let bullet = flying([3.0, 0.0, 0.0], [-110.0, 0.0, 0.0]);
    let wall = [Wall::plane([0.0; 3], [1.0, 0.0, 0.0])];
    let afar = flying([2.0, 0.0, 0.0], [0.0; 3]);
    let mut falling = open("falling", &[], vec![anvil, idle, afar]);
    falling.world.gravity = DVec3::Z * -1.1e4;
    let mut leaving = open("leaving", &[], vec![idle, flying([-30.0, 0.0, 0.0], west)]);
    leaving.world.range = 32.0;
    let broken = flying([0.0; 3], [f64::NAN, 0.0, 0.0]);
    let mut stepper = make();
    for (trial, grain, cause) in [
        (open("pair", &[], pair), 1, Cause::Crushed),
        (
            open("anvil", &[], vec![anvil, idle, bullet]),
            2,
            Cause::Crushed,
        ),
        (open("wall", &wall, vec![bullet]), 0, Cause::Crushed),
        (falling, 1, Cause::TooFast),
        (open("NaN", &[], vec![idle, broken]), 1, Cause::TooFast),
        (leaving, 1, Cause::OutOfRange),
    ] {
        let mut reference = Reference::default();
        let mid_times = trial.mid_times();
        reference.load(&trial.world, trial.start.clone()).unwrap();
        stepper.load(&trial.world, trial.start.clone()).unwrap();
        let expected = advance(&mut reference, &mid_times, trial.dt);
        assert_eq!(expected.halt, Some(Halt { grain, cause }), "{}", trial.name);
        assert_eq!(
            advance(&mut stepper, &mid_times, trial.dt),
            expected,
            "{}",
            trial.name
        );
        let [a, b] = [reference.read(false), stepper.read(false)].map(|read| read.unwrap().grains);
        for (a, b) in a.iter().zip(&b).filter(|(a, _)| a.position.is_finite()) {
            assert!(
                a.position.distance(b.position) < 1e-4,
                "{}: ran on",
                trial.name
            );
        }
    }
}

#[test]
fn the_reference_keeps_the_contract_and_each_trial_has_contacts() {
    repeats_bit_for_bit(Reference::default);
    halts_where_it_should(Reference::default);
    for trial in trials::all().iter().filter(|trial| trial.name != "empty") {
        let mut stepper = Reference::default();
        let mut partners = Vec::new();
        stepper.load(&trial.world, trial.start.clone()).unwrap();
        for middle in trial.mid_times() {
            advance(&mut stepper, &[middle], trial.dt);
            partners.extend(
                stepper
                    .read(true)
                    .unwrap()
                    .contacts
                    .iter()
                    .map(|saved| saved.key.partner),
            );
        }
        let last = *partners.iter().max().expect(trial.name) as usize;
        let meets_walls = last >= trial.start.grains.len();
        assert_eq!(meets_walls, !trial.world.walls.is_empty(), "{}", trial.name);
    }
}
