//! A scene's `[[inlet]]`: its region, its grains and how many of them it adds.

use super::bodies::apply_common_keys;
use super::node::{Node, Read};
use super::parts::{Context, forbid_other_shapes};
use super::solid_walls::placed_mesh;
use crate::scene::{Scatter, Sizes};
use crate::{Inlet, Particle};

/// An inlet adds copies of template grains. This many are enough to stand for a distribution of sizes.
const TEMPLATES: usize = 1024;

/// The shapes of inlets, and the keys that describe each.
const SHAPES: [(&str, &str); 3] = [
    ("box", "min max"),
    ("cylinder", "centre axis radius length"),
    ("mesh", "file scale rotate offset extrude"),
];

impl Context<'_> {
    pub fn inlet(&mut self, node: &Node) -> Read<Inlet> {
        self.seed = self.seed.wrapping_add(1);
        let seed = node.read("seed", Node::seed)?.unwrap_or(self.seed);
        let mut inlet = self.mixed(node, seed)?.with_seed(seed);
        if node.has("mass_rate") {
            inlet = inlet.by_mass();
        }
        if let Some(limit) = node.read("limit", Node::count)? {
            inlet = inlet.with_limit(limit);
        }
        if let Some(mass) = node.read("mass_limit", Node::non_negative)? {
            inlet = inlet.with_mass_limit(mass);
        }
        if let Some(packing) = node.read("packing", Node::positive)? {
            inlet = inlet.with_packing(packing);
        }
        Ok(inlet)
    }

    /// The inlet with the grains of every `[[inlet.mix]]`, or else with its own.
    fn mixed(&mut self, node: &Node, seed: u64) -> Read<Inlet> {
        let mut whole: Option<Inlet> = None;
        for part in node.all("mix") {
            let name = part.require("type")?;
            let share = part.require("share")?.positive()?;
            node.forbid(
                "type",
                "does not apply beside a mix, whose parts each have a type",
            )?;
            // What a part leaves out, it takes from the inlet.
            let mut table = node.clone();
            let has_sizes = part.has("diameter") || part.has("sizes");
            table.retain(|entry| match entry.key() {
                "diameter" | "sizes" => !part.has("sieve"),
                "sieve" => !has_sizes,
                _ => true,
            });
            part.entries()
                .iter()
                .for_each(|entry| table.insert(entry.clone()));
            let own = self.unmixed(&table, seed)?;
            let kind = own.grains[0].kind;
            let mixed = match whole {
                Some(whole) if whole.grains.iter().any(|grain| grain.kind == kind) => {
                    return Err(name.error("is in the mix twice; give each part its own type"));
                }
                Some(whole) => whole.mixed_with(own),
                None => own,
            };
            whole = Some(mixed.with_mass_share(kind, share));
        }
        whole.map_or_else(|| self.unmixed(node, seed), Ok)
    }

    fn unmixed(&mut self, node: &Node, seed: u64) -> Read<Inlet> {
        let dim = self.dim();
        let curve = node.read("sieve", sieve)?;
        if curve.is_some() {
            node.forbid("diameter sizes", "and sieve both set the sizes; give one")?;
        }
        let sizes: Sizes = node.read("sizes", Node::parsed)?.unwrap_or_default();
        let coarsest = curve
            .iter()
            .flatten()
            .map(|point| point[0])
            .reduce(f64::max);
        let scatter = Scatter {
            count: if sizes == Sizes::Equal { 1 } else { TEMPLATES },
            dim,
            sizes,
            diameter: node
                .read("diameter", Node::positive)?
                .or(coarsest)
                .unwrap_or(1.0),
            seed,
        };
        let mut grains = scatter.unplaced().map_err(|error| node.locate(error))?;
        if !node.has("type") {
            self.labels.register_kinds(&mut grains);
        }
        apply_common_keys(node, &mut grains, dim, self.labels)?;
        let inlet = self.region(node, rate(node)?, grains)?;
        match curve {
            Some(curve) => inlet.with_sieve(&curve).map_err(|error| node.locate(error)),
            None => Ok(inlet),
        }
    }

    fn region(&self, node: &Node, rate: f64, grains: Vec<Particle>) -> Read<Inlet> {
        let dim = self.dim();
        let vector = |key| node.require(key)?.vector(dim);
        let size = |key| node.require(key)?.non_negative();
        let default = Node::of_text("shape", "box");
        let shape = node.get("shape").unwrap_or(&default);
        forbid_other_shapes(node, shape, &SHAPES)?;
        Ok(match (shape.text()?, dim) {
            ("box", _) => Inlet::new(vector("min")?, vector("max")?, rate, grains),
            ("cylinder", 2) => {
                node.forbid(
                    "axis length",
                    "does not apply in 2D, where a cylinder is a disk",
                )?;
                Inlet::cylinder(
                    vector("centre")?,
                    [0.0, 0.0, 1.0],
                    size("radius")?,
                    0.0,
                    rate,
                    grains,
                )
            }
            ("cylinder", _) => Inlet::cylinder(
                vector("centre")?,
                vector("axis")?,
                size("radius")?,
                size("length")?,
                rate,
                grains,
            ),
            (_, 2) => return Err(shape.error("is a mesh, which needs a 3D scene")),
            _ => {
                let extrusion = node
                    .read("extrude", |node| node.vector(3))?
                    .unwrap_or_default();
                Inlet::face(&placed_mesh(node, self.meshes)?, extrusion, rate, grains)
            }
        })
    }
}

/// With no rate, an inlet that has a limit adds all its grains at once.
fn rate(node: &Node) -> Read<f64> {
    if let Some(mass_rate) = node.read("mass_rate", Node::positive)? {
        node.forbid("rate", "and mass_rate both set the rate; give one")?;
        return Ok(mass_rate);
    }
    let is_limited = ["limit", "mass_limit", "packing"]
        .iter()
        .any(|key| node.has(key));
    let rate = node.read("rate", Node::non_negative)?;
    rate.or(is_limited.then_some(f64::INFINITY)).ok_or_else(|| {
        node.error("needs the key rate or mass_rate, or else a limit, a mass_limit or a packing to add at once")
    })
}

fn sieve(node: &Node) -> Read<Vec<[f64; 2]>> {
    let point = |point: &Node| {
        point
            .vector(2)
            .map(|[opening, passing, _]| [opening, passing])
    };
    node.list()?.iter().map(point).collect()
}
