//! Warnings about the constants of contacts, and the types that select them.
//!
//! Several keys can set the same constant, and which of them wins depends on what touches. So every
//! kind of contact that the scene allows is gone through. A key has no effect if it bears on some
//! of them, and decides none. A key that bears on none is part of a library, and is left alone.

use std::collections::{BTreeMap, BTreeSet};

use super::{Review, UsedMaterial, Warnings, cite, kind_of, material_of};
use crate::Solver;
use crate::contact::Coefficient;
use crate::io::Labels;
use crate::job::scene_file::node::{Node, Read};
use crate::job::scene_file::physics::{is_used, keeps_preset_materials};
use crate::scene::Preset;

/// An unused material is taken for a misspelling if its type is at least this similar to one that
/// has no material. That is one letter in four.
const MISSPELT: f64 = 0.75;

/// One side of a contact.
#[derive(Clone, Copy)]
struct Side<'a> {
    kind: u32,
    material: Option<&'a Node>,
    is_free: bool,
    is_sphere: bool,
    is_wall: bool,
    /// A wall's own restitution.
    restitution: Option<&'a Node>,
}

/// What sets a constant directly, in place of the materials.
#[derive(Clone, Copy)]
enum Setter<'a> {
    Key(&'a Node),
    Preset,
}

/// What becomes of a key in one contact.
#[derive(Clone, Copy)]
enum Verdict<'a> {
    Decides,
    Overridden(Setter<'a>),
    Moot(&'static str),
}

/// The tables that set constants, and the verdicts on their keys so far.
struct Constants<'a> {
    review: &'a Review<'a>,
    /// The preset, if its constants apply.
    preset: Option<Preset>,
    /// The interactions for all contacts, and those for two kinds, of which the lower comes first.
    everywhere: Vec<&'a Node>,
    by_pair: BTreeMap<[u32; 2], Vec<&'a Node>>,
    /// Whether anything gives a stiffness. If not, soft grains are smooth by default.
    has_stiffness: bool,
    /// By the address of the key.
    verdicts: BTreeMap<*const Node, (&'a Node, Verdict<'a>)>,
}

impl Review<'_> {
    pub(super) fn check_constants(
        &self,
        materials: &[UsedMaterial],
        labels: &Labels,
        found: &mut Warnings,
    ) -> Read<()> {
        let mut constants = Constants::new(self, materials, labels)?;
        let of_materials = materials.iter().filter_map(|material| material.kind);
        let of_pairs = constants.by_pair.keys().flatten().copied();
        let named: BTreeSet<u32> = of_materials.chain(of_pairs).collect();
        let sides = self.sides(materials, &named);
        for first in sides.iter().filter(|side| side.is_free) {
            for second in &sides {
                constants.judge_contact([first, second]);
            }
        }
        constants.report(found);

        if self.walls.is_empty() {
            found.no_effect(self.root.get("wall_restitution"), "the scene has no walls");
        }
        for wall in &self.walls {
            // Without the key, a wall would be of kind 0.
            if !named.contains(&wall.kind) && !named.contains(&0) {
                let key = wall.table.and_then(|table| table.get("type"));
                found.no_effect(key, "no [[material]] or [[interaction]] is for this type");
            }
        }
        let mut latest = BTreeMap::new();
        for material in materials {
            if let Some(earlier) = latest.insert(material.kind, material.table)
                && !is_override_of(material.table, earlier)
            {
                let reason = format!("{} replaces it whole", cite(material.table));
                found.no_effect(Some(earlier), &reason);
            }
        }
        self.check_spelling(&named, labels, found);
        Ok(())
    }

    /// The sides that contacts can have. The kinds that no table names are alike, so one of them
    /// stands for all.
    fn sides<'a>(&'a self, materials: &[UsedMaterial<'a>], named: &BTreeSet<u32>) -> Vec<Side<'a>> {
        let side = |kind| Side {
            kind,
            material: material_of(kind, materials),
            is_free: false,
            is_sphere: false,
            is_wall: false,
            restitution: None,
        };
        let mut of_bodies = BTreeMap::new();
        for (&kind, tally) in self.groups.iter().flat_map(|group| &group.kinds) {
            let side = of_bodies
                .entry(named.get(&kind))
                .or_insert_with(|| side(kind));
            side.is_free |= tally.free > 0;
            side.is_sphere |= tally.has_spheres;
        }
        let of_walls = self.walls.iter().map(|wall| {
            let key = |key| wall.table.and_then(|table| table.get(key));
            Side {
                is_wall: true,
                is_sphere: key("shape").and_then(|shape| shape.text().ok()) == Some("sphere"),
                restitution: key("restitution"),
                ..side(wall.kind)
            }
        });
        of_bodies.into_values().chain(of_walls).collect()
    }

    fn check_spelling(&self, named: &BTreeSet<u32>, labels: &Labels, found: &mut Warnings) {
        let of_bodies = self
            .groups
            .iter()
            .flat_map(|group| group.kinds.keys().copied());
        let kinds = of_bodies.chain(self.walls.iter().map(|wall| wall.kind));
        let unnamed: BTreeSet<u32> = kinds.filter(|kind| !named.contains(kind)).collect();
        let tables = self
            .root
            .all("material")
            .iter()
            .chain(self.root.all("interaction"));
        for table in tables.filter(|table| !is_used(table, labels)) {
            for node in table.get("type").into_iter().chain(table.all("between")) {
                let name = node.name().unwrap_or_default();
                let is_similar = |known: &&str| {
                    let [name, known] = [&name[..], known].map(str::to_lowercase);
                    strsim::normalized_damerau_levenshtein(&name, &known) >= MISSPELT
                };
                let mut known = unnamed.iter().map(|&kind| labels.name_of(kind));
                if labels.kind_named(&name).is_err()
                    && let Some(known) = known.find(is_similar)
                {
                    let reason = format!("nothing is of the type {name:?}; is {known:?} meant?");
                    found.no_effect(Some(node), &reason);
                }
            }
        }
    }
}

