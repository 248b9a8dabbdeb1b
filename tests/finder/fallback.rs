//! Scenes on which the CPU grid hands some of the bodies to a tree.

use cellide::{Backend, Filter, Method, PairFinder};

use crate::case::{Case, sphere};
use crate::generator::case_between;
use crate::unfriendly;

fn used_the_tree(finder: &PairFinder) -> bool {
    (finder.report().stages.iter()).any(|stage| stage.name == "tree")
}

#[test]
fn unfriendly_scenes_match_brute_force() {
    let finder = &mut PairFinder::new(Backend::Cpu).unwrap();
    for (name, scene) in unfriendly::ALL {
        scene(3000).check_as(finder, false, name);
    }
}

#[test]
fn scenes_that_would_be_quadratic_go_to_the_tree() {
    let finder = &mut PairFinder::new(Backend::Cpu).unwrap();
    let quadratic = [
        "crossed wires",
        "crowds at a corner",
        "many shapes",
        "filtered crowds",
    ];
    for (name, scene) in unfriendly::ALL {
        if quadratic.contains(&name) {
            let case = scene(50_000);
            let expected = case.pairs(finder.set_method(Method::Tree), false).unwrap();
            case.check_against(&expected, finder.set_method(Method::Grid), false, name);
            assert!(used_the_tree(finder), "{name}");
        }
    }
}

#[test]
fn the_usual_scenes_stay_on_the_grid() {
    let finder = &mut PairFinder::new(Backend::Cpu).unwrap();
    for scene in cellide::scene::Scene::ALL {
        for count in [300, 3000, 100_000] {
            scene.generate(count, 0).unwrap().search(finder).unwrap();
            assert!(!used_the_tree(finder), "{scene} of {count}");
        }
    }
}

/// Cells that hold everything make the grid give up on any scene.
#[test]
fn the_tree_matches_brute_force_with_every_option() {
    let finder = &mut PairFinder::new(Backend::Cpu).unwrap();
    let mut with_tree = 0;
    for seed in 0..100 {
        let mut case = case_between(seed, 2000, 2500);
        case.cell_size = Some([1e150; 3]);
        case.check_as(finder, seed % 2 == 0, &format!("seed {seed}"));
        with_tree += usize::from(used_the_tree(finder));
    }
    assert!(with_tree > 30, "{with_tree}");
}

#[test]
fn pairs_that_the_grid_found_first_count_once_against_the_limit() {
    let chain = (0..4000).map(|index| sphere([f64::from(index), 0.0, 0.0], 0.5));
    let crowd = (0..4000).map(|_| sphere([5000.0, 0.0, 0.0], 0.5));
    let mut case = Case::of(chain.chain(crowd));
    let filter = |index| Filter::new(1, u32::from(index < 4000));
    case.first.filters = Some((0..8000).map(filter).collect());
    let finder = &mut PairFinder::new(Backend::Cpu).unwrap();
    assert_eq!(case.check(finder.set_max_pairs(3999)), 3999);
    assert!(used_the_tree(finder));
}
