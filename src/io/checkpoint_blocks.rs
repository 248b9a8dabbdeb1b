//! The checkpoint of many ranks. It is the file that one process would write, so any number can resume it.
//!
//! A few sections hold a list with an item for each grain or contact. In memory, each rank has its block of
//! those. Rank 0 joins them as it writes, and each rank reads just an even block of each.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::ops::Range;
use std::path::Path;

use super::common::atomic;
use super::common::fault::{Fault, Outcome, check_memory};
use crate::dynamics::checkpoint::{MAGIC, SectionWriter};
use crate::dynamics::migration::VERSION;
use crate::dynamics::soft::words_per_item;
use crate::observe::PressureGauge;
use crate::stored::{Sections, Stored, Words};
use crate::{Checkpoint, Probe, Ranks, Result};

/// Whatever comes before a list in its section is taken to be shorter than this.
const LONGEST_HEAD: usize = 1 << 16;

/// Where a section's list is.
struct List {
    /// The position of its length, which its items follow.
    at: usize,
    items: usize,
    /// What each item adds to the length, and the words that it takes.
    length_each: usize,
    words_each: usize,
}

impl List {
    /// `None` if the section has no such list. `words` need only be its start.
    fn of(name: &str, words: &[u64]) -> Option<Self> {
        fn skip<T: Stored>(words: &mut Words) -> Option<()> {
            T::take(words).map(drop)
        }
        let mut rest = words.iter();
        let (length_each, words_each) = match name {
            "soft/probes" => skip::<(Vec<Probe>, Vec<f64>)>(&mut rest).map(|()| (1, 3)),
            "kept/run/series" => skip::<PressureGauge>(&mut rest).map(|()| (1, 4)),
            "kept/labels/ids" => Some((1, 1)),
            "kept/labels/images" => Some((3, 3)),
            _ => words_per_item(name),
        }?;
        Some(Self {
            at: words.len() - rest.len(),
            items: usize::take(&mut rest)? / length_each,
            length_each,
            words_each,
        })
    }

    fn words(&self) -> Range<usize> {
        self.at + 1..(self.at + 1).saturating_add(self.items.saturating_mul(self.words_each))
    }
}

impl Checkpoint {
    /// [`save`](Self::save), for a checkpoint of which each rank has a block.
    pub(crate) fn save_blocks(&self, path: &Path, ranks: &Ranks) -> Result<()> {
        let written = match ranks.is_root() {
            true => atomic::replace(path, |out| self.write_blocks(out, ranks)).map(drop),
            false => self.write_blocks(io::sink(), ranks),
        };
        written.map_err(|fault| fault.in_file(path))
    }

    /// The whole checkpoint on rank 0, and `None` on the others.
    pub(crate) fn joined(&self, ranks: &Ranks) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        (self.write_blocks(&mut bytes, ranks))
            .map_err(|fault| fault.in_file("a checkpoint".as_ref()))?;
        ranks
            .is_root()
            .then(|| Self::from_bytes(&bytes))
            .transpose()
    }

    /// Only what rank 0 writes is a checkpoint.
    fn write_blocks(&self, out: impl Write, ranks: &Ranks) -> Outcome<()> {
        let mut writer = SectionWriter::new(out, self.sections.0.len())?;
        for (name, words) in &self.sections.0 {
            let Some(list) = List::of(name, words) else {
                writer.heading(name, words.len())?;
                writer.words(words)?;
                continue;
            };
            let total = ranks.total(list.items);
            ranks.check()?;
            writer.heading(name, words.len() + (total - list.items) * list.words_each)?;
            writer.words(&words[..list.at])?;
            writer.words(&[(total * list.length_each) as u64])?;
            ranks.stream(&words[list.words()], |run| Outcome::Ok(writer.words(run)?))?;
            writer.words(&words[list.words().end..])?;
        }
        Ok(writer.finish()?)
    }

    /// [`open`](Self::open), which gives each rank its block.
    pub(crate) fn open_block(path: &Path, ranks: &Ranks) -> Result<Self> {
        if ranks.is_alone() {
            return Self::open(path);
        }
        let read = || -> Outcome<Sections> {
            let mut file = WordReader(BufReader::new(File::open(path)?));
            let words = (file.0.get_ref().metadata()?.len() / 8) as usize;
            if ranks.is_root() {
                file.verify(words)?;
            }
            ranks.gather(true)?;
            file.sections(words, ranks)
        };
        let sections = read().map_err(|fault| fault.in_file(path))?;
        Ok(Self { sections })
    }
}

struct WordReader(BufReader<File>);

impl WordReader {
    fn read(&mut self, range: Range<usize>) -> Outcome<Vec<u64>> {
        check_memory(range.len(), "words of checkpoint", 8)?;
        self.0.seek(io::SeekFrom::Start(8 * range.start as u64))?;
        let mut words = vec![0_u64; range.len()];
        self.0.read_exact(bytemuck::cast_slice_mut(&mut words))?;
        words
            .iter_mut()
            .for_each(|word| *word = u64::from_le(*word));
        Ok(words)
    }

    /// Checks the start and the checksum of a file of so many words.
    fn verify(&mut self, words: usize) -> Outcome<()> {
        if words < 4 || self.read(0..1)? != [u64::from_le_bytes(*MAGIC)] {
            return Err(Fault::new("it does not start as a cellide checkpoint does"));
        }
        let mut checksum = crc32fast::Hasher::new();
        for start in (0..words - 1).step_by(LONGEST_HEAD) {
            let run = self.read(start..(words - 1).min(start + LONGEST_HEAD))?;
            checksum.update(
                run.iter()
                    .map(|word| word.to_le_bytes())
                    .collect::<Vec<_>>()
                    .as_flattened(),
            );
        }
        if self.read(words - 1..words)? != [u64::from(checksum.finalize())] {
            return Err(Fault::new(
                "it is damaged or cut short, since its checksum is wrong; use an earlier copy",
            ));
        }
        match self.read(1..2)?[0] {
            VERSION => Ok(()),
            version => Err(Fault::new(format!(
                "its format has version {version}, and many ranks read only version {VERSION}; resume it in one process first"
            ))),
        }
    }

    fn sections(&mut self, words: usize, ranks: &Ranks) -> Outcome<Sections> {
        let malformed = || Fault::new("its sections are malformed");
        let mut sections = Sections::default();
        let mut next = 3;
        for _ in 0..self.read(2..3)?[0] {
            let head = self.read(next..words.min(next + LONGEST_HEAD))?;
            let mut rest = head.iter();
            let (name, length): (String, usize) = Stored::take(&mut rest).ok_or_else(malformed)?;
            let start = next + head.len() - rest.len();
            next = start
                .checked_add(length)
                .filter(|&end| end < words)
                .ok_or_else(malformed)?;
            let contents = match List::of(&name, &rest.as_slice()[..length.min(rest.len())]) {
                None => self.read(start..next)?,
                Some(list) if list.words().end > length => return Err(malformed()),
                Some(list) => {
                    let block = ranks.block(list.items);
                    let [first, end] = [block.start, block.end]
                        .map(|item| start + list.words().start + item * list.words_each);
                    let mut contents = rest.as_slice()[..list.at].to_vec();
                    contents.push((block.len() * list.length_each) as u64);
                    contents.extend(self.read(first..end)?);
                    contents.extend(self.read(start + list.words().end..next)?);
                    contents
                }
            };
            sections.0.insert(name, contents);
        }
        Ok(sections)
    }
}