/// Whether `winner` comes from outside the file, and `loser` from within. That is done on purpose.
fn is_override_of(winner: &Node, loser: &Node) -> bool {
    winner.line().is_none() && loser.line().is_some()
}

impl<'a> Constants<'a> {
    fn new(review: &'a Review<'a>, materials: &[UsedMaterial], labels: &Labels) -> Read<Self> {
        let root = review.root;
        let preset = match review.preset {
            Some(preset) if keeps_preset_materials(root, preset, review.solver, labels)? => {
                Some(preset)
            }
            _ => None,
        };
        let mut constants = Self {
            review,
            preset,
            everywhere: Vec::new(),
            by_pair: BTreeMap::new(),
            has_stiffness: preset.is_some() || !materials.is_empty(),
            verdicts: BTreeMap::new(),
        };
        let tables = root.all("interaction").iter();
        for table in tables.filter(|table| is_used(table, labels)) {
            constants.has_stiffness |= table.has("stiffness");
            if let [a, b] = table.all("between") {
                let mut kinds = [kind_of(a, labels)?, kind_of(b, labels)?];
                kinds.sort_unstable();
                constants.by_pair.entry(kinds).or_default().push(table);
            } else {
                constants.everywhere.push(table);
            }
        }
        Ok(constants)
    }

