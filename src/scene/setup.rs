//! A preset's walls and physics, fitted to whatever bodies it is given.

use glam::DVec3;

use super::preset::Preset;
use crate::Ranks;
use crate::{
    Boundary, ContactLaw, Domain, Inlet, Interaction, Material, Outlet, Particle,
    SimulationBuilder, Solver, Wall,
};

/// Young's modulus, in units of a grain's weight over its diameter squared. It is stiff enough that
/// overlaps stay below a hundredth of a diameter under fifty grains, and soft enough for a long
/// time step.
const MODULUS: f64 = 1e5;
/// The smallest default opening of the hopper, in mean diameters. A smaller one soon clogs.
const MIN_OPENING: f64 = 5.0;
/// How far below the hopper's plate grains are taken out, in mean diameters.
const OUTLET_DEPTH: f64 = 3.0;
/// An inlet copies at most this many grains, which is enough to reproduce their distribution of
/// sizes.
const MAX_TEMPLATES: usize = 4096;

/// A [`Preset`]'s walls and physics, with options to change them.
///
/// ```
/// use cellide::Simulation;
/// use cellide::scene::{Gas, Preset, Setup};
///
/// let (grains, domain) = Preset::Hopper.generate(Gas::new(200))?;
/// let setup = Setup::new(Preset::Hopper).opening(6.0);
/// setup.configure(Simulation::builder(grains), domain).build()?.advance_steps(10)?;
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Setup {
    preset: Preset,
    opening: Option<f64>,
    has_materials: bool,
}

impl Preset {
    /// Sets the box and the preset's physics. The bodies and the box need not have come from
    /// [`generate`](Self::generate).
    pub fn configure(self, builder: SimulationBuilder, domain: Domain) -> SimulationBuilder {
        Setup::new(self).configure(builder, domain)
    }

    /// For the heap, an inlet that pours as many grains as these, of the same sizes. Use it instead
    /// of starting with them.
    pub fn inlet(self, grains: &[Particle], domain: Domain) -> Option<Inlet> {
        self.inlet_for_blocks(grains, domain, &Ranks::default())
    }

    pub(crate) fn inlet_for_blocks(
        self,
        grains: &[Particle],
        domain: Domain,
        ranks: &Ranks,
    ) -> Option<Inlet> {
        (self == Self::Heap && ranks.any(!grains.is_empty()))
            .then(|| heap_inlet(grains, domain, ranks))
    }
}

impl Setup {
    /// The preset with nothing changed.
    pub fn new(preset: Preset) -> Self {
        Self {
            preset,
            opening: None,
            has_materials: true,
        }
    }

    /// The diameter of the hopper's opening. The default is a third of the hopper's diameter, and
    /// at least five grains wide.
    pub fn opening(mut self, diameter: f64) -> Self {
        self.opening = Some(diameter);
        self
    }

    /// Leaves out the preset's contact law and materials, and the time step that goes with them.
    pub fn without_materials(mut self) -> Self {
        self.has_materials = false;
        self
    }

    /// Sets the box, the walls and the physics, to suit the builder's bodies.
    pub fn configure(self, builder: SimulationBuilder, domain: Domain) -> SimulationBuilder {
        let down = (-DVec3::AXES[domain.dim() - 1] + DVec3::ZERO).into();
        match self.preset {
            Preset::Gas | Preset::Mix => builder.domain(domain),
            Preset::Pile => builder.domain(domain).gravity(down).restitution(0.5),
            Preset::Boxes => {
                let builder = builder.domain(domain).gravity(down).solver(Solver::Rigid);
                let rough = Interaction::new()
                    .with_friction(0.5)
                    .with_rolling_friction(0.1);
                match self.has_materials {
                    true => builder.interaction(rough.with_restitution(0.2)),
                    false => builder,
                }
            }
            _ => {
                let extent = Extent::new(builder.particles(), domain, &builder.ranks);
                let builder = builder.domain(unwalled(domain)).gravity(down);
                let builder = self.enclose(builder.solver(Solver::Soft), &extent);
                match self.has_materials {
                    true => self.add_materials(builder, &extent),
                    false => builder,
                }
            }
        }
    }

    /// Adds the floor, or for the hopper its plate, side walls and outlet.
    fn enclose(self, builder: SimulationBuilder, extent: &Extent) -> SimulationBuilder {
        let up = DVec3::AXES[extent.up];
        let grains = builder.particles();
        if self.preset != Preset::Hopper {
            let floor = up * extent.floor(grains, 0);
            return builder.wall(Wall::plane(floor.into(), up.into()));
        }
        // A hopper that was saved in mid-flow has a few grains below its plate, so a tenth may be
        // there.
        let mut centre = extent.low.midpoint(extent.high);
        centre[extent.up] = extent.floor(grains, extent.count / 10);
        let radius = extent.radius_about(centre, grains);
        let usual = (2.0 * radius / 3.0).max(MIN_OPENING * extent.diameter);
        let plate = Wall::plate(
            centre.into(),
            up.into(),
            0.5 * self.opening.unwrap_or(usual),
        );
        let below = centre - up * OUTLET_DEPTH * extent.diameter;
        let builder = builder.wall(plate);
        let builder = builder.outlet(Outlet::beyond(below.into(), (-up).into()));
        let side = |inward: DVec3| Wall::plane((centre - inward * radius).into(), inward.into());
        match extent.up {
            1 => builder.wall(side(DVec3::X)).wall(side(DVec3::NEG_X)),
            _ => builder.wall(Wall::cylinder(centre.into(), up.into(), radius)),
        }
    }

