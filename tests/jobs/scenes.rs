//! What scene files describe, against presets, the builder and closed forms.

use cellide::io::{Job, SceneFile};
use cellide::scene::{Gas, Preset};
use cellide::{Backend, Interaction, Material, Outlet, Particle, Simulation, Solver, Wall};

use crate::{Sandbox, run, silo};

fn finished(text: &str) -> Job {
    let mut job = SceneFile::parse(text, "a.toml")
        .unwrap()
        .start(Backend::Cpu)
        .unwrap();
    while !job.is_finished() {
        job.advance(77).unwrap();
    }
    job
}

#[test]
fn a_generated_scene_runs_as_its_preset_does_in_the_library_and_from_options() {
    let sandbox = Sandbox::new();
    for (&preset, dim) in Preset::ALL
        .iter()
        .flat_map(|preset| [(preset, 2), (preset, 3)])
        .filter(|&case| case != (&Preset::Boxes, 2))
    {
        let options = format!(
            "{} --bodies 40 --seed 5 --dim {dim} --sizes uniform:1.2",
            preset.name()
        );
        sandbox.json(&format!("generate {options} --output a.toml"));
        let summary = run(&sandbox, "a.toml");
        assert_eq!(summary, run(&sandbox, &options));

        let gas = Gas::new(40)
            .seed(5)
            .dim(dim)
            .sizes("uniform:1.2".parse().unwrap());
        let (bodies, domain) = preset.generate(gas).unwrap();
        let builder = match preset.inlet(&bodies, domain) {
            Some(inlet) => Simulation::builder([]).inlet(inlet.with_seed(5)),
            None => Simulation::builder(bodies.clone()).forms(preset.forms(&bodies)),
        };
        let mut simulation = preset
            .configure(builder, domain)
            .backend(Backend::Cpu)
            .build()
            .unwrap();
        simulation.advance_steps(100).unwrap();
        assert_eq!(
            summary["state_hash"],
            format!("{:016x}", simulation.state().unwrap().hash()),
            "{options}"
        );
    }
}

#[test]
fn the_examples_in_a_generated_scene_can_be_used() {
    for options in ["mix --dim 2", "hopper", "bed --dim 2", "heap"] {
        let sandbox = Sandbox::new();
        sandbox.json(&format!("generate {options} --bodies 40 --output a.toml"));
        let text = sandbox
            .text("a.toml")
            .replace("\n# ", "\n## ")
            .replace("\n#", "\n");
        sandbox.write("a.toml", text);
        assert_eq!(run(&sandbox, "a.toml")["scene_stage"], "second");
        assert_eq!(sandbox.frames("path.xyz").unwrap().len(), 3);
    }
}

#[test]
fn the_silo_fills_settles_and_drains() {
    let sandbox = Sandbox::with("a.toml", silo());
    let summary = run(&sandbox, "a.toml");
    let count = |key: &str| summary[key].as_u64().unwrap();
    assert_eq!(
        (count("inserted"), count("removed") + count("bodies")),
        (20, 20)
    );
    assert!(count("removed") > 3, "{summary}");
    assert!(summary["time"].as_f64().unwrap() < 60.0, "it never rested");
    let frames = sandbox.frames("silo.xyz").unwrap();
    let drain_begins = summary["time"].as_f64().unwrap() - 6.0;
    let settled = frames
        .iter()
        .rfind(|frame| frame.time.unwrap() <= drain_begins)
        .unwrap();
    assert_eq!(settled.len(), 20);
    assert_eq!(settled.types.as_ref().unwrap().names(), ["sand"]);
}

#[test]
fn stages_change_gravity_at_exactly_their_times() {
    let job = finished(
        "gravity = 2
        solver.dt = 0.3
        run.warmup = 1
        bodies = { positions = [[0, 100]], radius = 0.5 }
        stage = [{ time = 1 }, { time = 0.5, gravity = 0 }, { steps = 0 }, { time = 2, gravity = [0, 2] }]",
    );
    let body = job.simulation().state().unwrap().particles()[0];
    // It falls by 4, coasts by 2, and brakes over 4.
    assert!(
        (body.position[1] - 90.0).abs() < 1e-12 && body.velocity[1].abs() < 1e-12,
        "{body:?}"
    );
    assert_eq!(job.simulation().time(), 3.5);
}

