use cellide::Backend;
use cellide::render::{Colouring, Source, View};

use crate::common::*;

#[test]
fn the_solvers_own_buffers_give_the_picture_of_a_copy() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let scene = "bodies = [{ type = 3, radius = 0.5, velocity = [0.3, 0, 0], positions = [[2, 2, 0.49], [2.99, 2, 0.49], [2.5, 2, 1.34]] },\
        { type = 12, radius = 0.7, positions = [[5, 3, 2], [5, 4.39, 2], [1, 5, 3]] }]";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("six.toml");
    std::fs::write(
        &path,
        format!("preset = 'bed'\ndomain = {{ min = [0, 0, 0], max = [7, 7, 5] }}\n{scene}"),
    )
    .unwrap();
    let start = || {
        Source::new(&path)
            .backend(Backend::Gpu)
            .job()
            .unwrap()
            .unwrap()
    };
    let (mut copied, mut adopted) = (start(), start());
    for job in [&mut copied, &mut adopted] {
        job.advance(1).unwrap();
    }
    renderer.adopt(adopted.simulation_mut()).unwrap();
    for job in [&mut copied, &mut adopted] {
        job.advance(2).unwrap();
    }
    let states = [&copied, &adopted].map(|job| job.simulation().state().unwrap());
    assert_eq!(states[0].particles(), states[1].particles());

    let (mut view, mut earlier) = (View::fit(&copied).unwrap(), Vec::new());
    for (colouring, limit, cut) in [
        (Colouring::Type, None, None),
        (Colouring::Speed, Some(0.5), None),
        (Colouring::Contacts, Some(3.0), None),
        (Colouring::Contacts, None, Some((0, 0.6))),
    ] {
        view.set_legend(false)
            .set_colouring(colouring)
            .set_cut(cut)
            .unwrap();
        if let Some(limit) = limit {
            view.set_colour_limit(limit).unwrap();
        }
        let [expected, found] =
            [&copied, &adopted].map(|job| renderer.render(job, &view, SIZE).unwrap());
        assert!(differing(&expected, &found) <= 2, "{colouring:?}");
        assert!(earlier.iter().all(|old| differing(old, &found) > 100));
        earlier.push(found);
    }
}
