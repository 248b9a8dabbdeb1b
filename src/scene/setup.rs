//! A preset's walls and physics, fitted to whatever bodies it is given.

use glam::DVec3;

use super::Preset;
use crate::{
    Boundary, ContactLaw, Domain, Inlet, Interaction, Material, Outlet, Particle,
    SimulationBuilder, Solver, Wall,
};

/// Young's modulus, in a grain's weight over its diameter squared. Overlaps stay below a
/// hundredth of a diameter under fifty grains, and the step stays long.
const MODULUS: f64 = 1e5;
/// In mean diameters. A smaller opening soon clogs.
const LEAST_OPENING: f64 = 5.0;
/// How far below the hopper's plate grains are taken out, in mean diameters.
const OUTLET_DEPTH: f64 = 3.0;
/// Enough grains for an inlet to copy their distribution of sizes.
const TEMPLATES: usize = 4096;

/// A [`Preset`]'s walls and physics, with changes.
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

impl Setup {
    /// The preset as it is.
    pub fn new(preset: Preset) -> Self {
        Self {
            preset,
            opening: None,
            has_materials: true,
        }
    }

    /// The diameter of the hopper's opening. The default is a third of the hopper's, and at least
    /// five grains.
    pub fn opening(mut self, diameter: f64) -> Self {
        self.opening = Some(diameter);
        self
    }

    /// Leaves out the soft contacts' law and constants, and the step that goes with them.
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
                let site = Site::new(builder.particles(), domain);
                let builder = builder.domain(unwalled(domain)).gravity(down);
                let builder = self.enclose(builder.solver(Solver::Soft), &site);
                match self.has_materials {
                    true => self.add_materials(builder, &site),
                    false => builder,
                }
            }
        }
    }

    fn enclose(self, builder: SimulationBuilder, site: &Site) -> SimulationBuilder {
        let (up, grains) = (DVec3::AXES[site.up], builder.particles());
        if self.preset != Preset::Hopper {
            let floor = up * site.floor(grains, 0);
            return builder.wall(Wall::plane(floor.into(), up.into()));
        }
        // A hopper that was stopped in mid-flow has a few grains below its plate.
        let mut centre = site.low.midpoint(site.high);
        centre[site.up] = site.floor(grains, grains.len() / 10);
        let radius = site.radius_about(centre, grains);
        let usual = (2.0 * radius / 3.0).max(LEAST_OPENING * site.diameter);
        let plate = Wall::plate(
            centre.into(),
            up.into(),
            0.5 * self.opening.unwrap_or(usual),
        );
        let below = centre - up * OUTLET_DEPTH * site.diameter;
        let builder = builder.wall(plate);
        let builder = builder.outlet(Outlet::beyond(below.into(), (-up).into()));
        let side = |inward: DVec3| Wall::plane((centre - inward * radius).into(), inward.into());
        match site.up {
            1 => builder.wall(side(DVec3::X)).wall(side(DVec3::NEG_X)),
            _ => builder.wall(Wall::cylinder(centre.into(), up.into(), radius)),
        }
    }

    fn add_materials(self, builder: SimulationBuilder, site: &Site) -> SimulationBuilder {
        let material = Material::new(MODULUS * site.mass / site.diameter.powi(2));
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

/// A box with no tilt, whose z is ignored in 2D.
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

/// The same box with no walls, so that nothing holds grains in but the preset's own.
fn unwalled(domain: Domain) -> Domain {
    let open = |boundary| match boundary {
        Boundary::Wall => Boundary::Open,
        other => other,
    };
    let (min, max, kinds) = (domain.min(), domain.max(), domain.boundaries().map(open));
    (upright(domain.dim(), [min, max], kinds).and_then(|upright| upright.with_tilt(domain.tilt())))
        .unwrap_or(domain)
}

/// The grains' typical size and mass, and their box.
struct Site {
    diameter: f64,
    mass: f64,
    up: usize,
    /// The corners of the domain, or where it has no extent, of the grains.
    low: DVec3,
    high: DVec3,
    is_boxed: bool,
}

impl Site {
    fn new(grains: &[Particle], domain: Domain) -> Self {
        let mean = |of: fn(&Particle) -> f64| {
            let mean = grains.iter().map(of).sum::<f64>() / grains.len() as f64;
            if mean.is_normal() { mean } else { 1.0 }
        };
        let (mut low, mut high) = (DVec3::from(domain.min()), DVec3::from(domain.max()));
        let up = domain.dim() - 1;
        let is_boxed = low[up] < high[up];
        if !is_boxed && !grains.is_empty() {
            (low, high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
            for grain in grains {
                low = low.min(DVec3::from(grain.position) - grain.radius);
                high = high.max(DVec3::from(grain.position) + grain.radius);
            }
        }
        Self {
            diameter: mean(|grain| 2.0 * grain.radius),
            mass: mean(|grain| grain.mass),
            up,
            low,
            high,
            is_boxed,
        }
    }

    /// Height zero, unless the box is above that or more than `strays` centres are below it.
    fn floor(&self, grains: &[Particle], strays: usize) -> f64 {
        let (bottom, up) = (self.low[self.up], self.up);
        let below = grains.iter().filter(|grain| grain.position[up] < 0.0);
        match below.count() > strays || (self.is_boxed && bottom > 0.0) {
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
        let farthest = grains.iter().map(reach).fold(0.0, f64::max);
        // Grains that have leant on the wall overlap it a little.
        match farthest > fitted + 0.05 * self.diameter {
            true => farthest,
            false => fitted,
        }
    }
}

/// An inlet above the origin, just higher than the heap that as many copies of `grains` will make.
pub(super) fn spout(grains: &[Particle], domain: Domain) -> Inlet {
    let Site { diameter, up, .. } = Site::new(grains, domain);
    let largest = (grains.iter()).fold(diameter, |most, grain| most.max(2.0 * grain.radius));
    let size = diameter * (grains.len() as f64).powf(1.0 / domain.dim() as f64);
    let half_width = (0.15 * size).max(largest);
    let (mut low, mut high) = (DVec3::splat(-half_width), DVec3::splat(half_width));
    low[up] = 0.85 * size + largest;
    high[up] = low[up] + 3.0 * largest;
    // Loose enough that every grain finds room when it is due.
    let speed = diameter.sqrt();
    let section = ((2.0 * half_width + diameter) / diameter).powi(up as i32);
    let rate = 0.4 * section * speed / diameter;
    let falling = |grain: &Particle| grain.with_velocity((-speed * DVec3::AXES[up]).into());
    let templates: Vec<_> = grains.iter().take(TEMPLATES).map(falling).collect();
    Inlet::new(low.into(), high.into(), rate, templates).with_limit(grains.len() as u64)
}
