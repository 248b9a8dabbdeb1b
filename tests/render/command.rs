use std::path::Path;
use std::process::{Command, Output};

use cellide::render::{Picture, Source, View};

use crate::common::*;

fn render(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cellide"));
    command
        .current_dir(folder)
        .arg("render")
        .args(arguments.split(' '));
    command
}

fn drawn(folder: &Path, arguments: &str) -> Picture {
    let output = render(folder, &format!("{arguments} -o out.png"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let bytes = std::io::Cursor::new(std::fs::read(folder.join("out.png")).unwrap());
    let mut reader = png::Decoder::new(bytes).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    Picture::new([info.width, info.height], pixels.as_chunks().0.to_vec()).unwrap()
}

#[track_caller]
fn assert_refused(output: Output, phrase: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains(phrase),
        "{output:?}"
    );
}

#[test]
fn a_file_a_preset_and_its_checkpoint_are_drawn() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("one.csv"), "x,y,z\n1,2,3\n").unwrap();
    let picture = drawn(folder.path(), "one.csv --radius 2 --no-legend");
    let ball = Patch::of(&picture, is_blue);
    assert_eq!(picture.size(), [1280, 720]);
    assert_near(ball.middle(0), 640.0, 1.0);
    assert_near(ball.middle(1), 360.0, 1.0);

    let mut job = Source::new("pile")
        .set("bodies.count = 20")
        .job()
        .unwrap()
        .unwrap();
    job.advance(5).unwrap();
    job.checkpoint()
        .unwrap()
        .save(folder.path().join("saved"))
        .unwrap();
    let expected = renderer
        .render(&job, &View::fit(&job).unwrap(), SIZE)
        .unwrap();
    assert_eq!(
        drawn(folder.path(), "pile --bodies 20 --steps 5 --size 240x160"),
        expected
    );
    assert_eq!(drawn(folder.path(), "saved --size 240x160"), expected);
}

#[test]
fn what_cannot_be_drawn_is_refused_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("one.csv"), "x,y,z,r\n1,2,3,1\n").unwrap();
    for (arguments, phrase) in [
        ("one.csv -o out.jpg", "must end in .png"),
        ("hoper -o out.png", "the presets are gas"),
        ("one.csv --bodies 3 -o out.png", "only to a preset"),
        ("one.csv --steps 3 -o out.png", "does not run"),
        ("pile --bodies 9 --radius 3 -o out.png", "no particle file"),
        ("one.csv -o out.png", "drawing needs a graphics adapter"),
    ] {
        let mut command = render(folder.path(), arguments);
        assert_refused(
            command
                .env("WGPU_ADAPTER_NAME", "none such")
                .output()
                .unwrap(),
            phrase,
        );
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
