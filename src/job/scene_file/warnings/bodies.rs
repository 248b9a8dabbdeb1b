//! Warnings about groups of bodies and inlets.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Review, UsedMaterial, Warnings, cite, has_soft_preset, material_of};
use crate::job::scene_file::bodies::Start;
use crate::job::scene_file::node::Node;
use crate::scene::Preset;
use crate::stored::stored;
use crate::{Error, Form, Inlet, Particle, Solver};

/// Bodies of the default mass are suspect above this density. In SI units it is four times that of
/// the densest metal, and a ball of 1 kg reaches it at 2.7 cm across.
const DENSEST: f64 = 1e5;

/// Gravity of this strength shows that a scene is in SI units.
const EARTH_GRAVITY: std::ops::Range<f64> = 9.7..10.01;

/// A summary of the bodies of one `[[bodies]]` or `[[inlet]]`.
pub struct Group<'a> {
    /// None for a frame that was given, and for a preset's bodies if they have no table.
    pub table: Option<&'a Node>,
    pub kinds: BTreeMap<u32, Tally>,
    has_masses: bool,
    pub has_own_box: bool,
    /// Whether the preset arranged the bodies.
    is_presets: bool,
}

/// A group's bodies of one kind.
#[derive(Clone, Default)]
pub struct Tally {
    pub has_spheres: bool,
    /// How many are not frozen. The mass and the volume are the sums over those.
    pub free: usize,
    mass: f64,
    volume: f64,
}

impl<'a> Group<'a> {
    pub fn all_of(start: &Start, tables: &'a [Node]) -> Vec<Self> {
        let mut groups = Vec::new();
        let mut first = 0;
        for (number, source) in start.sources.iter().enumerate() {
            let ids = first..first + source.count;
            first = ids.end;
            let forms = start.forms.get(ids.clone()).unwrap_or_default();
            groups.push(Self {
                table: tables.get(number),
                kinds: start
                    .labels
                    .ranks
                    .reduce(tally(&start.particles[ids], forms), joined),
                has_masses: source.has_masses,
                has_own_box: source.has_own_box,
                is_presets: number == 0 && start.preset_count > 0,
            });
        }
        groups
    }

    pub fn of_inlet(table: &'a Node, inlet: &Inlet) -> Self {
        Self {
            table: Some(table),
            kinds: tally(&inlet.grains, &[]),
            has_masses: table.all("mix").iter().any(|part| part.has("mass")),
            has_own_box: false,
            is_presets: false,
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.table?.get(key)
    }

    /// Whether the heap's inlet pours these bodies in.
    pub fn is_poured(&self, preset: Option<Preset>) -> bool {
        self.is_presets && preset == Some(Preset::Heap)
    }

    fn free_kinds(&self) -> impl Iterator<Item = (u32, &Tally)> {
        let each = self.kinds.iter().map(|(&kind, tally)| (kind, tally));
        each.filter(|(_, tally)| tally.free > 0)
    }
}

stored! { Tally { has_spheres, free, mass, volume } }

/// The tallies of two ranks' blocks together.
fn joined(mut ours: BTreeMap<u32, Tally>, theirs: BTreeMap<u32, Tally>) -> BTreeMap<u32, Tally> {
    for (kind, more) in theirs {
        let tally = ours.entry(kind).or_default();
        tally.has_spheres |= more.has_spheres;
        tally.free += more.free;
        tally.mass += more.mass;
        tally.volume += more.volume;
    }
    ours
}

/// `forms` may be empty, if all the bodies are spheres.
fn tally(bodies: &[Particle], forms: &[Form]) -> BTreeMap<u32, Tally> {
    let mut kinds = BTreeMap::<u32, Tally>::new();
    for (index, body) in bodies.iter().enumerate() {
        let form = forms.get(index).unwrap_or(&Form::SPHERE);
        let tally = kinds.entry(body.kind).or_default();
        tally.has_spheres |= form.half_extents.is_none();
        if !body.is_frozen {
            tally.free += 1;
            tally.mass += body.mass;
            tally.volume += form.volume(body.radius);
        }
    }
    kinds
}

impl Review<'_> {
    pub(super) fn check_groups(&self, materials: &[UsedMaterial], found: &mut Warnings) {
        for group in self.groups.iter().filter(|group| !group.kinds.is_empty()) {
            if self.solver != Solver::Rigid {
                let reason = "only the rigid solver keeps orientations";
                found.no_effect(group.get("orientation"), reason);
            }
            if group.free_kinds().next().is_none() {
                for key in ["mass", "velocity", "spin", "temperature"] {
                    found.no_effect(group.get(key), "the bodies are frozen");
                }
                continue;
            }
            self.check_motion(group, found);
            self.check_mass(group, materials, found);
        }
    }

