//! Long histories of edits to a `BroadPhase`, against brute force on the scene as it then stands.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cellide::index::{Cast, CastAction, Handle};
use cellide::{Aabb, Backend, Boundary, BroadPhase, Domain, Filter, Shape, Sphere};
use rand::RngExt;

use crate::case::{Case, Rng, finder, rng};
use crate::generator::{case_at_the_limits, case_between, pick};

type Pairs = BTreeSet<[u64; 2]>;

struct Body {
    handle: Handle,
    id: u64,
    shape: Shape<f64>,
    filter: Filter,
    is_static: bool,
}

/// A broad phase, and what it should hold.
struct History {
    phase: BroadPhase<f64>,
    domain: Domain,
    bodies: Vec<Body>,
    /// The shapes that new and teleported bodies take.
    pool: Vec<Shape<f64>>,
    touching: Pairs,
    removed: Vec<u64>,
    rng: Rng,
}

impl History {
    fn new(case: Case, seed: u64) -> Self {
        let mut history = Self {
            phase: BroadPhase::new(case.domain).unwrap(),
            domain: case.domain,
            bodies: Vec::new(),
            pool: case.first.shapes,
            touching: Pairs::new(),
            removed: Vec::new(),
            rng: rng(seed),
        };
        for index in 0..history.pool.len() {
            history.insert(history.pool[index], u64::MAX - index as u64);
        }
        history
    }

    /// A body that is outside the walls or past a limit is refused, and left out.
    fn insert(&mut self, shape: Shape<f64>, id: u64) {
        if let Ok(handle) = self.phase.insert(shape, Filter::ALL, id) {
            self.bodies.push(Body {
                handle,
                id,
                shape,
                filter: Filter::ALL,
                is_static: false,
            });
        }
    }

    fn edit(&mut self) {
        let rng = &mut self.rng;
        let (fresh, id) = (pick(rng, &self.pool), rng.random());
        if self.bodies.is_empty() {
            return self.insert(fresh, id);
        }
        let at = rng.random_range(0..self.bodies.len());
        let body = &mut self.bodies[at];
        match rng.random_range(0..24) {
            0 => self.insert(fresh, id),
            roll @ (1 | 2) => {
                let gone = self.bodies.swap_remove(at);
                assert_eq!(self.phase.remove(gone.handle).unwrap(), gone.shape);
                self.removed.push(gone.id);
                if roll == 1 {
                    self.insert(gone.shape, gone.id);
                }
            }
            3 => {
                body.filter = Filter::new(rng.random_range(0..8), rng.random_range(1..8));
                self.phase.set_filter(body.handle, body.filter).unwrap();
            }
            4 => {
                body.is_static ^= true;
                self.phase.set_static(body.handle, body.is_static).unwrap();
            }
            roll => {
                let share = pick(rng, &[0.0, 0.01, 0.01, 0.125, 0.5]);
                let step = [(); 3].map(|()| share * f64::from(rng.random_range(-1..2)));
                let shape = if roll < 8 {
                    fresh
                } else {
                    nudged(body.shape, step)
                };
                if self.phase.move_to(body.handle, shape).is_ok() {
                    body.shape = shape;
                }
            }
        }
    }

    /// Updates, checks all that the phase says, and returns the number of events.
    fn check(&mut self, label: &str) -> usize {
        assert_eq!(
            self.phase.touching().collect::<Pairs>(),
            self.touching,
            "{label}"
        );
        self.phase.update().unwrap();
        let mut case = Case::of(self.bodies.iter().map(|body| body.shape)).within(self.domain);
        case.first.filters = Some(self.bodies.iter().map(|body| body.filter).collect());
        let found = case.brute_force(false).unwrap().into_iter();
        let now: Pairs = found
            .map(|pair| [pair.i, pair.j].map(|index| &self.bodies[index as usize]))
            .filter(|[a, b]| !(a.is_static && b.is_static))
            .map(|[a, b]| [a.id.min(b.id), a.id.max(b.id)])
            .collect();
        let mut lasting = &now & &self.touching;
        lasting.retain(|pair| !pair.iter().any(|id| self.removed.contains(id)));
        let phase = &self.phase;
        assert!(phase.began().iter().eq(now.difference(&lasting)), "{label}");
        assert!(
            phase.ended().iter().eq(self.touching.difference(&lasting)),
            "{label}"
        );
        assert_eq!(phase.touching().count(), now.len(), "{label}");
        assert_eq!(phase.len(), self.bodies.len());
        if let Some(body) = self.bodies.first() {
            let partners = phase.partners(body.handle).unwrap();
            let own: Pairs = partners
                .map(|id| [id.min(body.id), id.max(body.id)])
                .collect();
            assert!(
                own.iter()
                    .eq(now.iter().filter(|pair| pair.contains(&body.id)))
            );
        }
        self.touching = now;
        self.removed.clear();
        phase.began().len() + phase.ended().len()
    }

