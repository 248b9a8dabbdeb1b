//! Files with bytes changed, dropped and repeated are read or refused, and never panic.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::data::data;
use crate::sandbox::{Sandbox, dump, npy};
use crate::trajectories::{sample, write};

#[test]
fn damaged_files_never_panic() {
    let table = "Title\n# note\nframe;id;type;x;y;d\n0;1;\"a;b\";0,5;1;2\n1;2;é;1,5D0;1;2 # end\n";
    let tilted = "xy xz yz pp pp ff\n0 9 1\n0 8 0\n0 8 0";
    let originals = [
        ("a.csv", table.as_bytes().to_vec()),
        (
            "a.txt",
            b"##PERIODIC:: 4 4 4\n1 1 1 0.5 -1\n2 1 1 0.5 -1\n".to_vec(),
        ),
        (
            "a.dump",
            dump(tilted, "id xs y zs ix", &["1 0.5 1 0.5 0", "2 0.5 2 0.5 1"])
                .repeat(2)
                .into(),
        ),
("a.data", data("Atoms # sphere\n\n2 1 1 1 1 2 3\n1 2 1 1 4 5 6\n\nVelocities\n\n1 0 0 1\n2 0 1 0\n").into()),
        ("a.npy", npy("<f4", false, "(2, 1, 4)", [1; 32])),
    ];
    let sandbox = Sandbox::new();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let written = ["b.xyz", "b.dump", "b.gsd", "b.csv.gz"].map(|name| {
        write(&sandbox, name, &[sample(0), sample(1)]).unwrap();
        (name, std::fs::read(sandbox.path(name)).unwrap())
    });
    for (name, original) in originals.into_iter().chain(written) {
        let mut refused = 0;
        for _ in 0..500 {
            let mut bytes = original.clone();
            let at = rng.random_range(0..bytes.len() - 4);
            match rng.random_range(0..4) {
                0 => bytes[at] = rng.random(),
                1 => bytes[at] = *b"\"\n\r,;#-09 ".choose(&mut rng).unwrap(),
                2 => drop(bytes.drain(at..at + 4)),
                _ => drop(bytes.splice(at..at, original[at..at + 2].repeat(9))),
            }
            sandbox.write(name, bytes);
            if let Err(error) = sandbox.frames(name) {
                assert!(error.to_string().contains(name), "{error}");
                refused += 1;
            }
        }
        assert!((100..500).contains(&refused), "{name}: {refused} refused");
    }
}
