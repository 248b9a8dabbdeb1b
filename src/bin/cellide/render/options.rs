//! The options of every command that draws bodies.

use cellide::render::{Colouring, Subject, View};

use crate::Result;
use crate::common::one_of;

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct PictureOptions {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u32; 2],
    /// What the colours show [default: type if there are several, or else speed]
    #[arg(long, alias = "color", value_parser = one_of(&[
        ("speed", Colouring::Speed), ("type", Colouring::Type), ("contacts", Colouring::Contacts),
    ]))]
    colour: Option<Colouring>,
    /// The speed or number of contacts that takes the last colour
    #[arg(long, alias = "color-limit", value_name = "MAX")]
    colour_limit: Option<f64>,
    /// Where the eye is, in degrees; 0,0 looks along y, and 0,90 down [default: 28,20]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = angles)]
    camera: Option<[f64; 2]>,
    /// Enlarge by this factor
    #[arg(long, value_name = "K", default_value_t = 1.0)]
    zoom: f64,
    /// Hide the bodies in front of a plane, such as y for the middle, or y:0.25 for a quarter of the way
    #[arg(long, value_name = "AXIS[:SHARE]", value_parser = cut)]
    cut: Option<(usize, f64)>,
    /// Mark this body, and draw its trail [default: body 0 of mix]
    #[arg(long, value_name = "BODY")]
    tracer: Option<usize>,
    /// Leave out the legend
    #[arg(long)]
    no_legend: bool,
}

impl PictureOptions {
    /// A camera and a colour scale that fit the subject as it is now, and then stay fixed.
    pub fn view<'a>(&self, subject: impl Into<Subject<'a>>) -> Result<View> {
        let mut view = View::fit(subject)?;
        if let Some([azimuth, elevation]) = self.camera {
            view.look_from(azimuth, elevation)?;
        }
        if let Some(colouring) = self.colour {
            view.set_colouring(colouring);
        }
        if let Some(limit) = self.colour_limit {
            view.set_colour_limit(limit)?;
        }
        view.set_zoom(self.zoom)?.set_cut(self.cut)?;
        if self.tracer.is_some() {
            view.set_tracer(self.tracer)?;
        }
        view.set_legend(!self.no_legend);
        Ok(view)
    }
}

fn two<T: std::str::FromStr>(text: &str, between: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(between)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

pub fn size(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    let fits = |size: &[u32; 2]| size.iter().all(|side| (1..=4096).contains(side));
    (two(text, &['x', 'X', '×', ',']).filter(fits))
        .ok_or("give a width and a height from 1 to 4096, such as 1920x1080")
}

fn angles(text: &str) -> std::result::Result<[f64; 2], &'static str> {
    two(text, &[',']).ok_or("give two angles in degrees, such as 45,30")
}

fn cut(text: &str) -> std::result::Result<(usize, f64), &'static str> {
    let (axis, share) = text.split_once(':').unwrap_or((text, "0.5"));
    let axis = ["x", "y", "z"]
        .iter()
        .position(|name| name.eq_ignore_ascii_case(axis));
    (axis.zip(share.parse().ok())).ok_or("give x, y or z, and a share if wanted, such as y:0.25")
}
