//! Reading the frames of a dump.

use super::bounds::Bounds;
use super::positions::Positions;
use crate::io::common::fault::{Fault, Outcome, claimed_count, excerpt, too_few_bodies};
use crate::io::common::layout::Layout;
use crate::io::common::source::FrameReader;
use crate::io::common::text::{Delimiter, Lines, RowParser};
use crate::io::frame::Frame;

pub struct Dump {
    lines: Lines,
    columns: Option<Layout>,
}

/// The header items that come before a frame's rows.
#[derive(Default)]
struct Items {
    step: Option<u64>,
    time: Option<f64>,
    count: Option<usize>,
    bounds: Option<Bounds>,
    /// The line of `ITEM: ATOMS`, and the names on it.
    line: u64,
    names: Vec<String>,
}

impl Dump {
    pub fn new(lines: Lines, columns: Option<Layout>) -> Self {
        Self { lines, columns }
    }

    /// Reads a frame's header. Returns its items and the number of atoms, or `None` at the end of
    /// the file.
    fn items(&mut self) -> Outcome<Option<(Items, usize)>> {
        if self.lines.peek()?.is_none() {
            return Ok(None);
        }
        let mut items = Items::default();
        loop {
            let (line, text) = self.lines.next_in_header()?;
            let words: Vec<&str> = text.split_whitespace().collect();
            match words[..] {
                ["ITEM:", "TIMESTEP"] => {
                    items.step = Some(self.value("the step", "a whole number")?)
                }
                ["ITEM:", "TIME"] => items.time = Some(self.value("the time", "a number")?),
                ["ITEM:", "NUMBER", "OF", "ATOMS"] => {
                    let count = claimed_count(
                        self.value("the count of atoms", "a whole number")?,
                        self.lines.ranks.count(),
                    );
                    items.count =
                        Some(count.map_err(|reason| Fault::at(self.lines.line - 1, reason))?);
                }
                ["ITEM:", "BOX", "BOUNDS", ref flags @ ..] => {
                    items.bounds = Some(Bounds::read(line, flags, &mut self.lines)?)
                }
                ["ITEM:", "ATOMS", ref names @ ..] => {
                    items.line = line;
                    items.names = names.iter().map(|name| name.to_ascii_lowercase()).collect();
                    let count = items.count.ok_or_else(|| {
                        Fault::at(line, "no ITEM: NUMBER OF ATOMS comes before the atoms")
                    })?;
                    return Ok(Some((items, count)));
                }
                ["ITEM:", "ENTRIES", ..] => {
                    return Err(Fault::at(
                        line,
                        "this dump holds entries (dump local), not atoms",
                    ));
                }
                ["ITEM:", ..] => {
                    while self.next_row()?.is_some() {
                        self.lines.skip()?
                    }
                }
                _ => {
                    return Err(Fault::at(
                        line,
                        format!("expected ITEM:, but found {}", excerpt(&text)),
                    ));
                }
            }
        }
    }

    fn value<T: std::str::FromStr>(&mut self, name: &str, rule: &str) -> Outcome<T> {
        let (line, text) = self.lines.next_in_header()?;
        let refuse = |_| {
            Fault::at(
                line,
                format!("{name} is {}, and must be {rule}", excerpt(&text)),
            )
        };
        text.parse().map_err(refuse)
    }

    /// The next line, left unread, unless it starts an item.
    fn next_row(&mut self) -> Outcome<Option<String>> {
        // A truncated file may end partway through the word `ITEM:`.
        let is_item =
            |text: &String| text.starts_with("ITEM:") || "ITEM:".starts_with(text.as_str());
        Ok(self.lines.peek()?.filter(|text| !is_item(text)))
    }

    fn rows(&mut self, parser: &RowParser, count: usize) -> Outcome<Frame> {
        let frame = parser.counted_rows(&mut self.lines, count)?;
        if self.next_row()?.is_some() {
            let reason = format!("the header claims {count} bodies, but more rows follow");
            return Err(Fault::at(self.lines.line, reason));
        }
        Ok(frame)
    }
}

impl FrameReader for Dump {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let Some((items, count)) = self.items()? else {
            return Ok(None);
        };
        let at_header = |reason| Fault::at(items.line, reason);
        let bounds = items.bounds.as_ref();
        let chosen = match &self.columns {
            Some(layout) => Positions::given(layout, &items.names, bounds)
                .map(|positions| (layout.clone(), positions)),
            None => Positions::choose(&items.names, bounds),
        };
        let (layout, mut positions) = chosen.map_err(at_header)?;
        let parser = RowParser::new(layout, Delimiter::Blanks).with_type_comments();
        let mut frame = self.rows(&parser, count)?;
        if let Some(bounds) = &items.bounds {
            if let Some((cell, upright)) = &bounds.general {
                positions.unscale_in(cell, &mut frame).map_err(at_header)?;
                upright.transform(&mut frame).map_err(at_header)?;
            }
            frame.domain = bounds.domain(parser.layout.dim())?;
        }
        positions.convert(&mut frame);
        if let Some(bounds) = (items.bounds).filter(|bounds| bounds.is_flat(&frame)) {
            frame.domain = bounds.domain(2)?;
        }
        frame.step = items.step;
        frame.time = items.time.or(frame.time);
        Ok(Some(frame))
    }

    fn skip_frame(&mut self) -> Outcome<bool> {
        let Some((_, count)) = self.items()? else {
            return Ok(false);
        };
        let mut found = 0;
        while self.next_row()?.is_some() {
            self.lines.skip()?;
            found += 1;
        }
        if found < count {
            return Err(Fault::at(self.lines.line - 1, too_few_bodies(count, found)));
        }
        Ok(true)
    }
}
