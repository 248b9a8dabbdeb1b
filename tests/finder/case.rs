//! A scene, and the check that a back end agrees with brute force on it.

use std::sync::Mutex;

use cellide::{Aabb, Backend, Bodies, Domain, Filter, Method, Pair, PairFinder, Shape, Sphere};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub type Rng = Xoshiro256PlusPlus;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

#[allow(clippy::duplicate_mod)]
#[path = "../common/adapter.rs"]
mod adapter;

/// `None` if there is no adapter, unless `CELLIDE_REQUIRE_GPU` makes that a failure.
pub fn finder(backend: Backend) -> Option<PairFinder> {
    adapter::or_skip(PairFinder::new(backend))
}

/// Lends `test` a finder with the default settings. Tests hand them on, since a new one on the GPU
/// takes seconds to compile its shaders.
pub fn with_finder(backend: Backend, test: impl FnOnce(&mut PairFinder)) {
    static IDLE: [Mutex<Vec<PairFinder>>; 2] = [const { Mutex::new(Vec::new()) }; 2];
    let idle = || IDLE[usize::from(backend == Backend::Gpu)].lock().unwrap();
    let used = idle().pop();
    if let Some(mut finder) = used.or_else(|| finder(backend)) {
        test(&mut finder);
        finder
            .set_domain(Domain::OPEN)
            .set_margin(0.0)
            .set_cell_size(None)
            .set_method(Method::Grid)
            .set_max_pairs(cellide::DEFAULT_MAX_PAIRS);
        idle().push(finder);
    }
}

/// Makes a `cpu` and a `gpu` test of each function that takes a finder.
macro_rules! on_both_back_ends {
    ($($test:ident),* $(,)?) => {
        crate::case::on_both_back_ends!(cpu Cpu: $($test)*);
        crate::case::on_both_back_ends!(gpu Gpu: $($test)*);
    };
    ($module:ident $backend:ident: $($test:ident)*) => {
        mod $module {$(
            #[test]
            fn $test() {
                crate::case::with_finder(cellide::Backend::$backend, super::$test);
            }
        )*}
    };
}
pub(crate) use on_both_back_ends;

/// Makes those tests, and one for each method that builds a structure.
macro_rules! with_every_method {
    ($($test:ident),* $(,)?) => {
        crate::case::on_both_back_ends!(cpu Cpu: $($test)*);
        crate::case::on_both_back_ends!(gpu Gpu: $($test)*);
        with_every_method!(sweep Sweep: $($test)*);
        with_every_method!(tree Tree: $($test)*);
        with_every_method!(orthtree Orthtree: $($test)*);
    };
    ($module:ident $method:ident: $($test:ident)*) => {
        mod $module {$(
            #[test]
            fn $test() {
                crate::case::with_finder(cellide::Backend::Cpu, |finder| {
                    super::$test(finder.set_method(cellide::Method::$method));
                });
            }
        )*}
    };
}
pub(crate) use with_every_method;

pub fn sphere(centre: [f64; 3], radius: f64) -> Shape<f64> {
    Sphere::new(centre, radius).into()
}

pub fn cuboid(centre: [f64; 3], half: [f64; 3]) -> Shape<f64> {
    let corner = |side: f64| [0, 1, 2].map(|axis| centre[axis] + side * half[axis]);
    Aabb::new(corner(-1.0), corner(1.0)).into()
}

#[derive(Clone, Debug, Default)]
pub struct Set {
    pub shapes: Vec<Shape<f64>>,
    pub filters: Option<Vec<Filter>>,
}

