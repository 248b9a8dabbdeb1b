//! The soft solver in a checkpoint: a snapshot, its scales, and how far the inlets have got.

use super::backend;
use super::flow::{Outlet, Region};
use super::granular::Granular;
use super::history::{ContactKey, History, SavedContact, columns};
use super::inlet::Feed;
use super::law::{Declaration, TERMS, TermId, Units};
use super::model::{MAX_TABLE, Model, laws_of, reach_of};
use super::probe::Crossings;
use super::solver::SoftSolver;
use super::stepper::{Cause, Grain, Halt, Snapshot, World};
use crate::Ranks;
use crate::dynamics::particle::check_stored;
use crate::dynamics::solver::Physics;
use crate::stored::{Sections, Stored, Words, ensure, stored};
use crate::{Backend, Result};

stored! { Units { length, mass, time } }
stored! { Grain { position, residue, image, velocity, spin, radius, mass, row, is_frozen } }
stored! { Halt { grain, cause } }
stored! { enum Cause { 0 => Crushed, 1 => TooFast, 2 => OutOfRange } }
stored! { ContactKey { grain, partner } }
stored! { Granular { materials, inlets, outlets } }
stored! { Outlet { 0 } }
stored! { enum Region { 0 => Beyond { point, normal }, 1 => Within { min, max } } }

const INLET_OPTIONS: &str = "inlets/options";
const FEED_AMOUNTS: &str = "soft/flow/amounts";

impl Granular {
    /// Writes its own section, and one for each later addition that is in use.
    pub fn store(&self, sections: &mut Sections) {
        sections.put("granular", self);
        self.materials.put_extras(sections);
        let options = self.inlets.iter().map(|inlet| inlet.options.clone());
        if options.clone().any(|each| each != Default::default()) {
            sections.put_all(INLET_OPTIONS, options);
        }
    }

    /// The inlets and the outlets have yet to be checked.
    pub fn restore(sections: &Sections) -> Result<Self> {
        let mut granular: Self = sections.take("granular")?;
        granular.materials.take_extras(sections)?;
        granular.materials.check()?;
        if let Some(options) = sections.take_optional::<Vec<_>>(INLET_OPTIONS)? {
            ensure(options.len() == granular.inlets.len(), INLET_OPTIONS)?;
            (granular.inlets.iter_mut().zip(options)).for_each(|(inlet, own)| inlet.options = own);
        }
        Ok(granular)
    }
}

/// Stores the histories of sliding and rolling. The [`extra_terms`] have their own sections.
impl Stored for SavedContact {
    fn put(&self, words: &mut Vec<u64>) {
        let history = &self.history;
        (
            self.key,
            history.get(TermId::Sliding),
            history.get(TermId::Rolling),
        )
            .put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (key, sliding, rolling) = Stored::take(words)?;
        let mut history = History::default();
        history.set(TermId::Sliding, sliding);
        history.set(TermId::Rolling, rolling);
        Some(Self { key, history })
    }
}

/// Each other term that has a history, and its section. That holds the term's numbers for each
/// contact in turn, and is absent if they are all zero.
fn extra_terms() -> impl Iterator<Item = (&'static Declaration, String)> {
    TERMS
        .iter()
        .filter(|term| !matches!(term.id, TermId::Sliding | TermId::Rolling))
        .filter(|term| !term.history.is_empty())
        .map(|term| (term, format!("soft/history/{}", term.name)))
}

fn put_contacts(contacts: &Vec<SavedContact>, sections: &mut Sections, ranks: &Ranks) {
    sections.put("soft/links", contacts);
    for (term, section) in extra_terms() {
        let numbers = contacts
            .iter()
            .flat_map(|contact| &contact.history.0[columns(term.id)]);
        if ranks.any(numbers.clone().any(|&number| number != 0.0)) {
            sections.put(&section, &numbers.copied().collect::<Vec<f64>>());
        }
    }
}

fn take_contacts(sections: &Sections) -> Result<Vec<SavedContact>> {
    let mut contacts: Vec<SavedContact> = sections.take("soft/links")?;
    for (term, section) in extra_terms() {
        if let Some(numbers) = sections.take_optional::<Vec<f64>>(&section)? {
            let width = term.history.len();
            ensure(numbers.len() == contacts.len() * width, &section)?;
            for (contact, numbers) in contacts.iter_mut().zip(numbers.chunks(width)) {
                contact.history.0[columns(term.id)].copy_from_slice(numbers);
            }
        }
    }
    Ok(contacts)
}

