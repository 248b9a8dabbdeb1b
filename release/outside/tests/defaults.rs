//! Files and pictures, which the default features bring.

use std::path::Path;

use cellide::render::{Renderer, Source, View};
use cellide::{Backend, Checkpoint};

#[test]
fn a_preset_is_saved_resumed_and_drawn() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (saved, picture) = (folder.join("mix.ckpt"), folder.join("mix.png"));
    let mut job = Source::new("mix").job()?.ok_or("a preset is a job")?;
    job.simulation_mut().checkpoint()?.save(&saved)?;
    let mut resumed = Checkpoint::open(&saved)?.resume(Backend::Cpu)?;
    resumed.step()?;
    job.simulation_mut().step()?;
    assert_eq!(resumed.state()?.hash(), job.simulation().state()?.hash());

    let view = View::fit(&job)?;
    Renderer::new()?
        .render(&job, &view, [320, 180])?
        .save(&picture)?;
    assert!(std::fs::read(picture)?.starts_with(b"\x89PNG"));
    Ok(())
}