    /// Between updates, a query must find each body where it is now.
    fn check_query(&self) {
        let Some(body) = self.bodies.last() else {
            return;
        };
        let mut case = Case::of([body.shape]).within(self.domain);
        case.second = Some(Case::of(self.bodies.iter().map(|body| body.shape)).first);
        let touching = case.brute_force(false).unwrap().into_iter();
        let touching = touching.map(|pair| &self.bodies[pair.j as usize]);
        let seen = touching.filter(|other| other.filter.groups & 1 != 0);
        let mut expected: Vec<_> = seen.map(|other| other.id).collect();
        let mut found = Vec::new();
        let filter = Filter::new(u32::MAX, 1);
        self.phase
            .query(body.shape, filter, |id| found.push(id))
            .unwrap();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }

    /// Returns the number of events, and of batch searches.
    fn run(&mut self, frames: usize, label: &str) -> [usize; 2] {
        let mut counts = [0; 2];
        for frame in 0..frames {
            counts[0] += self.check(&format!("{label}, frame {frame}"));
            counts[1] += usize::from(self.phase.report().is_some());
            let size = self.pool.len();
            for _ in 0..pick(&mut self.rng, &[0, 1, 3, 3, 10, size / 3, 3 * size]) {
                self.edit();
            }
            self.check_query();
        }
        counts
    }
}

/// The shape, moved by shares of its own size.
fn nudged(shape: Shape<f64>, shares: [f64; 3]) -> Shape<f64> {
    let moved =
        |point: [f64; 3], size: f64| [0, 1, 2].map(|axis| point[axis] + shares[axis] * size);
    match shape {
        Shape::Sphere(Sphere { centre, radius }) => {
            Sphere::new(moved(centre, radius), radius).into()
        }
        Shape::Aabb(Aabb { min, max }) => {
            let size = max[0] - min[0];
            Aabb::new(moved(min, size), moved(max, size)).into()
        }
    }
}

#[test]
fn events_match_brute_force() {
    let [mut events, mut batches] = [0; 2];
    for seed in 0..60 {
        let (case, frames) = match seed % 3 {
            0 => (case_between(seed, 200, 300), 15),
            1 => (case_between(seed, 2, 60), 300),
            _ => (case_at_the_limits(seed), 30),
        };
        let counts = History::new(case, seed).run(frames, &format!("seed {seed}"));
        events += counts[0];
        batches += counts[1];
    }
    assert!(events > 100_000 && batches > 30, "{events} and {batches}");
}

#[test]
fn the_gpu_gives_the_same_pairs_in_the_same_order() {
    if finder(Backend::Gpu).is_none() {
        return;
    }
    let orders = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let rng = &mut rng(5);
        let ball = |_| Sphere::new([(); 3].map(|()| rng.random_range(0.0..9.0)), 0.5).into();
        let mut history = History::new(Case::of((0..500).map(ball)), 5);
        history.phase.set_backend(backend).unwrap();
        history.check("the first frame");
        assert_eq!(history.phase.report().unwrap().backend, backend);
        assert!(history.run(20, "later")[1] > 0);
        history.phase.touching().collect::<Vec<_>>()
    });
    assert_eq!(orders[0], orders[1]);
}

fn cube(x: f32) -> Aabb {
    Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0])
}

#[test]
fn queries_filter_and_give_ids() {
    let mut phase = BroadPhase::new(Domain::OPEN).unwrap();
    for (x, groups, id) in [(0.0, 1, 10), (2.0, 2, 20), (4.0, 1, 30), (6.0, 1, 40)] {
        phase.insert(cube(x), Filter::new(groups, 1), id).unwrap();
    }
    let (eye, solid) = ([0.5; 3], Filter::new(1, 1));
    let ray = Cast::ray(eye, [2.0, 0.0, 0.0], 9.0);
    let first = phase.cast(ray, solid, |hit| match hit.id {
        10 => CastAction::Skip,
        _ => CastAction::Clip(hit.distance + 0.25),
    });
    let first = first.unwrap().unwrap();
    assert_eq!((first.id, first.distance), (30, 3.75));
    assert_eq!(phase.handle(30), Some(first.handle));
    let all = phase
        .cast_all(ray, solid, |hit| Some(hit.distance))
        .unwrap();
    assert!(all.iter().map(|hit| hit.id).eq([10, 30, 40]));
    let near = phase
        .nearest_within(eye, 9, 4.0, solid, |hit| hit.id != 10)
        .unwrap();
    assert!(
        near.iter()
            .map(|hit| (hit.id, hit.distance))
            .eq([(30, 3.5)])
    );
    let reach = Sphere::new(eye, 4.0);
    assert_eq!(
        phase.query_any(reach, solid, |id| id > 10).unwrap(),
        Some(30)
    );
    assert_eq!(
        phase.query_any(reach, Filter::new(2, 3), |_| true).unwrap(),
        None
    );
}

