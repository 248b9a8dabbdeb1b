//! A picture's settings as text, the form in which scene files and the command line give them.

use std::str::FromStr;

use super::colour::Colouring;
use super::subject::Subject;
use super::view::View;
use crate::{Error, Result};

const NAMES: &str = "size, colour, colour-limit, camera, zoom, cut, tracer and no-legend";

/// The picture options of `cellide render`, which a scene gives as `picture_options`. They make a
/// [`View`] of any subject.
#[derive(Clone, Debug, Default)]
pub struct PictureOptions {
    size: Option<[u32; 2]>,
    colouring: Option<Colouring>,
    colour_limit: Option<f64>,
    /// The azimuth and the elevation, in degrees.
    camera: Option<[f64; 2]>,
    zoom: Option<f64>,
    /// The axis, and the share of the way along it.
    cut: Option<(usize, f64)>,
    tracer: Option<usize>,
    hides_legend: bool,
}

impl PictureOptions {
    /// Sets one option by its name, as in `set("size", "640x480")` or `set("cut", "y:0.25")`.
    /// `docs/viewer.md` lists them. `no-legend` takes an empty value.
    ///
    /// # Errors
    /// If there is no such option, or the value has the wrong form.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let wanted = |form: &str| refusal(format!("{name} is {value:?}; give {form}"));
        let number = || value.parse::<f64>().map_err(|_| wanted("a number"));
        match name {
            "size" => {
                let fits = |size: &[u32; 2]| size.iter().all(|side| (1..=4096).contains(side));
                let size = two_numbers(value, &['x', 'X', '×', ',']).filter(fits);
                let form = "a width and a height from 1 to 4096, such as 1920x1080";
                self.size = Some(size.ok_or_else(|| wanted(form))?);
            }
            "colour" | "color" => {
                self.colouring = Some(match value {
                    "speed" => Colouring::Speed,
                    "type" => Colouring::Type,
                    "contacts" => Colouring::Contacts,
                    "forces" => Colouring::Forces,
                    _ => return Err(wanted("speed, type, contacts or forces")),
                });
            }
            "colour-limit" | "color-limit" => self.colour_limit = Some(number()?),
            "camera" => {
                let form = "two angles in degrees, such as 45,30";
                self.camera = Some(two_numbers(value, &[',']).ok_or_else(|| wanted(form))?);
            }
            "zoom" => self.zoom = Some(number()?),
            "cut" => {
                let form = "x, y or z, and a share if wanted, such as y:0.25";
                self.cut = Some(cut(value).ok_or_else(|| wanted(form))?);
            }
            "tracer" => self.tracer = Some(value.parse().map_err(|_| wanted("a body's number"))?),
            "no-legend" if value.is_empty() => self.hides_legend = true,
            "no-legend" => return Err(wanted("no value")),
            _ => return Err(refusal(format!("{name:?} is not one of {NAMES}"))),
        }
        Ok(self)
    }

    /// Reads options as a command line writes them, such as `["--size", "640x480", "--cut=y"]`.
    pub(crate) fn from_words(words: &[String]) -> Result<Self> {
        let mut options = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix("--") else {
                return Err(refusal(format!(
                    "{word:?} is no option, since those start with two dashes"
                )));
            };
            let (name, value) = match option.split_once('=') {
                Some(name_and_value) => name_and_value,
                None if option == "no-legend" => (option, ""),
                None => (option, words.next().unwrap_or_default()),
            };
            options.set(name, value)?;
        }
        Ok(options)
    }

    /// The picture's width and height in pixels; 1280 by 720 by default.
    pub fn size(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }

    /// A view that is [fitted](View::fit) to the subject as it is now, with these options applied.
    ///
    /// # Errors
    /// As for [`View::fit`], or if an option is out of range.
    pub fn view<'a>(&self, subject: impl Into<Subject<'a>>) -> Result<View> {
        let mut view = View::fit(subject)?;
        if let Some([azimuth, elevation]) = self.camera {
            view.look_from(azimuth, elevation)?;
        }
        if let Some(colouring) = self.colouring {
            view.set_colouring(colouring);
        }
        if let Some(limit) = self.colour_limit {
            view.set_colour_limit(limit)?;
        }
        view.set_zoom(self.zoom.unwrap_or(1.0))?.set_cut(self.cut)?;
        if self.tracer.is_some() {
            view.set_tracer(self.tracer)?;
        }
        view.set_legend(!self.hides_legend);
        Ok(view)
    }
}

fn refusal(reason: String) -> Error {
    Error::setting("picture options", reason)
}

fn two_numbers<T: FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separators)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

fn cut(text: &str) -> Option<(usize, f64)> {
    let (axis, share) = text.split_once(':').unwrap_or((text, "0.5"));
    let axis = (["x", "y", "z"].iter()).position(|name| name.eq_ignore_ascii_case(axis));
    axis.zip(share.parse().ok())
}