#[test]
fn moving_walls_materials_and_outlets_are_the_builders() {
    let job = finished(
        r#"gravity = 1
        solver = { name = "soft", dt = 0.001 }
        run.steps = 1100
        bodies = [
            { positions = [[0, 0, 0.5], [0.9, 0, 1.1]], radius = 0.5, type = 1, spin = [0, 1, 0] },
            { positions = [[-1, 0, 0.4]], radius = 0.4, type = 2, mass = 3, velocity = [1, 0, 0] },
            { positions = [[-1.55, -1.9, 2]], radius = 0.4, type = 2, velocity = [0, -0.4, 0] },
        ]
        material = [{ modulus = 1e4 }, { type = 2, modulus = 3e4, friction = 0.2 }]
        interaction = { between = [1, 2], rolling_friction = 0.1, twisting_friction = 0.2 }
        wall = [
            { shape = "plane", point = [0, 0, 0], normal = [0, 0, 1], amplitude = [0, 0, 0.01], frequency = 2 },
            { shape = "cylinder", point = [-1.55, 0, 0], axis = [0, 0, 1], radius = 3, pivot = [0, 0, 0], spin = [0, 0, 0.1] },
            { shape = "pillar", point = [0, 1.1, 0], axis = [0, 0, 1], radius = 0.5, velocity = [0, -0.5, 0] },
        ]
        outlet = { point = [0, -2.1, 0], normal = [0, -1, 0] }"#,
    );
    let zero = [0.0; 3];
    let up = [0.0, 0.0, 1.0];
    let first = |at| {
        Particle::new(at, 0.5)
            .with_kind(1)
            .with_spin([0.0, 1.0, 0.0])
    };
    let second = |at, velocity| Particle::new(at, 0.4).with_kind(2).with_velocity(velocity);
    let mut simulation = Simulation::builder([
        first([0.0, 0.0, 0.5]),
        first([0.9, 0.0, 1.1]),
        second([-1.0, 0.0, 0.4], [1.0, 0.0, 0.0]).with_mass(3.0),
        second([-1.55, -1.9, 2.0], [0.0, -0.4, 0.0]),
    ])
    .solver(Solver::Soft)
    .backend(Backend::Cpu)
    .dt(0.001)
    .gravity([0.0, 0.0, -1.0])
    .material(Material::new(1e4))
    .material_of(2, Material::new(3e4).with_friction(0.2))
    .interaction_between(
        1,
        2,
        Interaction::new()
            .with_rolling_friction(0.1)
            .with_twisting_friction(0.2),
    )
    .wall(Wall::plane(zero, up).with_vibration([0.0, 0.0, 0.01], 2.0))
    .wall(Wall::cylinder([-1.55, 0.0, 0.0], up, 3.0).with_rotation(zero, [0.0, 0.0, 0.1]))
    .wall(Wall::pillar([0.0, 1.1, 0.0], up, 0.5).with_velocity([0.0, -0.5, 0.0]))
    .outlet(Outlet::beyond([0.0, -2.1, 0.0], [0.0, -1.0, 0.0]))
    .build()
    .unwrap();
    simulation.advance_steps(1100).unwrap();
    assert_eq!(job.simulation().totals().removed, 1);
    assert_eq!(
        job.simulation().state().unwrap().hash(),
        simulation.state().unwrap().hash()
    );
}

#[test]
fn paths_start_from_the_scenes_folder_however_it_was_saved_and_options_override_it() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("job")).unwrap();
    sandbox.write("job/in.csv", "id,type,x,y,z\n7,salt,0,0,9\n");
    let text = "\u{feff}gravity = 5\r\n[[bodies]]\r\nfile = 'in.csv'\r\nradius = 1\r\n[output]\r\nfile = 'end.csv'\r\n";
    sandbox.write("job/A.TOML", text);
    run(&sandbox, "job/A.TOML --gravity 2 --dt 0.5 --time 2");
    let end = sandbox.frames("job/end.csv").unwrap().remove(0);
    assert_eq!(end.geometry.spheres().unwrap()[0].centre, [0.0, 0.0, 5.0]);
    assert_eq!(end.ids.unwrap(), [7]);
    assert_eq!(end.types.unwrap().names(), ["salt"]);
}
