//! Panels of lines, dots or stacked bars, and drawing them in a grid.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, figures};
use super::stroke;
use crate::Result;

const FONT: &str = "sans-serif";
pub const MAX_PANELS: usize = 36;
const SMALLEST_PANEL: [u32; 2] = [240, 160];
/// Lines with more points are drawn without markers.
const MAX_MARKERS: usize = 20;
const MARKER_RADIUS: u32 = 3;
/// The pixels below a chart and to its left that hold the labels of its axes.
const LABEL_ROOM: [u32; 2] = [42, 72];

/// Okabe and Ito's colours, which the colour-blind can tell apart, then Tol's muted ones.
const COLOURS: [u32; 16] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xe69f00, 0xcc79a7, 0x56b4e9, 0x555555, 0x882255, 0x999933,
    0x332288, 0xddcc77, 0x44aa99, 0xaa4499, 0xbbbbbb, 0x663300, 0x117733,
];

pub struct Panel {
    pub title: String,
    pub x_label: String,
    pub marks: Marks,
}

pub enum Marks {
    Lines {
        lines: Vec<Line>,
        /// Whether x and y are logarithmic.
        log: [bool; 2],
    },
    Bars(Vec<Bar>),
    /// A row for each name, with its value, if it has one, on a logarithmic axis.
    Dots(Vec<(String, Option<f64>)>),
}

pub struct Line {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

pub struct Bar {
    pub name: String,
    pub parts: Vec<(String, f64)>,
}

/// What the picture is made of.
#[derive(Clone, Copy)]
pub enum Medium {
    Pixels,
    Vectors,
}

type Area<B> = DrawingArea<B, Shift>;
type Drawn<B> = std::result::Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// The number of columns and of rows.
fn grid(panels: &[Panel]) -> [u32; 2] {
    let has_bars = panels
        .iter()
        .any(|panel| matches!(panel.marks, Marks::Bars(_)));
    let columns = match panels.len() {
        0 | 1 => 1,
        2 | 4 => 2,
        _ if has_bars => 2,
        3..=12 => 3,
        _ => 4,
    };
    [columns, (panels.len() as u32).div_ceil(columns)]
}

pub fn check_count(panels: usize) -> Result {
    match panels > MAX_PANELS {
        true => {
            Err(format!("{panels} panels are past the limit of {MAX_PANELS}; choose fewer").into())
        }
        false => Ok(()),
    }
}

/// The size that was asked for, if the panels fit in it, or else one that suits them.
pub fn size(panels: &[Panel], asked: Option<[u32; 2]>) -> Result<[u32; 2]> {
    let count = panels.len();
    check_count(count)?;
    let [columns, rows] = grid(panels);
    let [width, height] = [columns * SMALLEST_PANEL[0], rows * SMALLEST_PANEL[1]];
    match asked {
        None => Ok([if count == 1 { 900 } else { 1400 }, (rows * 290).max(540)]),
        Some(size) if size[0] >= width && size[1] >= height => Ok(size),
        _ => Err(format!("--size must be at least {width}x{height} for these panels").into()),
    }
}

pub fn draw<B: DrawingBackend>(
    area: Area<B>,
    panels: &[Panel],
    title: Option<&str>,
    medium: Medium,
) -> Result {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| "the built-in font could not be read")?;
    let draw = || -> Drawn<B> {
        area.fill(&WHITE)?;
        let below = match title {
            Some(title) => area.titled(&printable(title), (FONT, 22))?,
            None => area.clone(),
        };
        let [columns, rows] = grid(panels);
        let cells = below.split_evenly((rows as usize, columns as usize));
        for (cell, panel) in cells.iter().zip(panels) {
            let cell = cell
                .margin(8, 6, 6, 22)
                .titled(&printable(&panel.title), (FONT, 20))?;
            match &panel.marks {
                Marks::Lines { lines, log } => draw_lines(&cell, panel, lines, *log, medium)?,
                Marks::Bars(bars) => draw_bars(&cell, panel, bars)?,
                Marks::Dots(rows) => draw_dots(&cell, panel, rows)?,
            }
        }
        area.present()
    };
    Ok(draw().map_err(|error| format!("the plot could not be drawn: {error}"))?)
}

