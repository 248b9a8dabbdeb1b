//! The interactive viewer, apart from its window: the keys, the mouse and the pace.

use std::path::PathBuf;
use std::sync::Arc;

use web_time::Instant;

use super::colour::Colouring;
use super::obstacle::{self, Displaced};
use super::overlay::{Overlay, brief};
use super::picture::Picture;
use super::playback::Playback;
use super::probe::Probe;
use super::readout::Readout;
use super::renderer::{Renderer, resident};
use super::subject::Subject;
use super::view::View;
use crate::device::wait::{IS_BROWSER, blocking};
use crate::{Error, Result};

const HELP: &str = "\
drag        orbit
right drag  pan
wheel, f    zoom, fit
space, .    pause, one step
r           reset
[ ]         slower, faster
g           gravity
c, u        colours, refit
x y z, < >  cut, move it
t           tracer
p, 1-5      probe, structure
b, 9 0      cells, probe's size
click       add an obstacle
s           save a PNG
i, h        figures, help
q           quit";

/// The starting pace is such that the fastest bodies cross the scene in this many seconds.
const CROSSING_SECONDS: f64 = 8.0;
const FILE_FRAMES_PER_SECOND: f64 = 15.0;
/// The seconds allowed for stepping between two pictures. If drawing takes longer than this,
/// stepping is allowed as long as drawing.
const STEP_BUDGET: f64 = 0.012;
/// With more bodies than this, pictures are not antialiased.
const MAX_ANTIALIASED_BODIES: usize = 200_000;
/// Notices are wrapped at this many characters.
const NOTICE_WIDTH: usize = 60;

/// A running [`Source`](super::Source) with its controls and figures. It knows no window system: give
/// it the keys and the mouse, and show it in an
/// [`interop::wgpu31::Screen`](crate::interop::wgpu31::Screen).
pub struct Viewer {
    playback: Box<dyn Playback>,
    pub(crate) renderer: Renderer,
    view: View,
    readout: Readout,
    probe: Probe,
    is_running: bool,
    shows_help: bool,
    shows_figures: bool,
    /// Whether the user has done something since the figures were last read.
    is_stale: bool,
    /// What the last key did, or why the run stopped.
    notice: String,
    size: [u32; 2],
    bodies: usize,
    /// The gravity to go back to, if the user has turned it off.
    suspended_gravity: Option<[f64; 3]>,
    /// The steps to take in a second, if the machine keeps up.
    pace: f64,
    /// The steps that are due by that pace, and not yet taken.
    steps_due: f64,
    /// The most steps that fit into the time between two pictures.
    max_steps: f64,
    last_stepped: Instant,
}

impl Viewer {
    /// The body of `Viewer::new`, which is in `job/playback.rs` with the opening of sources.
    pub(crate) fn playing(mut playback: Box<dyn Playback>, renderer: Renderer) -> Result<Self> {
        if let Some(simulation) = playback.simulation_mut() {
            renderer.adopt(simulation)?;
        }
        let view = View::fit(playback.subject())?;
        let pace = playback
            .subject()
            .simulation()
            .map_or(FILE_FRAMES_PER_SECOND, |simulation| {
                view.bounds.diagonal() / (view.top_speed * CROSSING_SECONDS * simulation.dt())
            });
        Ok(Self {
            playback,
            renderer,
            view,
            readout: Readout::new(),
            probe: Probe::new(),
            is_running: true,
            shows_help: true,
            shows_figures: true,
            is_stale: true,
            notice: String::new(),
            size: [1280, 720],
            bodies: 0,
            suspended_gravity: None,
            pace: pace.clamp(FILE_FRAMES_PER_SECOND, 1e9),
            steps_due: 0.0,
            max_steps: 1.0,
            last_stepped: Instant::now(),
        })
    }

