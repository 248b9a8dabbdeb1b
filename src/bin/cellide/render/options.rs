//! The options of every command that draws bodies. The library reads their values.

use cellide::render::PictureOptions;

use crate::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct PictureArgs {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = checked("size"))]
    size: Option<String>,
    /// What the colours show [default: type if there are several, or else speed]
    #[arg(long, alias = "color", value_parser = ["speed", "type", "contacts", "forces"])]
    colour: Option<String>,
    /// The speed, number of contacts or force over the mean that takes the last colour
    #[arg(long, alias = "color-limit", value_name = "MAX", value_parser = checked("colour-limit"))]
    colour_limit: Option<String>,
    /// Where the eye is, in degrees; 0,0 looks along y, and 0,90 down [default: 28,20]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = checked("camera"))]
    camera: Option<String>,
    /// Enlarge by this factor
    #[arg(long, value_name = "K", default_value = "1", value_parser = checked("zoom"))]
    zoom: Option<String>,
    /// Hide the bodies in front of a plane, such as y for the middle, or y:0.25 for a quarter of the way
    #[arg(long, value_name = "AXIS[:SHARE]", value_parser = checked("cut"))]
    cut: Option<String>,
    /// Mark this body, and draw its trail [default: body 0 of mix]
    #[arg(long, value_name = "BODY", value_parser = checked("tracer"))]
    tracer: Option<String>,
    /// Leave out the legend
    #[arg(long)]
    no_legend: bool,
}

impl PictureArgs {
    pub fn options(&self) -> Result<PictureOptions> {
        let mut options = PictureOptions::default();
        for (name, value) in [
            ("size", &self.size),
            ("colour", &self.colour),
            ("colour-limit", &self.colour_limit),
            ("camera", &self.camera),
            ("zoom", &self.zoom),
            ("cut", &self.cut),
            ("tracer", &self.tracer),
            ("no-legend", &self.no_legend.then(String::new)),
        ] {
            if let Some(value) = value {
                options.set(name, value)?;
            }
        }
        Ok(options)
    }
}

/// A parser that keeps an option's text, once the library has accepted it. A malformed value is
/// then a usage error, like any other that clap finds.
fn checked(name: &'static str) -> impl Fn(&str) -> cellide::Result<String> + Clone {
    move |text| {
        PictureOptions::default()
            .set(name, text)
            .map(|_| text.to_owned())
    }
}

pub fn size(text: &str) -> cellide::Result<[u32; 2]> {
    Ok(PictureOptions::default().set("size", text)?.size())
}