impl Set {
    /// Passes on the set as the narrowest slice type that holds it.
    pub fn with_bodies<R>(&self, single: bool, run: impl FnOnce(Bodies) -> R) -> R {
        macro_rules! as_type {
            ($float:ty) => {{
                let (mut spheres, mut boxes, mut mixed) = (vec![], vec![], vec![]);
                let cast = |v: [f64; 3]| v.map(|x| x as $float);
                for shape in &self.shapes {
                    match shape {
                        Shape::Sphere(s) => {
                            spheres.push(Sphere::new(cast(s.centre), s.radius as $float));
                            mixed.push(Shape::Sphere(spheres[spheres.len() - 1]));
                        }
                        Shape::Aabb(b) => {
                            boxes.push(Aabb::new(cast(b.min), cast(b.max)));
                            mixed.push(Shape::Aabb(boxes[boxes.len() - 1]));
                        }
                    }
                }
                let bodies = match (spheres.len(), boxes.len()) {
                    (_, 0) => Bodies::from(&spheres),
                    (0, _) => Bodies::from(&boxes),
                    _ => Bodies::from(&mixed),
                };
                run(self
                    .filters
                    .as_ref()
                    .map_or(bodies, |f| bodies.with_filters(f)))
            }};
        }
        if single { as_type!(f32) } else { as_type!(f64) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub first: Set,
    pub second: Option<Set>,
    pub domain: Domain,
    pub margin: f64,
    pub cell_size: Option<[f64; 3]>,
}

impl Case {
    pub fn of(shapes: impl IntoIterator<Item = Shape<f64>>) -> Self {
        let mut case = Self::default();
        case.first.shapes.extend(shapes);
        case
    }

    pub fn within(self, domain: Domain) -> Self {
        Self { domain, ..self }
    }

    pub fn pairs(&self, finder: &mut PairFinder, single: bool) -> cellide::Result<Vec<Pair>> {
        finder
            .set_domain(self.domain)
            .set_margin(self.margin)
            .set_cell_size(self.cell_size);
        self.first.with_bodies(single, |first| match &self.second {
            None => Ok(finder.find(first)?.sort().to_vec()),
            Some(second) => second.with_bodies(single, |second| {
                Ok(finder.find_between(first, second)?.sort().to_vec())
            }),
        })
    }

    pub fn brute_force(&self, single: bool) -> cellide::Result<Vec<Pair>> {
        let mut brute = PairFinder::new(Backend::Cpu)?;
        self.pairs(brute.set_method(Method::Brute), single)
    }

    /// Compares with brute force at one precision, and returns the number of pairs.
    #[track_caller]
    pub fn check_as(&self, finder: &mut PairFinder, single: bool, label: &str) -> usize {
        self.check_against(&self.brute_force(single).unwrap(), finder, single, label)
    }

    #[track_caller]
    pub fn check_against(
        &self,
        expected: &[Pair],
        finder: &mut PairFinder,
        single: bool,
        label: &str,
    ) -> usize {
        let found = self.pairs(finder, single).unwrap();
        let absent = |from: &[Pair], list: &[Pair]| -> Vec<Pair> {
            let absent = from.iter().filter(|pair| list.binary_search(pair).is_err());
            absent.take(3).copied().collect()
        };
        assert!(
            found == expected,
            "{label}, f32: {single}: {} pairs for {}; lost {:?}, added {:?}",
            found.len(),
            expected.len(),
            absent(expected, &found),
            absent(&found, expected),
        );
        // The CPU builds no grid for a small scene unless cells are asked for. Check that grid too.
        let report = finder.report();
        if self.cell_size.is_none() && report.backend == Backend::Cpu && report.stages.len() == 1 {
            let cell_size = Some([f64::MIN_POSITIVE; 3]);
            Self {
                cell_size,
                ..self.clone()
            }
            .check_against(expected, finder, single, label);
        }
        found.len()
    }

    /// Compares with brute force in f32 and f64, and returns the number of pairs in f64.
    #[track_caller]
    pub fn check(&self, finder: &mut PairFinder) -> usize {
        self.check_as(finder, true, "scene");
        let count = self.check_as(finder, false, "scene");
        assert!(count > 0, "a scene with no pairs shows nothing");
        count
    }
}