/// SVG cannot hold control characters, even escaped.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn colour(index: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[index % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

fn text_style() -> TextStyle<'static> {
    TextStyle::from((FONT, 16))
}

/// Draws the names in rows above a chart, where they hide nothing. Returns the room that is left.
fn legend<B: DrawingBackend>(
    area: &Area<B>,
    names: &[&str],
) -> std::result::Result<Area<B>, DrawingAreaErrorKind<B::ErrorType>> {
    const LEFT: i32 = 40;
    const ROW: i32 = 18;
    let (width, height) = area.dim_in_pixel();
    let mut x = LEFT;
    let mut y = 2;
    let mut used = 4;
    for (index, name) in names
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty())
    {
        let name = printable(name);
        let length = area.estimate_text_size(&name, &text_style())?.0 as i32 + 30;
        if x > LEFT && x + length > width as i32 {
            x = LEFT;
            y += ROW;
        }
        area.draw(&Rectangle::new(
            [(x, y + 3), (x + 11, y + 14)],
            colour(index).filled(),
        ))?;
        area.draw_text(&name, &text_style(), (x + 16, y))?;
        x += length;
        used = y + ROW + 10;
    }
    Ok(area.margin(used.min(height as i32 / 3), 0, 0, 0))
}

fn draw_lines<B: DrawingBackend>(
    area: &Area<B>,
    panel: &Panel,
    lines: &[Line],
    log: [bool; 2],
    medium: Medium,
) -> Drawn<B> {
    let shown = |&(x, y): &(f64, f64)| Axis::shows(x, log[0]) && Axis::shows(y, log[1]);
    let points = || {
        lines
            .iter()
            .flat_map(|line| line.points.iter().copied().filter(shown))
    };
    let names: Vec<_> = lines.iter().map(|line| line.name.as_str()).collect();
    let area = legend(area, &names)?;
    let [below, left] = LABEL_ROOM;
    let (width, height) = area.dim_in_pixel();
    // However small the chart is, a marker at the edge of the data must fit inside the axes.
    let spare = |share: f64, pixels: u32| {
        let edge = f64::from(MARKER_RADIUS + 2);
        share.max(edge / (f64::from(pixels) - 2.0 * edge).max(1.0))
    };
    let mut chart = ChartBuilder::on(&area)
        .x_label_area_size(below)
        .y_label_area_size(left)
        .build_cartesian_2d(
            Axis::around(
                points().map(|(x, _)| x),
                log[0],
                spare(0.02, width.saturating_sub(left)),
            ),
            Axis::around(
                points().map(|(_, y)| y),
                log[1],
                spare(0.05, height.saturating_sub(below)),
            ),
        )?;
    (chart.configure_mesh().x_labels(7).y_labels(7))
        .max_light_lines(0)
        .bold_line_style(RGBColor(230, 230, 230))
        .label_style(text_style())
        .x_desc(printable(&panel.x_label))
        .draw()?;
    for (index, line) in lines.iter().enumerate() {
        for run in line
            .points
            .split(|point| !shown(point))
            .filter(|run| !run.is_empty())
        {
            let pixels: Vec<_> = run.iter().map(|at| chart.backend_coord(at)).collect();
            let corners = stroke::thinned(&pixels);
            // A run within one pixel has no line to show it.
            let is_dot = corners.len() == 1;
            draw_curve(&area.use_screen_coord(), corners, colour(index), medium)?;
            if line.points.len() <= MAX_MARKERS || is_dot {
                let marker = |&point| Circle::new(point, MARKER_RADIUS, colour(index).filled());
                chart.draw_series(run.iter().map(marker))?;
            }
        }
    }
    Ok(())
}

