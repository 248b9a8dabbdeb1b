//! Reading the frames of an XYZ file.

use super::comment::Keys;
use super::lattice;
use super::properties::Properties;
use crate::io::common::fault::{Fault, Outcome, claimed_count, excerpt, too_few_bodies};
use crate::io::common::layout::Layout;
use crate::io::common::source::FrameReader;
use crate::io::common::text::{Delimiter, Lines, RowParser, number, without_comment};
use crate::io::frame::Frame;

pub struct Xyz {
    lines: Lines,
    columns: Option<Layout>,
}

impl Xyz {
    pub fn new(mut lines: Lines, columns: Option<Layout>) -> Outcome<Self> {
        match lines.peek()? {
            Some(_) => Ok(Self { lines, columns }),
            None => Err(Fault::new("the file is empty")),
        }
    }

    /// Reads a frame's count and comment line, or `None` at the end of the file.
    fn head(&mut self) -> Outcome<Option<(usize, String)>> {
        let Some((line, text)) = self.lines.next()? else {
            return Ok(None);
        };
        let count = count_in(&text).ok_or_else(|| {
            format!(
                "expected the count of bodies, but found {}; if the file is rows alone, add \
                 `format = 'table'`",
                excerpt(&text)
            )
        });
        let count = count.and_then(|count| claimed_count(count, self.lines.ranks.count()));
        let count = count.map_err(|reason| Fault::at(line, reason))?;
        let comment = self.lines.next_even_if_blank()?;
        let truncated = || Fault::at(line, "no comment line follows; the file is truncated");
        Ok(Some((count, comment.ok_or_else(truncated)?)))
    }
}

fn count_in(line: &str) -> Option<u64> {
    without_comment(line).trim().parse().ok()
}

impl FrameReader for Xyz {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let Some((count, comment)) = self.head()? else {
            return Ok(None);
        };
        let line = self.lines.line - 1;
        let at_comment = |reason| Fault::at(line, reason);
        let keys = Keys::parse(&comment);
        let properties = match (&self.columns, keys.properties().map_err(at_comment)?) {
            (Some(layout), _) => Ok(Properties::given(layout.clone())),
            (None, Some(list)) => Properties::listed(list),
            (None, None) => Properties::plain(&comment, self.lines.peek()?.filter(|_| count > 0)),
        };
        let properties = properties.map_err(at_comment)?;
        let parser = RowParser::new(properties.layout.clone(), Delimiter::Blanks);
        let mut frame = parser.counted_rows(&mut self.lines, count)?;
        let edge_rows = lattice::edge_rows(&mut self.lines)?;
        if let Some(text) = self.lines.peek()?.filter(|text| count_in(text).is_none()) {
            let reason = format!(
                "the header claims {count} bodies, but {} follows them",
                excerpt(&text)
            );
            return Err(Fault::at(self.lines.line, reason));
        }
        properties.finish(&mut frame);
        lattice::apply(&keys, edge_rows, &mut frame).map_err(at_comment)?;
        frame.time = (keys.get("time").and_then(number)).filter(|time| time.is_finite());
        let step = keys.get("step").or_else(|| keys.get("timestep"));
        frame.step = step.and_then(|step| step.parse().ok());
        Ok(Some(frame))
    }

    fn skip_frame(&mut self) -> Outcome<bool> {
        let Some((count, _)) = self.head()? else {
            return Ok(false);
        };
        for found in 0..count {
            if self.lines.next()?.is_none() {
                return Err(Fault::at(self.lines.line - 1, too_few_bodies(count, found)));
            }
        }
        lattice::edge_rows(&mut self.lines)?;
        Ok(true)
    }
}
