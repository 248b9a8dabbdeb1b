//! The options for reading bodies, and how they override what a file says.

use std::path::Path;

use cellide::io::{Format, Frame, Geometry, ReadOptions, Reader};
use cellide::scene::Preset;
use cellide::{Boundary, Domain, Sphere};

use crate::{Result, console, launch};

type Parsed<T> = std::result::Result<T, String>;

const NO_SIZES: &str = "the file gives no sizes; add --radius R, or a column named r or d";

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Reading bodies")]
pub struct Input {
    /// table, npy, dump, data, xyz or gsd [default: from the content or the extension]
    #[arg(long)]
    format: Option<Format>,
    /// The domain, in place of the file's; four numbers in 2D
    #[arg(long = "box", value_name = "XLO,YLO,ZLO,XHI,YHI,ZHI", allow_hyphen_values = true, value_parser = corners)]
    corners: Option<Domain>,
    /// The periodic axes, such as xy, or none, in place of the file's
    #[arg(long, value_name = "AXES", value_parser = axes)]
    periodic: Option<[bool; 3]>,
    /// The radius of every body
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// Multiply every radius
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    scale_radii: Option<f64>,
    /// Name every column, such as id,x,y,z,r; _ skips one
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The frame of a trajectory, from 0
    #[arg(long, value_name = "K")]
    frame: Option<usize>,
}

impl Input {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// Reads a frame and applies the options. Its geometry is spheres or boxes, never points.
    pub fn read(&self, path: &Path) -> Result<Frame> {
        self.read_for(path, None)
    }

    /// The same, with a preset's periodic axes in place of the file's.
    pub fn read_for(&self, path: &Path, preset: Option<Preset>) -> Result<Frame> {
        sized(self.read_unsized(path, preset)?, path)
    }

    /// The same, except that bodies with no sizes stay points.
    pub fn read_unsized(&self, path: &Path, preset: Option<Preset>) -> Result<Frame> {
        let mut reader = self.open(path)?;
        let _spinner = console::progress("reading", None);
        let frame = reader.read_frame(self.frame.unwrap_or(0))?;
        self.adjusted(frame, path, preset)
    }

    /// Every frame in turn, or the one that `--frame` chooses. Bodies with no sizes stay points.
    pub fn frames<'a>(
        &'a self,
        path: &'a Path,
    ) -> Result<impl Iterator<Item = Result<Frame>> + 'a> {
        let mut reader = self.open(path)?;
        let first = reader.read_frame(self.frame.unwrap_or(0));
        let rest = self.frame.is_none().then_some(reader).into_iter().flatten();
        let frames = [first].into_iter().chain(rest);
        let mut frames = frames.map(|frame| self.adjusted(frame?, path, None));
        // Ctrl-C also ends a program that feeds a pipe. What it had sent must not pass for the
        // whole.
        Ok(std::iter::from_fn(move || {
            let frame = frames.next();
            crate::signals::end_if_signalled();
            frame
        }))
    }

    fn open(&self, path: &Path) -> Result<Reader> {
        for (name, value) in [
            ("--radius", self.radius),
            ("--scale-radii", self.scale_radii),
        ] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value >= 0.0)) {
                return Err(
                    format!("{name} is {value}, and must be finite and not negative").into(),
                );
            }
        }
        let mut options = ReadOptions::new().ranks(&launch::ranks());
        if let Some(format) = self.format {
            options = options.format(format);
        }
        if let Some(columns) = &self.columns {
            options = options.columns(columns);
        }
        Ok(options.open(path)?)
    }

    fn adjusted(&self, mut frame: Frame, path: &Path, preset: Option<Preset>) -> Result<Frame> {
        let applied = self
            .set_sizes(&mut frame)
            .and_then(|()| self.set_domain(&mut frame, preset));
        applied.map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(frame)
    }

    fn set_sizes(&self, frame: &mut Frame) -> Result {
        let has_boxes = frame.has_oriented_boxes();
        let geometry = &mut frame.geometry;
        if let Geometry::Points(centres) = geometry {
            let Some(radius) = self.radius else {
                return self.scale_radii.map_or(Ok(()), |_| Err(NO_SIZES.into()));
            };
            *geometry = Geometry::Spheres(
                centres
                    .iter()
                    .map(|&centre| Sphere::new(centre, radius))
                    .collect(),
            );
        }
        match geometry {
            Geometry::Spheres(spheres) if !has_boxes => {
                for sphere in spheres {
                    sphere.radius =
                        self.radius.unwrap_or(sphere.radius) * self.scale_radii.unwrap_or(1.0);
                }
            }
            _ if self.radius.or(self.scale_radii).is_some() => return Err(
                "it holds boxes, which have no radii to set or scale; --margin widens the search"
                    .into(),
            ),
            _ => {}
        }
        Ok(())
    }

    fn set_domain(&self, frame: &mut Frame, preset: Option<Preset>) -> Result {
        let own = frame.domain;
        let extent = self.corners.unwrap_or(own);
        let dim = own.dim().min(extent.dim());
        let usual = preset.map(|preset| preset.periodic(dim));
        let periodic = self.periodic.or(usual).unwrap_or(
            own.boundaries()
                .map(|boundary| boundary == Boundary::Periodic),
        );
        launch::refuse(
            "a --box of four numbers for a 3D file",
            extent.dim() < own.dim(),
        )?;
        if extent.dim() < own.dim() && !is_flat(&frame.geometry) {
            return Err("--box has four numbers, but the bodies differ in z; give six".into());
        }
        frame.domain = match dim {
            2 => with_boundaries::<2>(&extent, periodic)?,
            _ => with_boundaries::<3>(&extent, periodic)?,
        };
        Ok(())
    }
}

