//! The soft solver in a checkpoint: a snapshot, its scales, and how far the inlets have got.

use super::exchange::Feed;
use super::flow::Region;
use super::granular::Granular;
use super::law::{Springs, Units};
use super::mixing::Materials;
use super::stepper::{Grain, Link, Snapshot, World};
use super::world::{MAX_TABLE, Survey, laws_of};
use super::{Inlet, Outlet, SoftSolver, backend};
use crate::dynamics::particle::check_stored;
use crate::dynamics::solver::Physics;
use crate::stored::{Sections, ensure, stored};
use crate::{Backend, Result};

stored! { Materials { law, common, by_kind, everywhere, by_pair } }

stored! { Units { length, mass, time } }
stored! { Grain { position, residue, image, velocity, spin, radius, mass, row, is_frozen } }
stored! { Springs { slide, roll } }
stored! { Link { first, second, springs } }
stored! { Granular { materials, inlets, outlets } }
stored! { Inlet { min, max, rate, grains, limit, seed } }
stored! { Outlet { 0 } }
stored! { enum Region { 0 => Beyond { point, normal }, 1 => Within { min, max } } }
stored! { Feed { born, inserted, tries } }

/// What was worked out from the grains that were there at the time, and so cannot be again.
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
        let (survey, Snapshot { grains, links }) = (&self.survey, self.stepper.read(true)?);
        let scales = Scales {
            kinds: survey.kinds.clone(),
            units: survey.world.units,
            range: survey.world.range,
            longest_step: survey.longest_step,
            least_diameter: survey.least_diameter,
            dt: self.dt,
        };
        sections.put("soft/scales", &scales);
        sections.put_all("soft/grains", self.ids.iter().copied().zip(grains));
        sections.put("soft/links", &links);
        let feeds: Vec<Feed> = self.feeds.iter().map(|each| each.1).collect();
        sections.put("soft/flow", &(self.next_id, self.since_exchange, feeds));
        Ok(())
    }

    pub fn restore(backend: Backend, physics: &Physics, sections: &Sections) -> Result<Self> {
        let scales: Scales = sections.take("soft/scales")?;
        let dt = scales.dt;
        let survey = scales.survey(physics)?;
        let (ids, grains): (Vec<u64>, Vec<Grain>) = sections
            .take::<Vec<(u64, Grain)>>("soft/grains")?
            .into_iter()
            .unzip();
        let is_sound = |grain: &Grain| {
            usize::from(grain.row) < survey.kinds.len()
                && grain.radius > 0.0
                && grain.position.abs().max_element() < 2.0 * survey.world.range
        };
        ensure(grains.iter().all(is_sound), "soft/grains")?;
        check_stored(grains.iter().map(|grain| survey.particle(grain)))?;

        let links: Vec<Link> = sections.take("soft/links")?;
        let joins = |link: &Link| {
            (link.first as usize) < grains.len().min(link.second as usize)
                && (link.second as usize) < grains.len() + physics.walls.len()
        };
        let is_sorted = links.is_sorted_by(|a, b| (a.first, a.second) < (b.first, b.second));
        ensure(is_sorted && links.iter().all(joins), "soft/links")?;

        let (next_id, since_exchange, feeds): (u64, u64, Vec<Feed>) = sections.take("soft/flow")?;
        let inlets = &physics.granular.inlets;
        ensure(feeds.len() == inlets.len(), "soft/flow")?;
        let inserted = (feeds.iter().map(|feed| feed.inserted)).fold(0, u64::saturating_add);
        let expected = physics.granular.expected(next_id.saturating_sub(inserted));
        let snapshot = Snapshot { grains, links };
        let (stepper, report) = backend::open(backend, expected, &survey.world, snapshot)?;
        Ok(Self {
            stepper,
            report,
            survey,
            dt,
            ids,
            next_id,
            feeds: inlets.iter().cloned().zip(feeds).collect(),
            since_exchange,
        })
    }
}

impl Scales {
    fn survey(self, physics: &Physics) -> Result<Survey> {
        let Units { length, mass, time } = self.units;
        let values = [length, mass, time, self.range, self.least_diameter, self.dt];
        let is_known = |kind: u32| self.kinds.binary_search(&kind).is_ok();
        let is_sound = values.iter().all(|&value| value.is_normal() && value > 0.0)
            && self.kinds.len().max(physics.walls.len()) <= MAX_TABLE
            && physics.granular.templates().all(|body| is_known(body.kind));
        ensure(is_sound, "soft/scales")?;
        Ok(Survey {
            world: World {
                domain: physics.domain,
                gravity: physics.gravity,
                walls: physics.walls.clone(),
                rows: self.kinds.len(),
                laws: laws_of(&self.kinds, physics)?,
                units: self.units,
                range: self.range,
            },
            kinds: self.kinds,
            longest_step: self.longest_step,
            least_diameter: self.least_diameter,
        })
    }
}
