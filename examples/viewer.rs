//! A window on a preset, a scene file, a checkpoint or a particle file. See `docs/viewer.md`.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use cellide::Backend;
use cellide::interop::wgpu31::Screen;
use cellide::render::Source;
use clap::Parser;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// In pixels: how far a hand may slip in a click.
const SLIP: f64 = 4.0;

/// Shows a simulation as it runs, or plays a particle file
#[derive(Parser)]
struct Args {
    /// A preset, a scene file, a checkpoint or a particle file
    #[arg(default_value = "mix")]
    name: PathBuf,
    /// The number of bodies
    #[arg(long, value_name = "N")]
    bodies: Option<String>,
    /// 2 or 3
    #[arg(long)]
    dim: Option<u8>,
    /// Override a scene's key, such as 'solver.name = "event"'
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Where the simulation runs
    #[arg(long, default_value = "auto", value_parser = ["auto", "gpu", "cpu"])]
    backend: String,
    /// The radius of every body in a particle file
    #[arg(long, value_name = "R")]
    radius: Option<f64>,
}

impl Args {
    fn source(self) -> Source {
        let source = Source::new(self.name).backend(match &*self.backend {
            "gpu" => Backend::Gpu,
            "cpu" => Backend::Cpu,
            _ => Backend::Auto,
        });
        let source = self.radius.into_iter().fold(source, Source::radius);
        let bodies = self.bodies.map(|count| format!("bodies.count = {count}"));
        let dim = self.dim.map(|dim| format!("dim = {dim}"));
        bodies
            .into_iter()
            .chain(dim)
            .chain(self.set)
            .fold(source, Source::set)
    }
}

struct App {
    source: Source,
    shown: Option<(Arc<Window>, Screen)>,
    cursor: [f64; 2],
    held: Option<MouseButton>,
    /// Where the left button went down, until the mouse moves far enough to make it a drag.
    click: Option<[f64; 2]>,
    is_shifted: bool,
    outcome: Result,
}

impl App {
    fn open(&self, events: &ActiveEventLoop) -> Result<(Arc<Window>, Screen)> {
        let wanted = Window::default_attributes().with_title("cellide");
        let window =
            Arc::new(events.create_window(wanted.with_inner_size(LogicalSize::new(1280, 720)))?);
        Ok((window.clone(), Screen::new(window, self.source.clone())?))
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.outcome = self.open(events).map(|shown| self.shown = Some(shown));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((window, screen)) = &mut self.shown else {
            return;
        };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => match screen.show(window.inner_size().into()) {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => self.outcome = Err(error.into()),
            },
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } if event.state.is_pressed() => {
                match event.text.and_then(|text| text.chars().next()) {
                    Some('q' | 'Q' | '\x1b') => events.exit(),
                    Some(key) => screen.viewer().press(key),
                    None => {}
                }
            }
            WindowEvent::ModifiersChanged(keys) => self.is_shifted = keys.state().shift_key(),
            WindowEvent::MouseInput { state, button, .. } => {
                self.held = state.is_pressed().then_some(button);
                let start = (self.held == Some(MouseButton::Left)).then_some(self.cursor);
                if std::mem::replace(&mut self.click, start).is_some() && self.held.is_none() {
                    screen.viewer().click();
                }
            }
            WindowEvent::CursorLeft { .. } => _ = screen.viewer().hover(None),
            WindowEvent::CursorMoved { position, .. } => {
                let [x, y] = std::mem::replace(&mut self.cursor, position.into());
                let drag = [position.x - x, position.y - y];
                let is_probing = screen.viewer().hover(Some(self.cursor));
                self.click
                    .take_if(|[x, y]| (position.x - *x).hypot(position.y - *y) > SLIP);
                match self.held {
                    Some(MouseButton::Left) if !self.is_shifted => screen.viewer().orbit(drag),
                    Some(_) => screen.viewer().pan(drag),
                    None if is_probing => {}
                    None => return,
                }
            }
            WindowEvent::MouseWheel { delta, .. } => screen.viewer().scroll(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
            }),
            _ => {}
        }
        window.request_redraw();
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}

fn run(source: Source) -> Result {
    let no_display =
        |_| "no display could be opened; check DISPLAY, or use `cellide render`, which needs none";
    let mut app = App {
        source,
        shown: None,
        cursor: [0.0; 2],
        held: None,
        click: None,
        is_shifted: false,
        outcome: Ok(()),
    };
    EventLoop::new().map_err(no_display)?.run_app(&mut app)?;
    app.outcome
}

fn main() -> ExitCode {
    let outcome = run(Args::parse().source()).inspect_err(|error| eprintln!("error: {error}"));
    ExitCode::from(u8::from(outcome.is_err()))
}
