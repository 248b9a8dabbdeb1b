//! The text and the legend, painted on the host whenever they change.

use ab_glyph::{Font, FontRef, ScaleFont, point};

use super::colour::{self, Colouring, Rgba};
use super::layout::SHADES;
use super::view::View;

const TEXT_COLOUR: Rgba = [225, 230, 238, 255];
const PANEL_OPACITY: f32 = 0.72;
const MAX_TYPES: usize = 8;
const MAX_NAME_LENGTH: usize = 24;

/// All that the overlay shows.
#[derive(PartialEq)]
pub struct Overlay {
    caption: String,
    footer: String,
    legend: Option<Legend>,
}

#[derive(PartialEq)]
enum Legend {
    Ramp(&'static str, f64),
    Swatches(&'static str, Vec<(Rgba, String)>),
}

impl Overlay {
    pub fn of(view: &View) -> Self {
        let legend = view.has_legend.then(|| match view.colouring {
            _ if view.marks.is_some() => {
                let names = [
                    (colour::HIT, "hit"),
                    (colour::TESTED, "tested"),
                    (colour::UNTESTED, "passed over"),
                ];
                Legend::Swatches(
                    "probe",
                    names.map(|(colour, name)| (colour, name.to_owned())).into(),
                )
            }
            Colouring::Speed => Legend::Ramp("speed", view.colour_limit()),
            Colouring::Contacts => Legend::Ramp("contacts", view.colour_limit()),
            Colouring::Forces => Legend::Ramp("force / mean", view.colour_limit()),
            Colouring::Type => {
                let swatch = |(kind, name): &(u32, String)| (colour::of_kind(*kind), name.clone());
                Legend::Swatches("type", view.kinds.iter().map(swatch).collect())
            }
        });
        Self {
            caption: view.caption.clone(),
            footer: String::new(),
            legend,
        }
    }

    /// Adds lines to the caption, and sets the text in the bottom left corner.
    pub fn with_text(mut self, more: &str, footer: &str) -> Self {
        self.caption = format!("{}\n{more}", self.caption).trim().to_owned();
        self.footer = footer.to_owned();
        self
    }

    /// Paints the overlay as pixels with premultiplied alpha, row by row from the top.
    pub fn paint(&self, size: [u32; 2]) -> Vec<Rgba> {
        let [width, height] = size.map(|side| side as f32);
        let line = (height.min(width * 0.6) / 42.0).max(12.0).round();
        let mut page = Page {
            pixels: vec![[0; 4]; size[0] as usize * size[1] as usize],
            size,
            font: FontRef::try_from_slice(epaint_default_fonts::HACK_REGULAR)
                .expect("the font is built in"),
            line,
        };
        page.panel([line, line], &self.caption);
        let rows = self.footer.lines().count() as f32;
        page.panel([line, height - line * (rows + 1.0)], &self.footer);
        match &self.legend {
            Some(Legend::Ramp(name, limit)) => page.ramp(name, *limit),
            Some(Legend::Swatches(title, kinds)) => page.swatches(title, kinds),
            None => {}
        }
        page.pixels
    }
}

/// Formats a number with three significant digits.
pub fn brief(value: f64) -> String {
    rounded(value, 3)
}

pub fn rounded(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    match rounded == 0.0 || (1e-3..1e5).contains(&rounded.abs()) {
        true => rounded.to_string(),
        false => format!("{rounded:e}"),
    }
}

/// An image that text and rectangles are painted on.
struct Page {
    pixels: Vec<Rgba>,
    size: [u32; 2],
    font: FontRef<'static>,
    /// The height of a line of text.
    line: f32,
}

impl Page {
    fn ramp(&mut self, name: &str, limit: f64) {
        let text = format!(
            "{name}\n  {}\n\n\n\n  {}\n\n\n\n  0",
            brief(limit),
            brief(0.5 * limit)
        );
        let [left, top] = self.legend(&text);
        let line = self.line;
        let ramp = colour::ramp();
        let rows = 8.0 * line;
        for row in 0..=rows as usize {
            let shade = ramp[SHADES - 1 - row * (SHADES - 1) / rows as usize];
            self.fill(
                [left, top + 1.5 * line + row as f32],
                [0.7 * line, 1.0],
                shade,
                1.0,
            );
        }
    }

    fn swatches(&mut self, title: &str, kinds: &[(Rgba, String)]) {
        let mut text = title.to_owned();
        let shown = &kinds[..kinds.len().min(MAX_TYPES)];
        for (_, name) in shown {
            text += "\n  ";
            text.extend(
                name.chars()
                    .filter(|letter| !letter.is_control())
                    .take(MAX_NAME_LENGTH),
            );
        }
        if kinds.len() > shown.len() {
            text += &format!("\n{} more", kinds.len() - shown.len());
        }
        let [left, top] = self.legend(&text);
        let line = self.line;
        for (row, &(colour, _)) in shown.iter().enumerate() {
            self.fill(
                [left, top + line * (row as f32 + 1.1)],
                [0.7 * line; 2],
                colour,
                1.0,
            );
        }
    }

    /// Writes a panel of text in the top right corner, and returns where the text starts.
    fn legend(&mut self, text: &str) -> [f32; 2] {
        let corner = [
            (self.size[0] as f32 - self.line - self.width_of(text)).round(),
            self.line,
        ];
        self.panel(corner, text);
        corner
    }

    /// The width of one character. The font is monospaced.
    fn advance(&self) -> f32 {
        self.font
            .as_scaled(0.9 * self.line)
            .h_advance(self.font.glyph_id('0'))
            .round()
    }

    fn width_of(&self, text: &str) -> f32 {
        let longest = text.lines().map(|row| row.chars().count()).max();
        longest.unwrap_or(0) as f32 * self.advance()
    }

    /// Writes text on a translucent background.
    fn panel(&mut self, [left, top]: [f32; 2], text: &str) {
        if text.is_empty() {
            return;
        }
        let line = self.line;
        let advance = self.advance();
        let size = [
            self.width_of(text) + line,
            (text.lines().count() + 1) as f32 * line,
        ];
        self.fill(
            [left - 0.5 * line, top - 0.5 * line],
            size,
            colour::BACKGROUND,
            PANEL_OPACITY,
        );
        for (row, letters) in text.lines().enumerate() {
            for (column, letter) in letters.chars().enumerate() {
                let at = point(
                    left + column as f32 * advance,
                    (top + (row as f32 + 0.72) * line).round(),
                );
                let glyph = self
                    .font
                    .glyph_id(letter)
                    .with_scale_and_position(0.9 * line, at);
                if let Some(outline) = self.font.outline_glyph(glyph) {
                    let corner = outline.px_bounds().min;
                    outline.draw(|x, y, opacity| {
                        self.blend(
                            [corner.x + x as f32, corner.y + y as f32],
                            TEXT_COLOUR,
                            opacity.min(1.0),
                        )
                    });
                }
            }
        }
    }

    fn fill(
        &mut self,
        [left, top]: [f32; 2],
        [width, height]: [f32; 2],
        colour: Rgba,
        opacity: f32,
    ) {
        for y in 0..(height as u32).min(self.size[1]) {
            for x in 0..(width as u32).min(self.size[0]) {
                self.blend([left + x as f32, top + y as f32], colour, opacity);
            }
        }
    }

    fn blend(&mut self, [x, y]: [f32; 2], colour: Rgba, opacity: f32) {
        if x >= 0.0 && y >= 0.0 && (x as u32) < self.size[0] && (y as u32) < self.size[1] {
            let pixel = &mut self.pixels[y as usize * self.size[0] as usize + x as usize];
            for (old, new) in pixel.iter_mut().zip(colour) {
                *old = (f32::from(*old) * (1.0 - opacity) + f32::from(new) * opacity + 0.5) as u8;
            }
        }
    }
}