    fn judge_contact(&mut self, sides: [&Side<'a>; 2]) {
        let review = self.review;
        let is_rigid = review.solver == Solver::Rigid;
        let moot_if = |holds: bool, reason| holds.then_some(reason);

        let stiffness = moot_if(is_rigid, "rigid bodies do not deform");
        self.judge(sides, "stiffness", &["modulus", "poisson"], stiffness);
        let is_reported = review.discrete_response() == Some("report");
        let damping = moot_if(
            is_reported,
            "under the response \"report\" nothing rebounds",
        );
        self.judge(sides, "damping", &["restitution"], damping);
        let tangential = moot_if(self.is_smooth(sides), "its contacts have no friction");
        self.judge(sides, "tangential_stiffness", &[], tangential);
        self.judge(sides, "tangential_damping", &[], tangential);
        for &coefficient in Coefficient::ALL {
            let moot = match coefficient {
                Coefficient::RollingFriction if is_rigid => {
                    let has_sphere = sides.iter().any(|side| side.is_sphere);
                    moot_if(!has_sphere, "it acts only on spheres")
                }
                Coefficient::TwistingFriction if review.domain.dim() == 2 => {
                    Some("nothing twists in 2D")
                }
                _ if is_rigid && Coefficient::extras().any(|extra| extra == coefficient) => {
                    Some("it is for the soft solver")
                }
                _ => None,
            };
            self.judge(sides, coefficient.key(), &[coefficient.key()], moot);
        }
    }

    /// Judges the keys that bear on one `constant` of one contact. `moot` is the reason why the
    /// contact does not use that constant, if it does not.
    fn judge(
        &mut self,
        sides: [&Side<'a>; 2],
        constant: &str,
        material_keys: &[&str],
        moot: Option<&'static str>,
    ) {
        let mut winner = None;
        for setter in self.setters(sides, constant) {
            if let Setter::Key(node) = setter {
                self.note(node, moot, winner);
            }
            winner = winner.or(Some(setter));
        }
        for [own, other] in [sides, [sides[1], sides[0]]] {
            for &key in material_keys {
                let Some(node) = own.material.and_then(|table| table.get(key)) else {
                    continue;
                };
                let is_cancelled = winner.is_none()
                    && constant != "stiffness"
                    && !node.is_zero()
                    && other.material.is_some_and(|table| has_zero(table, key));
                let cancelled = "it mixes by the geometric mean, and all that it touches has 0";
                self.note(node, moot.or(is_cancelled.then_some(cancelled)), winner);
            }
        }
    }

    /// What sets a constant of this contact directly, the winner first. The order is that of the
    /// table in `docs/soft.md`.
    fn setters(&self, [first, second]: [&Side<'a>; 2], constant: &str) -> Vec<Setter<'a>> {
        let root = self.review.root;
        let is_damping = constant == "damping";
        let key_of = |table: &&'a Node| {
            let restitution = table.get("restitution").filter(|_| is_damping);
            table.get(constant).or(restitution).map(Setter::Key)
        };
        let mut setters = Vec::new();
        if is_damping && second.is_wall {
            let keys = [second.restitution, root.get("wall_restitution")];
            setters.extend(keys.into_iter().flatten().map(Setter::Key));
        }
        let kinds = [first.kind.min(second.kind), first.kind.max(second.kind)];
        let between = self.by_pair.get(&kinds).into_iter().flatten();
        setters.extend(between.rev().filter_map(key_of));
        if is_damping {
            setters.extend(root.get("restitution").map(Setter::Key));
            setters.extend((self.review.preset == Some(Preset::Pile)).then_some(Setter::Preset));
        }
        setters.extend(self.everywhere.iter().rev().filter_map(key_of));
        let of_preset: &[&str] = match self.preset {
            Some(Preset::Bed) => &["stiffness", "damping", "tangential_damping", "friction"],
            Some(Preset::Boxes) => &["damping", "friction", "rolling_friction"],
            _ => &[],
        };
        setters.extend(of_preset.contains(&constant).then_some(Setter::Preset));
        setters
    }

    /// Whether a soft contact has no sliding friction.
    fn is_smooth(&self, sides: [&Side<'a>; 2]) -> bool {
        match self.setters(sides, "friction").first() {
            Some(Setter::Key(node)) => node.is_zero(),
            Some(Setter::Preset) => false,
            None => {
                let mut materials = sides.iter().filter_map(|side| side.material);
                !self.has_stiffness || materials.any(|table| has_zero(table, "friction"))
            }
        }
    }

    /// One contact that a key decides is enough for it to have an effect.
    fn note(&mut self, node: &'a Node, moot: Option<&'static str>, winner: Option<Setter<'a>>) {
        let verdict = match (moot, winner) {
            (Some(reason), _) => Verdict::Moot(reason),
            (None, Some(Setter::Key(winner))) if is_override_of(winner, node) => Verdict::Decides,
            (None, Some(winner)) => Verdict::Overridden(winner),
            (None, None) => Verdict::Decides,
        };
        let known = self.verdicts.entry(node).or_insert((node, verdict));
        if matches!(verdict, Verdict::Decides) {
            known.1 = verdict;
        }
    }

    fn report(&self, found: &mut Warnings) {
        for &(node, verdict) in self.verdicts.values() {
            let reason = match verdict {
                Verdict::Decides => continue,
                Verdict::Overridden(Setter::Key(key)) => format!("{} overrides it", cite(key)),
                Verdict::Overridden(Setter::Preset) => "the preset overrides it".to_owned(),
                Verdict::Moot(reason) => reason.to_owned(),
            };
            found.no_effect(Some(node), &reason);
        }
    }
}

/// Whether a material has 0 under this key, be it by default.
fn has_zero(material: &Node, key: &str) -> bool {
    let is_zero_by_default = |each: &Coefficient| each.key() == key && each.default_value() == 0.0;
    match material.get(key) {
        Some(node) => node.is_zero(),
        None => Coefficient::ALL.iter().any(is_zero_by_default),
    }
}