fn draw_curve<B: DrawingBackend>(
    screen: &Area<B>,
    corners: Vec<(i32, i32)>,
    colour: RGBColor,
    medium: Medium,
) -> Drawn<B> {
    match medium {
        Medium::Vectors => screen.draw(&PathElement::new(
            corners,
            colour.stroke_width(stroke::WIDTH),
        )),
        Medium::Pixels => (stroke::coverage(&corners).into_iter())
            .try_for_each(|(pixel, share)| screen.draw_pixel(pixel, &colour.mix(share.into()))),
    }
}

fn draw_dots<B: DrawingBackend>(
    area: &Area<B>,
    panel: &Panel,
    rows: &[(String, Option<f64>)],
) -> Drawn<B> {
    let shown = |value: &Option<f64>| value.filter(|&value| Axis::shows(value, true));
    let axis = Axis::around(rows.iter().filter_map(|(_, value)| shown(value)), true, 0.2);
    let mut widest = 0;
    for (name, _) in rows {
        widest = widest.max(area.estimate_text_size(&printable(name), &text_style())?.0);
    }
    let mut chart = ChartBuilder::on(area)
        .x_label_area_size(42)
        .margin_left((widest + 16).min(area.dim_in_pixel().0 / 2))
        .build_cartesian_2d(axis, Axis::linear(rows.len() as f64, 0.0))?;
    (chart.configure_mesh().x_labels(3).y_labels(0))
        .max_light_lines(0)
        .bold_line_style(RGBColor(230, 230, 230))
        .label_style(text_style())
        .x_desc(printable(&panel.x_label))
        .draw()?;
    let [before, after] =
        [HPos::Right, HPos::Left].map(|side| text_style().pos(Pos::new(side, VPos::Center)));
    for (row, (name, value)) in rows.iter().enumerate() {
        let start = (axis.range().start, row as f64 + 0.5);
        let end = (shown(value).unwrap_or(start.0), start.1);
        if shown(value).is_some() {
            chart.draw_series([PathElement::new([start, end], colour(row))])?;
            chart.draw_series([Circle::new(end, 4, colour(row).filled())])?;
        }
        let figure = value.map_or("not timed".to_owned(), |value| figures(value, 3));
        chart.draw_series([
            EmptyElement::at(start) + Text::new(printable(name), (-8, 0), before.clone()),
            EmptyElement::at(end) + Text::new(figure, (8, 0), after.clone()),
        ])?;
    }
    Ok(())
}

fn draw_bars<B: DrawingBackend>(area: &Area<B>, panel: &Panel, bars: &[Bar]) -> Drawn<B> {
    let mut names: Vec<&str> = Vec::new();
    for (name, _) in bars.iter().flat_map(|bar| &bar.parts) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let total = |bar: &Bar| bar.parts.iter().map(|(_, value)| value).sum::<f64>();
    let longest = bars.iter().map(total).fold(1e-9, f64::max);
    let area = legend(area, &names)?;
    let mut chart = ChartBuilder::on(&area)
        .x_label_area_size(42)
        .margin_left(34)
        .build_cartesian_2d(
            Axis::linear(0.0, 1.02 * longest),
            Axis::linear(bars.len() as f64, 0.0),
        )?;
    (chart.configure_mesh().x_labels(7).y_labels(0))
        .disable_mesh()
        .label_style(text_style())
        .x_desc(printable(&panel.x_label))
        .draw()?;
    for (row, bar) in bars.iter().enumerate() {
        let top = row as f64 + 0.5;
        let bottom = row as f64 + 0.9;
        let mut left = 0.0;
        let text = format!("{}: {}", printable(&bar.name), figures(total(bar), 3));
        let above = text_style().pos(Pos::new(HPos::Left, VPos::Bottom));
        chart.draw_series([EmptyElement::at((0.0, top)) + Text::new(text, (0, -3), above)])?;
        for (name, value) in &bar.parts {
            let index = names.iter().position(|known| known == name).unwrap_or(0);
            let corners = [(left, top), (left + value, bottom)];
            chart.draw_series([Rectangle::new(corners, colour(index).filled())])?;
            left += value;
        }
    }
    Ok(())
}