/// Refuses a frame of points.
pub fn sized(frame: Frame, path: &Path) -> Result<Frame> {
    match frame.geometry {
        Geometry::Points(_) => Err(format!("{}: {NO_SIZES}", path.display()).into()),
        _ => Ok(frame),
    }
}

/// Each axis of the box becomes periodic or walled.
fn with_boundaries<const D: usize>(extent: &Domain, periodic: [bool; 3]) -> Result<Domain> {
    let min = extent.min();
    let max = extent.max();
    let mut boundaries = [Boundary::Open; D];
    for (axis, boundary) in boundaries.iter_mut().enumerate() {
        *boundary = match (periodic[axis], min[axis] < max[axis]) {
            (true, true) => Boundary::Periodic,
            (false, true) => Boundary::Wall,
            (false, false) => Boundary::Open,
            (true, false) => {
                let name = ["x", "y", "z"][axis];
                return Err(format!("{name} is periodic, but no box gives its length; add --box=xlo,ylo,zlo,xhi,yhi,zhi").into());
            }
        };
    }
    let first = |values: [f64; 3]| std::array::from_fn(|axis| values[axis]);
    Ok(Domain::new(first(min), first(max), boundaries)?.with_tilt(extent.tilt())?)
}

/// Whether dropping z loses nothing.
fn is_flat(geometry: &Geometry) -> bool {
    match geometry {
        Geometry::Spheres(spheres) => spheres
            .windows(2)
            .all(|two| two[0].centre[2] == two[1].centre[2]),
        Geometry::Boxes(boxes) => boxes.windows(2).all(|two| two[0].min[2] == two[1].min[2]),
        _ => false,
    }
}

fn corners(text: &str) -> Parsed<Domain> {
    let number = |part: &str| {
        part.trim()
            .parse()
            .map_err(|_| format!("{part:?} is not a number"))
    };
    let domain = match text.split(',').map(number).collect::<Parsed<Vec<f64>>>()?[..] {
        [x0, y0, x1, y1] => Domain::new([x0, y0], [x1, y1], [Boundary::Open; 2]),
        [x0, y0, z0, x1, y1, z1] => Domain::new([x0, y0, z0], [x1, y1, z1], [Boundary::Open; 3]),
        _ => return Err("give xlo,ylo,zlo,xhi,yhi,zhi, or xlo,ylo,xhi,yhi in 2D".to_owned()),
    };
    domain.map_err(|error| format!("{error}; the lower corner comes first"))
}

fn axes(text: &str) -> Parsed<[bool; 3]> {
    let text = text.to_lowercase();
    if text != "none" && (text.is_empty() || text.contains(|letter| !"xyz,".contains(letter))) {
        return Err("give any of x, y and z, such as xy, or none".to_owned());
    }
    Ok(['x', 'y', 'z'].map(|axis| text.contains(axis)))
}