    fn check_motion(&self, group: &Group, found: &mut Warnings) {
        if self.solver.is_smooth() {
            let reason = format!("the {} solver has no friction", self.solver);
            found.no_effect(group.get("spin"), &reason);
        }
        if group.is_poured(self.preset) {
            for key in ["packing", "offset", "velocity", "temperature"] {
                found.no_effect(group.get(key), "the heap's inlet pours these grains in");
            }
        } else if group.is_presets && has_soft_preset(self.preset) {
            found.no_effect(
                group.get("temperature"),
                "the preset's grains start at rest",
            );
        } else if let Some(thermostat) = self.root.get("temperature")
            // Scattered bodies would be at rest without the key, and could not be scaled.
            && group.has_own_box
            && self.groups.len() == 1
            && thermostat.line().is_some()
        {
            let reason = format!("{} rescales the speeds at the start", cite(thermostat));
            found.no_effect(group.get("temperature"), &reason);
        }
    }

    fn check_mass(&self, group: &Group, materials: &[UsedMaterial], found: &mut Warnings) {
        let mut density = None;
        let mut without_density = Tally::default();
        for (kind, tally) in group.free_kinds() {
            match material_of(kind, materials).and_then(|table| table.get("density")) {
                Some(node) => density = Some(node),
                None => {
                    without_density.free += tally.free;
                    without_density.mass += tally.mass;
                    without_density.volume += tally.volume;
                }
            }
        }
        match (group.get("mass"), density) {
            (Some(mass), Some(density)) if without_density.free == 0 => {
                let reason = format!("has no effect on the masses, which {} sets", cite(density));
                found.0.push(mass.error(reason));
            }
            (None, _) if !group.has_masses => self.check_weight(group, &without_density, found),
            _ => {}
        }
    }

    /// Warns if `bodies` of the default mass are far denser than any real substance.
    fn check_weight(&self, group: &Group, bodies: &Tally, found: &mut Warnings) {
        let density = bodies.mass / bodies.volume;
        // Hard spheres are mostly run in reduced units, where any size may have a mass of 1.
        let is_real = !self.solver.is_smooth() || EARTH_GRAVITY.contains(&self.gravity());
        let mut later = self
            .root
            .all("stage")
            .iter()
            .flat_map(|stage| stage.all("material"));
        if !(is_real && density.is_finite() && density > DENSEST)
            || later.any(|table| table.has("density"))
        {
            return;
        }
        let remedy = match self.solver.is_smooth() {
            true => "give them a mass",
            false => "give their material a density, or give them a mass",
        };
        let reason = format!(
            "with no density and no mass, a body weighs 1; in SI units that is a kilogram, and \
             a density of {density:.1e} kg/m³; {remedy}"
        );
        found.0.push(match group.table {
            Some(table) => table.error(reason),
            None => Error::setting("bodies", reason).into(),
        });
    }

    /// The strength of the scene's own gravity at the start.
    fn gravity(&self) -> f64 {
        let mut gravity = DVec3::ZERO;
        for (axis, part) in self.root.all("gravity").iter().take(3).enumerate() {
            gravity[axis] = part.number().unwrap_or(0.0);
        }
        gravity.length()
    }
}