#[test]
fn bad_input_and_panics_change_nothing() {
    fn is_shareable(_: &(impl Send + Sync)) {}
    let domain = Domain::new([-9.0; 3], [9.0; 3], [Boundary::Periodic; 3]).unwrap();
    let mut phase = BroadPhase::new(domain).unwrap();
    is_shareable(&phase);
    let [gone, kept] = [1, 2].map(|id| phase.insert(cube(0.0), Filter::ALL, id).unwrap());
    phase.remove(gone).unwrap();
    phase.insert(cube(1.0), Filter::ALL, 3).unwrap();
    phase.update().unwrap();
    let errors = [
        (phase.remove(gone).err(), "stale"),
        (phase.move_to(gone, cube(5.0)).err(), "stale"),
        (phase.set_filter(gone, Filter::new(0, 0)).err(), "stale"),
        (phase.set_static(Handle::from_bits(99), true).err(), "stale"),
        (
            phase.insert(cube(0.0), Filter::ALL, 2).err(),
            "2 is given to two bodies",
        ),
        (
            phase.insert(cube(f32::NAN), Filter::ALL, 4).err(),
            "its id is 4",
        ),
        (
            phase.move_to(kept, cube(f32::INFINITY)).err(),
            "must be finite",
        ),
    ];
    for (error, phrase) in errors {
        assert!(error.unwrap().to_string().contains(phrase), "{phrase}");
    }
    let query = || phase.query(cube(0.0), Filter::ALL, |_| panic!("on purpose"));
    assert!(catch_unwind(AssertUnwindSafe(query)).is_err());
    phase.update().unwrap();
    assert!(phase.began().is_empty() && phase.ended().is_empty());
    assert!(phase.touching().eq([[2, 3]]) && phase.handle(4).is_none());
    let mut found = 0;
    phase.query(cube(0.0), Filter::ALL, |_| found += 1).unwrap();
    assert_eq!(found, 2);
}

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every call goes on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn steady_frames_allocate_nothing() {
    let periodic = Domain::new([0.0; 3], [25.0; 3], [Boundary::Periodic; 3]).unwrap();
    for domain in [Domain::OPEN, periodic] {
        let rng = &mut rng(2);
        let mut anywhere = || [(); 3].map(|()| rng.random_range(0.0..25.0_f32));
        let mut phase = BroadPhase::new(domain).unwrap();
        let mut bodies: Vec<_> = (0..3000)
            .map(|id| {
                let ball = Sphere::new(anywhere(), 0.7);
                (phase.insert(ball, Filter::ALL, id).unwrap(), ball)
            })
            .collect();
        let (mut before, mut events) = (0, 0);
        for frame in 0..2000 {
            if frame == 2 {
                before = ALLOCATIONS.get();
            }
            for index in (0..60).map(|turn| (frame / 20 + 50 * turn) % 3000) {
                let (handle, ball) = &mut bodies[index];
                ball.centre[index % 3] += if index % 2 == 0 { 0.1 } else { -0.1 };
                phase.move_to(*handle, *ball).unwrap();
            }
            for index in (0..5).map(|turn| (5 * frame + turn) % 3000) {
                let (handle, ball) = &mut bodies[index];
                phase.remove(*handle).unwrap();
                ball.centre = anywhere();
                let id = (3000 * (frame + 1) + index) as u64;
                *handle = phase.insert(*ball, Filter::ALL, id).unwrap();
            }
            phase.update().unwrap();
            events += phase.ended().len();
            let ray = Cast::ray(anywhere(), [1.0, 2.0, 3.0], 30.0);
            (phase.cast(ray, Filter::ALL, |hit| CastAction::Clip(hit.distance))).unwrap();
        }
        assert!(before > 0 && events > 10_000);
        assert_eq!(ALLOCATIONS.get() - before, 0, "{domain:?}");
    }
}