    /// What is shown now.
    pub fn subject(&self) -> Subject<'_> {
        self.playback.subject()
    }

    /// The camera and the colours.
    pub fn view_mut(&mut self) -> &mut View {
        &mut self.view
    }

    /// Whether it needs to be drawn again even if nobody touches it.
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// The text in the top left corner: the figures, and what the last key did.
    pub fn status(&self) -> String {
        let mut lines = Vec::new();
        if self.shows_figures {
            let name = self
                .playback
                .name()
                .file_name()
                .unwrap_or_default()
                .display();
            let state = if self.is_running { "" } else { ", paused" };
            lines.push(format!("{name}{state}"));
            lines.extend(self.readout.lines(&*self.playback));
            lines.extend_from_slice(&self.probe.lines);
        }
        // Starting with a full line puts the notice on a new one.
        let mut width = NOTICE_WIDTH;
        for word in self.notice.split_whitespace() {
            width += word.len() + 1;
            match lines.last_mut().filter(|_| width <= NOTICE_WIDTH) {
                Some(line) => *line += &format!(" {word}"),
                None => {
                    lines.push(word.to_owned());
                    width = word.len();
                }
            }
        }
        lines.join("\n")
    }

    /// Acts on a key, in either case. `docs/viewer.md` lists them. A failure is shown on screen.
    pub fn press(&mut self, key: char) {
        let notice = self.act(key.to_ascii_lowercase());
        self.notice = notice.unwrap_or_else(|error| error.to_string());
        self.is_stale = true;
    }

    /// Returns the notice to show.
    fn act(&mut self, key: char) -> Result<String> {
        let view = &mut self.view;
        let subject = self.playback.subject();
        match key {
            ' ' => {
                self.is_running ^= true;
                self.last_stepped = Instant::now();
            }
            '.' => {
                self.is_running = false;
                return blocking(self.take_steps(1));
            }
            'r' => self.restart()?,
            'g' => self.toggle_gravity()?,
            '[' | ']' => {
                self.pace = (self.pace * if key == '[' { 0.5 } else { 2.0 }).clamp(0.25, 1e9);
                return Ok(format!("at most {} steps a second", brief(self.pace)));
            }
            'c' => {
                view.colouring = match view.colouring {
                    Colouring::Speed => Colouring::Type,
                    Colouring::Type => Colouring::Contacts,
                    Colouring::Contacts
                        if subject
                            .simulation()
                            .is_some_and(|own| own.solver() == crate::Solver::Soft) =>
                    {
                        Colouring::Forces
                    }
                    Colouring::Contacts | Colouring::Forces => Colouring::Speed,
                }
            }
            'u' => {
                let fitted = View::fit(subject)?;
                view.top_speed = fitted.top_speed;
                view.kinds = fitted.kinds;
            }
            'f' => {
                view.bounds = View::fit(subject)?.bounds;
                view.camera.frame(&view.bounds);
            }
            'x' | 'y' | 'z' => {
                let axis = usize::from(key as u8 - b'x');
                let is_on = view.cut.is_some_and(|(old, _)| old == axis);
                view.set_cut((!is_on).then_some((axis, 0.5)))?;
            }
            '<' | '>' => {
                let change = if key == '<' { -0.025 } else { 0.025 };
                let Some((_, share)) = &mut view.cut else {
                    return Ok("there is no cut; press x, y or z".to_owned());
                };
                *share = (*share + change).clamp(0.0, 1.0);
            }
            't' => _ = view.set_tracer(view.tracer.is_none().then_some(0))?,
            'p' => self.probe.is_on ^= true,
            '1'..='5' => {
                self.probe.is_on = true;
                self.probe.choice = usize::from(key as u8 - b'1');
            }
            'b' => self.probe.shows_cells ^= true,
            '9' | '0' => {
                let share = self.probe.share * if key == '9' { 0.8 } else { 1.25 };
                self.probe.share = share.clamp(1e-6, 0.25);
                let radius = brief(self.probe.share * view.bounds.diagonal());
                return Ok(format!(
                    "the probe and new obstacles have a radius of {radius}"
                ));
            }
            '+' | '=' => self.scroll(2.0),
            '-' => self.scroll(-2.0),
            's' => return self.screenshot(),
            'h' | '?' => self.shows_help ^= true,
            'i' => self.shows_figures ^= true,
            _ => {}
        }
        Ok(String::new())
    }

    fn restart(&mut self) -> Result<()> {
        let mut reopened = self.playback.reopen()?;
        if let Some(simulation) = reopened.simulation_mut() {
            self.renderer.adopt(simulation)?;
        }
        self.playback = reopened;
        self.readout = Readout::new();
        self.suspended_gravity = None;
        self.max_steps = 1.0;
        Ok(())
    }

    /// A scene that never had gravity gets a unit pull along its last axis.
    fn toggle_gravity(&mut self) -> Result<()> {
        let Some(simulation) = self.playback.simulation_mut() else {
            return Err(Error::setting("gravity", obstacle::NO_SIMULATION));
        };
        if simulation.gravity() != [0.0; 3] {
            self.suspended_gravity = Some(simulation.gravity());
            return simulation.set_gravity([0.0; 3]);
        }
        let mut down = [0.0; 3];
        down[simulation.domain().dim() - 1] = -1.0;
        simulation.set_gravity(self.suspended_gravity.unwrap_or(down))
    }

    /// Puts the mouse so many pixels from the window's left and top, or with `None` outside it.
    /// Returns whether that changes the picture.
    pub fn hover(&mut self, pointer: Option<[f64; 2]>) -> bool {
        self.probe.pointer = pointer.filter(|at| at.iter().all(|along| along.abs() < 1e9));
        self.probe.is_on
    }

    /// Adds an obstacle of the probe's size under the [mouse](Self::hover), and moves the bodies in
    /// its way to free places, or takes them out if there are none. A failure is shown on screen.
    pub fn click(&mut self) {
        let Some((centre, radius)) = self.probe.sphere(&self.view, self.size) else {
            return;
        };
        let diagonal = self.view.bounds.diagonal();
        self.notice = match obstacle::add(&mut *self.playback, centre, radius, diagonal) {
            Ok(Displaced {
                moved: 0,
                removed: 0,
            }) => "added an obstacle".to_owned(),
            Ok(Displaced { moved, removed: 0 }) => {
                format!("added an obstacle, and moved {moved} out of its way")
            }
            Ok(Displaced { moved, removed }) => {
                format!(
                    "added an obstacle, moved {moved}, and took out {removed} that found no room"
                )
            }
            Err(error) => error.to_string(),
        };
        self.is_stale = true;
    }

    /// Turns the scene with a drag of so many pixels to the right and down. In 2D it pans.
    pub fn orbit(&mut self, drag: [f64; 2]) {
        match self.view.camera.is_flat {
            true => self.pan(drag),
            false => self.view.camera.orbit(drag, self.size),
        }
    }

    /// Moves the scene by so many pixels to the right and down.
    pub fn pan(&mut self, drag: [f64; 2]) {
        self.view.camera.pan(drag, self.size);
    }

    /// Zooms in by so many notches of the wheel.
    pub fn scroll(&mut self, notches: f64) {
        if notches.is_finite() {
            let zoom = &mut self.view.camera.zoom;
            *zoom = (*zoom * 1.12_f64.powf(notches)).clamp(1e-3, 1e9);
        }
    }

    /// The scene as it is shown, without the help and the figures.
    ///
    /// # Errors
    /// As for [`Renderer::render`].
    pub fn picture(&mut self, size: [u32; 2]) -> Result<Picture> {
        let view = self.marked_view();
        self.renderer.render(self.playback.subject(), &view, size)
    }

    /// The view, with the probe's marks. If the probe fails, it is turned off and the notice says why.
    fn marked_view(&mut self) -> View {
        let mut view = self.view.clone();
        match self.probe.look(self.playback.subject(), &view, self.size) {
            Ok(marks) => view.marks = marks,
            Err(error) => {
                self.notice = error.to_string();
                self.probe.is_on = false;
            }
        }
        view
    }

    fn screenshot(&mut self) -> Result<String> {
        let mut names = (1..).map(|number: u64| PathBuf::from(format!("cellide-{number:04}.png")));
        let path = names.find(|name| !name.exists()).unwrap_or_default();
        let size = self.size.map(|side| side.min(super::renderer::MAX_SIDE));
        self.picture(size)?.save(&path)?;
        Ok(format!("saved {}", path.display()))
    }

    /// Returns the notice to show. The viewer pauses at the end of a file, or after a failure.
    async fn take_steps(&mut self, count: u64) -> Result<String> {
        let has_more = self.playback.advance(count).await;
        self.is_running &= matches!(has_more, Ok(true));
        let notice = if has_more? {
            ""
        } else {
            "that was the last frame"
        };
        Ok(notice.to_owned())
    }

    /// Takes the steps that are due, or as many as leave the window responsive.
    async fn keep_pace(&mut self) {
        let drawing = self.last_stepped.elapsed().as_secs_f64();
        let start = Instant::now();
        self.steps_due = (self.steps_due + self.pace * drawing).min(self.max_steps);
        let count = self.steps_due.floor();
        if count > 0.0 {
            let notice = self.take_steps(count as u64).await;
            if !self.is_running {
                self.notice = notice.unwrap_or_else(|error| error.to_string());
                self.is_stale = true;
            }
            let spent = start.elapsed().as_secs_f64();
            let fitting = count * drawing.clamp(STEP_BUDGET, 0.25) / spent;
            // The limit at most doubles. Its fraction lets `steps_due` carry part of a step over.
            self.max_steps = fitting.clamp(1.0, 2.0 * self.max_steps) + 0.999;
            self.steps_due += self.pace * spent - count;
        }
        self.last_stepped = Instant::now();
    }

    /// Steps if it runs, and loads a picture of this size. Returns the view to draw it with.
    ///
    /// All waiting is done here and none in [`draw`](Self::draw), since a browser takes its canvas's
    /// texture back at the first wait.
    pub(crate) async fn prepare(&mut self, size: [u32; 2]) -> Result<View> {
        let gpu = Arc::clone(&self.renderer.gpu);
        if IS_BROWSER {
            // A window's surface holds back a program that draws faster than the GPU. A canvas does not.
            gpu.guarded_async(gpu.wait(None)).await?;
        }
        if self.is_running {
            self.keep_pace().await;
        }
        self.size = size;
        // In a browser, the host can read only grains that were fetched. While paused, any key may.
        let is_on_device = self.is_running
            && !self.probe.is_on
            && self.view.colouring != Colouring::Forces
            && resident(&gpu, self.playback.subject(), &self.view).is_some();
        if IS_BROWSER
            && !is_on_device
            && let Some(simulation) = self.playback.simulation_mut()
        {
            simulation.fetch().await?;
        }
        let is_due = self.readout.tick() && self.is_running;
        let takes_reading = std::mem::take(&mut self.is_stale) || is_due;
        let view = self.marked_view();
        let counts_pairs = takes_reading && self.shows_figures;
        let load = (self.renderer).load(self.playback.subject(), &view, size, counts_pairs);
        let drawn = gpu.guarded_async(load).await?;
        if takes_reading {
            self.readout.read(&*self.playback, drawn, self.is_running);
            self.bodies = drawn.bodies;
        }
        Ok(view)
    }

    /// Submits the picture that was prepared, with its text.
    pub(crate) fn draw(&mut self, view: &View, target: &wgpu::Texture) -> Result<()> {
        let gpu = Arc::clone(&self.renderer.gpu);
        let is_antialiased = self.bodies <= MAX_ANTIALIASED_BODIES
            && self.size[0].max(self.size[1]) <= 2048
            && !gpu.is_software;
        let help = if self.shows_help { HELP } else { "" };
        let overlay = Overlay::of(view).with_text(&self.status(), help);
        gpu.guarded(|| {
            (self.renderer).draw(view, overlay, target, 1 + u32::from(is_antialiased));
            Ok(())
        })
    }
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Viewer");
        fields
            .field("source", &self.playback.name())
            .finish_non_exhaustive()
    }
}