    fn add_materials(self, builder: SimulationBuilder, extent: &Extent) -> SimulationBuilder {
        let material = Material::new(MODULUS * extent.mass / extent.diameter.powi(2));
        match self.preset {
            Preset::Bed => {
                let spring = Interaction::new().with_stiffness(2e4).with_friction(0.5);
                let contact = spring.with_damping(50.0).with_tangential_damping(0.0);
                (builder.contact_law(ContactLaw::Hooke).interaction(contact)).dt(0.001)
            }
            Preset::Heap => {
                builder.material(material.with_restitution(0.2).with_rolling_friction(0.3))
            }
            _ => builder.material(material),
        }
    }
}

/// A domain with no tilt. In 2D the z values are ignored.
pub(crate) fn upright(
    dim: usize,
    [min, max]: [[f64; 3]; 2],
    kinds: [Boundary; 3],
) -> crate::Result<Domain> {
    match dim {
        2 => Domain::new([min[0], min[1]], [max[0], max[1]], [kinds[0], kinds[1]]),
        _ => Domain::new(min, max, kinds),
    }
}

/// The same domain with its walls opened, so that only the preset's own walls hold the grains in.
fn unwalled(domain: Domain) -> Domain {
    let open = |boundary| match boundary {
        Boundary::Wall => Boundary::Open,
        other => other,
    };
    let min = domain.min();
    let max = domain.max();
    let kinds = domain.boundaries().map(open);
    (upright(domain.dim(), [min, max], kinds).and_then(|upright| upright.with_tilt(domain.tilt())))
        .unwrap_or(domain)
}

/// What a preset is scaled to: the grains' mean diameter and mass, and the region that they are in.
struct Extent {
    /// Each has a block of the grains.
    ranks: Ranks,
    count: usize,
    diameter: f64,
    mass: f64,
    /// The vertical axis: y in 2D, and z in 3D.
    up: usize,
    /// The corners of the domain or, if it has no extent, of the grains' bounding box.
    low: DVec3,
    high: DVec3,
    has_box: bool,
}

impl Extent {
    fn new(grains: &[Particle], domain: Domain, ranks: &Ranks) -> Self {
        let count = ranks.total(grains.len());
        let mean = |of: fn(&Particle) -> f64| {
            let mean = ranks.sum(grains.iter().map(of)) / count as f64;
            if mean.is_normal() { mean } else { 1.0 }
        };
        let mut low = DVec3::from(domain.min());
        let mut high = DVec3::from(domain.max());
        let up = domain.dim() - 1;
        let has_box = low[up] < high[up];
        if !has_box && count > 0 {
            low = DVec3::INFINITY;
            high = DVec3::NEG_INFINITY;
            for grain in grains {
                low = low.min(DVec3::from(grain.position) - grain.radius);
                high = high.max(DVec3::from(grain.position) + grain.radius);
            }
            (low, high) = ranks.bounds((low, high));
        }
        Self {
            ranks: ranks.clone(),
            count,
            diameter: mean(|grain| 2.0 * grain.radius),
            mass: mean(|grain| grain.mass),
            up,
            low,
            high,
            has_box,
        }
    }

    /// The height of the floor. It is zero, unless the domain starts above zero or more than
    /// `allowed_below` centres are below zero. Then it is the bottom of the region.
    fn floor(&self, grains: &[Particle], allowed_below: usize) -> f64 {
        let bottom = self.low[self.up];
        let up = self.up;
        let below = grains.iter().filter(|grain| grain.position[up] < 0.0);
        match self.ranks.total(below.count()) > allowed_below || (self.has_box && bottom > 0.0) {
            true => bottom,
            false => 0.0,
        }
    }

    /// The radius of the upright cylinder that fits the box, widened if grains stand outside it.
    fn radius_about(&self, centre: DVec3, grains: &[Particle]) -> f64 {
        let sides = (self.high - self.low).to_array();
        let fitted = 0.5
            * sides[..self.up]
                .iter()
                .copied()
                .fold(f64::INFINITY, f64::min);
        let reach = |grain: &Particle| {
            let mut offset = (DVec3::from(grain.position) - centre).with_z(0.0);
            offset[self.up] = 0.0;
            offset.length() + grain.radius
        };
        let farthest = self.ranks.max(grains.iter().map(reach).fold(0.0, f64::max));
        // Grains that have pressed on the wall overlap it a little, which should not widen it.
        match farthest > fitted + 0.05 * self.diameter {
            true => farthest,
            false => fitted,
        }
    }
}

/// An inlet above the origin that pours as many grains as `grains`. It is just higher than the heap
/// that they will make.
fn heap_inlet(grains: &[Particle], domain: Domain, ranks: &Ranks) -> Inlet {
    let Extent {
        diameter,
        up,
        count,
        ..
    } = Extent::new(grains, domain, ranks);
    let largest =
        ranks.max((grains.iter()).fold(diameter, |most, grain| most.max(2.0 * grain.radius)));
    let size = diameter * (count as f64).powf(1.0 / domain.dim() as f64);
    let half_width = (0.15 * size).max(largest);
    let mut low = DVec3::splat(-half_width);
    let mut high = DVec3::splat(half_width);
    low[up] = 0.85 * size + largest;
    high[up] = low[up] + 3.0 * largest;
    // The rate is low enough that each grain finds a free place when its time comes.
    let speed = diameter.sqrt();
    let section = ((2.0 * half_width + diameter) / diameter).powi(up as i32);
    let rate = 0.4 * section * speed / diameter;
    let falling = |grain: &Particle| grain.with_velocity((-speed * DVec3::AXES[up]).into());
    let templates = ranks.in_turn(Vec::new(), |mut templates| {
        templates.extend(
            grains
                .iter()
                .take(MAX_TEMPLATES - templates.len())
                .map(falling),
        );
        templates
    });
    Inlet::new(low.into(), high.into(), rate, templates).with_limit(count as u64)
}
