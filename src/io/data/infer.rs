//! The atom style of a file that does not name it. A style is ruled out if LAMMPS would refuse the
//! file in that style.

use super::header::Header;
use super::style::Style;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::text::number;
use crate::io::frame::Frame;

/// The styles that are considered unless the header counts something that needs another.
const COMMON: [&str; 5] = ["sphere", "atomic", "charge", "molecular", "full"];

const ADVICE: &str = "write the style as in `Atoms # sphere`, or name the columns with `columns`";

/// The styles that the header and the first row allow. If `sphere` is one, it comes first.
pub fn candidates(row: &[&str], header: &Header) -> Result<Vec<Style>, String> {
    let is_allowed = |style: &Style| match header.counted[..] {
        [] => COMMON.contains(&style.name),
        ref all => all.iter().all(|counted| *counted == style.counted),
    };
    let fits = |style: &Style| fits(style, row, header);
    let mut styles: Vec<Style> = Style::all().filter(is_allowed).filter(fits).collect();
    // A type may be written as `1.0`, but where there is a choice, that is a charge or a diameter.
    let has_plain_type = |style: &Style| {
        let mut columns = style.names(row.len()).into_iter().zip(row);
        columns.any(|(name, word)| name == "type" && !word.contains(['.', ',']))
    };
    if styles.iter().any(has_plain_type) {
        styles.retain(has_plain_type);
    }
    // Only a hybrid style is left to hold what the header counts. Its third column is x, so a row
    // that looks like another style's is more likely a mistake.
    if styles.is_empty()
        && !header.counted.is_empty()
        && !Style::all().any(|style| ["sphere", "charge"].contains(&style.name) && fits(&style))
        && (row.get(2)).is_some_and(|word| word.contains('.') || !is_type(word, header))
    {
        styles.extend(Style::named("hybrid"));
    }
    if styles.is_empty() {
        let width = row.len();
        return Err(format!(
            "the header and a first row of {width} values fit no common atom style; {ADVICE}"
        ));
    }
    Ok(styles)
}

fn fits(style: &Style, row: &[&str], header: &Header) -> bool {
    let names = style.names(row.len());
    let is_valid = |(&name, &word): (&&str, &&str)| match name {
        "type" => is_type(word, header),
        "density" => number(word).is_some_and(|density| density > 0.0),
        "ix" | "iy" | "iz" => number(word).is_some_and(|count| count.fract() == 0.0),
        _ if name.ends_with("flag") => matches!(word, "0" | "1"),
        _ => true,
    };
    names.len() == row.len() && names.iter().zip(row).all(is_valid)
}

/// Whether a word is a label, or a number from 1 to the header's count of types.
fn is_type(word: &str, header: &Header) -> bool {
    let most = header.types.unwrap_or(u64::MAX) as f64;
    number(word).is_none_or(|kind| kind.fract() == 0.0 && (1.0..=most).contains(&kind))
}

/// Holds every row, as read in some style, to the rules that the first one met.
pub fn check_rows(frame: &Frame, header: &Header) -> Result<(), String> {
    let mut names = frame.types.iter().flat_map(|types| types.names());
    if let Some(name) = names.find(|name| !is_type(name, header)) {
        let name = excerpt(name);
        return Err(format!(
            "the type {name} is not among the header's atom types"
        ));
    }
    match frame.masses.iter().flatten().any(|&mass| mass == 0.0) {
        true => Err("an atom has no mass".to_owned()),
        false => Ok(()),
    }
}

/// The frame, given the outcome of reading the file in each candidate style. `line` is that of the
/// title `Atoms`.
pub fn choose(line: u64, readings: Vec<(&str, Outcome<Frame>)>) -> Outcome<Frame> {
    let mut names = Vec::new();
    let mut frames = Vec::new();
    let mut reasons = Vec::new();
    for (name, reading) in readings {
        match reading {
            Ok(frame) => {
                names.push(name);
                frames.push(frame);
            }
            Err(Fault::Content { line, reason }) => {
                let place = line.map_or(String::new(), |line| format!("line {line}: "));
                reasons.push(format!("as {name}, {place}{reason}"));
            }
            Err(fault) => return Err(fault),
        }
    }
    let Some(mut frame) = frames.pop() else {
        let reasons = reasons.join("; ");
        let reason = format!("the file names no atom style, and cannot be read: {reasons}");
        return Err(Fault::at(line, reason));
    };
    let doubt = format!("the rows could be of the atom style {}", names.join(" or "));
    for other in frames {
        if other.geometry != frame.geometry {
            return Err(Fault::at(line, format!("{doubt}; {ADVICE}")));
        }
        if other.types != frame.types {
            log::warn!("{doubt}, so the types, and masses by type, are not read; {ADVICE}");
            frame.types = None;
            frame.masses = None;
        }
    }
    Ok(frame)
}