/// Values that were derived from the grains at the start. Those grains may have moved or left, so
/// the values must be stored.
struct Scales {
    kinds: Vec<u32>,
    units: Units,
    range: f64,
    longest_step: f64,
    least_diameter: f64,
    dt: f64,
}

stored! { Scales { kinds, units, range, longest_step, least_diameter, dt } }

impl SoftSolver {
    pub(super) fn store(&self, sections: &mut Sections) -> Result<()> {
        let model = &self.model;
        let Snapshot { grains, contacts } = self.stepper.read(true)?;
        let scales = Scales {
            kinds: model.kinds.clone(),
            units: model.world.units,
            range: model.world.range,
            longest_step: model.longest_step,
            least_diameter: model.least_diameter,
            dt: self.dt,
        };
        sections.put("soft/scales", &scales);
        sections.put_all("soft/grains", self.ids.iter().copied().zip(grains));
        put_contacts(&contacts, sections, &self.ranks);
        let feeds = || self.feeds.iter().map(|(_, feed)| feed);
        let counts: Vec<_> = feeds()
            .map(|feed| (feed.born, feed.inserted, feed.tries))
            .collect();
        sections.put("soft/flow", &(self.next_id, self.since_exchange, counts));
        if !self.feeds.is_empty() {
            sections.put_all(
                FEED_AMOUNTS,
                feeds().map(|feed| (feed.mass, feed.volume_left)),
            );
        }
        if !self.probes().is_empty() {
            sections.put("soft/probes", &self.crossings);
        }
        Ok(())
    }

    pub fn restore(
        backend: Backend,
        physics: &Physics,
        sections: &Sections,
        age: f64,
    ) -> Result<Self> {
        let scales: Scales = sections.take("soft/scales")?;
        let dt = scales.dt;
        let ranks = &physics.ranks;
        let mut model = scales.model(physics)?;
        let (ids, grains): (Vec<u64>, Vec<Grain>) = sections
            .take::<Vec<(u64, Grain)>>("soft/grains")?
            .into_iter()
            .unzip();
        let is_sound = |grain: &Grain| {
            usize::from(grain.row) < model.kinds.len()
                && grain.radius > 0.0
                && grain.position.abs().max_element() < 2.0 * model.world.range
        };
        ensure(grains.iter().all(is_sound), "soft/grains")?;
        check_stored(grains.iter().map(|grain| model.particle(grain)))?;

        let radii = grains.iter().map(|grain| grain.radius);
        let radii = radii.chain(physics.granular.templates().map(|body| body.radius));
        model.world.reach = reach_of(&model.world.laws, ranks.max(radii.fold(0.0, f64::max)));

        let mut contacts = take_contacts(sections)?;
        let total = ranks.total(grains.len());
        let joins = |saved: &SavedContact| {
            (saved.key.grain as usize) < total.min(saved.key.partner as usize)
                && (saved.key.partner as usize) < total + physics.walls.part_count() as usize
        };
        ensure(contacts.iter().all(joins), "soft/links")?;
        if !ranks.is_alone() {
            let to_holder = |saved: SavedContact| {
                (
                    ranks.holder_of(saved.key.grain as usize, total),
                    (saved.key, saved.history.0),
                )
            };
            let delivered = ranks
                .deliver(contacts.into_iter().map(to_holder))?
                .into_iter();
            contacts = delivered
                .map(|(key, numbers)| SavedContact {
                    key,
                    history: History(numbers),
                })
                .collect();
        }
        ensure(contacts.is_sorted_by(|a, b| a.key < b.key), "soft/links")?;
        move_to_faces(&mut contacts, (&grains, total), physics, age);

        let (next_id, since_exchange, counts): (u64, u64, Vec<_>) = sections.take("soft/flow")?;
        let inlets = &physics.granular.inlets;
        ensure(counts.len() == inlets.len(), "soft/flow")?;
        let amounts: Option<Vec<_>> = sections.take_optional(FEED_AMOUNTS)?;
        ensure(
            amounts.as_ref().is_none_or(|all| all.len() == inlets.len()),
            FEED_AMOUNTS,
        )?;
        let feed = |(number, (born, inserted, tries))| {
            // An older checkpoint has only the count, which gives the mass to within sampling error.
            let grains = &inlets[number as usize].grains;
            let masses = grains.iter().map(|body| physics.granular.mass_of(body));
            let estimate = (
                inserted as f64 * masses.sum::<f64>() / grains.len() as f64,
                None,
            );
            let (mass, volume_left) = amounts
                .as_ref()
                .map_or(estimate, |all| all[number as usize]);
            Feed {
                inserted,
                tries,
                mass,
                volume_left,
                ..Feed::new(born)
            }
        };
        let feeds: Vec<Feed> = (0_u32..).zip(counts).map(feed).collect();
        let inserted = (feeds.iter().map(|feed| feed.inserted)).fold(0, u64::saturating_add);
        let expected = physics
            .granular
            .expected(next_id.saturating_sub(inserted), physics.domain.dim());
        let crossings: Crossings = sections.take_optional("soft/probes")?.unwrap_or_default();
        ensure(
            crossings.is_sound(grains.len(), &physics.domain),
            "soft/probes",
        )?;
        let snapshot = Snapshot { grains, contacts };
        let (stepper, report) = backend::open(backend, expected, &model.world, snapshot, ranks)?;
        Ok(Self {
            ranks: ranks.clone(),
            stepper,
            report,
            model,
            dt,
            ids,
            next_id,
            feeds: inlets.iter().cloned().zip(feeds).collect(),
            since_exchange,
            crossings,
        })
    }
}

