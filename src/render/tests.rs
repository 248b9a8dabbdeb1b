//! What only a window would otherwise show.

use glam::DVec3;

use super::canvas::COLOUR;
use super::renderer::Renderer;
use super::resources::texture;
use super::viewer::Viewer;
use crate::Backend;
use crate::job::source::Source;
use crate::search::gpu::tests::{DEFAULT_LIMITS, open};

#[test]
fn the_figures_are_those_of_the_run_which_drawing_leaves_alone() {
    if open(DEFAULT_LIMITS).is_none() {
        return;
    }
    let row = "bodies = [{ radius = 0.5, positions = [[2, 2, 1], [2.98, 2, 1], [3.96, 2, 1], [5, 2, 1]] }]";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("row.toml");
    std::fs::write(
        &path,
        format!("preset = 'bed'\ndomain = {{ min = [0, 0, 0], max = [7, 7, 5] }}\n{row}"),
    )
    .unwrap();
    for (backend, shown) in [(Backend::Cpu, "cpu"), (Backend::Gpu, "gpu, drawn in place")] {
        let source = Source::new(&path).backend(backend);
        let mut viewer = Viewer::new(source.clone(), Renderer::new().unwrap()).unwrap();
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let target = texture(&viewer.renderer.gpu, [64, 48], COLOUR, usage);
        let steps = |viewer: &Viewer| viewer.subject().simulation().unwrap().totals().steps;
        let draw = |viewer: &mut Viewer| {
            let view = pollster::block_on(viewer.prepare([64, 48])).unwrap();
            viewer.draw(&view, &target).unwrap();
        };
        viewer.press('.');
        draw(&mut viewer);
        let state = viewer.subject().simulation().unwrap().state().unwrap();
        let gaps = state
            .particles()
            .windows(2)
            .map(|two| DVec3::from(two[0].position).distance(two[1].position.into()));
        assert_eq!(gaps.filter(|&gap| gap < 1.0).count(), 2);
        for line in [
            "bodies    4",
            "pairs     2",
            "step      1",
            &format!("back end  {shown}"),
            "ms per step",
        ] {
            assert!(
                viewer.status().lines().any(|each| each == line),
                "{line}: {}",
                viewer.status()
            );
        }

        viewer.press(' ');
        for _ in 0..10_000 {
            if steps(&viewer) < 5 {
                draw(&mut viewer);
            }
        }
        assert!(steps(&viewer) >= 5);
        let mut plain = source.job().unwrap().unwrap();
        plain
            .simulation_mut()
            .advance_steps(steps(&viewer))
            .unwrap();
        let [watched, unwatched] = [viewer.subject().simulation().unwrap(), plain.simulation()]
            .map(|own| own.state().unwrap());
        assert_eq!(watched.particles(), unwatched.particles());
    }
}