/// If this section lists every grain or contact: what each adds to its length, and the words that each takes.
#[cfg(feature = "io")]
pub(crate) fn words_per_item(section: &str) -> Option<(usize, usize)> {
    let of_term = extra_terms().find(|(_, name)| name == section);
    match section {
        "soft/grains" => Some((1, 20)),
        "soft/links" => Some((1, 8)),
        _ => of_term.map(|(term, _)| (term.history.len(), term.history.len())),
    }
}

/// An older checkpoint has one contact with the inside of a box or a can. That is the nearest face's.
fn move_to_faces(
    contacts: &mut [SavedContact],
    (grains, total): (&[Grain], usize),
    physics: &Physics,
    age: f64,
) {
    let first = physics.ranks.block(total).start;
    let placed: Vec<_> = physics.walls.placed(age).collect();
    for ContactKey { grain, partner } in contacts.iter_mut().map(|saved| &mut saved.key) {
        let wall = (*partner as usize).wrapping_sub(total);
        let Some(whole) = placed
            .get(wall)
            .filter(|wall| wall.surface.field().is_some())
        else {
            continue;
        };
        let position = grains[*grain as usize - first].position;
        let gap = |&face: &u32| {
            whole
                .face_clearance(face, position, 0.0, &physics.lattice)
                .gap
        };
        let nearest = (0..whole.surface.faces()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        *partner = total as u32 + physics.walls.parts(wall).start + nearest.unwrap_or(0);
    }
    contacts.sort_by_key(|saved| saved.key);
}

impl Scales {
    fn model(self, physics: &Physics) -> Result<Model> {
        let Units { length, mass, time } = self.units;
        let values = [length, mass, time, self.range, self.least_diameter, self.dt];
        let is_known = |kind: u32| self.kinds.binary_search(&kind).is_ok();
        let is_sound = values.iter().all(|&value| value.is_normal() && value > 0.0)
            && self.kinds.len().max(physics.walls.len()) <= MAX_TABLE
            && physics.granular.templates().all(|body| is_known(body.kind));
        ensure(is_sound, "soft/scales")?;
        Ok(Model {
            world: World {
                domain: physics.domain,
                gravity: physics.gravity,
                walls: physics.walls.clone(),
                rows: self.kinds.len(),
                laws: laws_of(&self.kinds, physics)?,
                // It is set once the grains have been read.
                reach: 0.0,
                units: self.units,
                range: self.range,
            },
            kinds: self.kinds,
            longest_step: self.longest_step,
            least_diameter: self.least_diameter,
        })
    }
}
