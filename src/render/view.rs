//! How a subject is shown: the camera, the colours, the cut and the text.

use std::ops::Range;

use glam::{DVec3, DVec4};

use super::camera::{Bounds, Camera, Space};
use super::colour::Colouring;
use super::marks::Marks;
use super::subject::{Cast, Subject};
use super::walls;
use crate::contact::Surface;
use crate::scene::BodyMesh;
use crate::scene::Proxy;
use crate::{Error, Particle, Result};

/// A camera and a colour scale. Neither follows the bodies, so pictures of one view can be compared.
#[derive(Clone, Debug)]
pub struct View {
    pub(super) camera: Camera,
    /// The scene's bounds. Infinite walls are drawn only this far.
    pub(super) bounds: Bounds,
    pub(super) colouring: Colouring,
    pub(super) top_speed: f64,
    pub(super) top_contacts: f64,
    pub(super) contact_margin: f64,
    /// Over the mean force.
    pub(super) top_force: f64,
    pub(super) kinds: Vec<(u32, String)>,
    pub(super) cut: Option<(usize, f64)>,
    pub(super) body_meshes: Vec<BodyMesh>,
    pub(super) tracer: Option<usize>,
    /// A bound on the bodies' ids, or `None` if an inlet can add more.
    ids: Option<usize>,
    pub(super) has_legend: bool,
    pub(super) caption: String,
    /// What the viewer's probe adds to the picture, while it is on.
    pub(super) marks: Option<Marks>,
}

impl View {
    /// A view of all the bodies and their box. It colours by type if there are several, or if a
    /// file's bodies are at rest, and otherwise by speed. A job of the preset `mix` has its tracer.
    ///
    /// # Errors
    /// If the bodies cannot be read, or are not finite.
    pub fn fit<'a>(subject: impl Into<Subject<'a>>) -> Result<Self> {
        let subject = subject.into();
        let cast = subject.cast()?;
        let is_flat = subject.domain().dim() == 2;
        let bounds = bounds_of(subject, &cast);
        let particles = cast.particles;
        let kinds = subject.kinds(&particles);
        let speed = top_speed(subject, &particles, &bounds);
        let is_still = speed == 0.0 && subject.simulation().is_none();
        let mut camera = Camera {
            is_flat,
            target: DVec3::ZERO,
            azimuth: 28.0,
            elevation: 20.0,
            zoom: 1.0,
            extent: [1.0; 2],
        };
        camera.frame(&bounds);
        Ok(Self {
            camera,
            bounds,
            colouring: if kinds.len() > 1 || is_still {
                Colouring::Type
            } else {
                Colouring::Speed
            },
            top_speed: if speed.is_normal() { speed } else { 1.0 },
            top_contacts: if is_flat { 6.0 } else { 12.0 },
            contact_margin: 0.0,
            top_force: 4.0,
            kinds,
            cut: None,
            body_meshes: Vec::new(),
            tracer: subject.usual_tracer(),
            ids: subject.ids(particles.len()),
            has_legend: true,
            caption: String::new(),
            marks: None,
        })
    }

    /// Looks at the whole scene from these angles in degrees, undoing any pan and zoom. At 0 and 0
    /// the eye looks along y, with z up. A 2D view has no angles.
    ///
    /// # Errors
    /// If the azimuth is not finite, or the elevation is not from -90 to 90.
    pub fn look_from(&mut self, azimuth: f64, elevation: f64) -> Result<&mut Self> {
        require(azimuth.is_finite(), "azimuth", azimuth, "finite")?;
        require(
            elevation.abs() <= 90.0,
            "elevation",
            elevation,
            "from -90 to 90",
        )?;
        self.camera.azimuth = azimuth;
        self.camera.elevation = elevation;
        self.camera.frame(&self.bounds);
        Ok(self)
    }

    /// Makes everything this many times as large as when the whole scene fits.
    ///
    /// # Errors
    /// If it is not from 0.001 to 1e9.
    pub fn set_zoom(&mut self, zoom: f64) -> Result<&mut Self> {
        require(
            (1e-3..=1e9).contains(&zoom),
            "zoom",
            zoom,
            "from 0.001 to 1e9",
        )?;
        self.camera.zoom = zoom;
        Ok(self)
    }

    /// Chooses what the colours show.
    pub fn set_colouring(&mut self, colouring: Colouring) -> &mut Self {
        self.colouring = colouring;
        self
    }

    /// Also counts bodies whose gap is at most `margin` as touching, in the colours and in the
    /// viewer's count of pairs.
    ///
    /// # Errors
    /// If it is negative or not finite.
    pub fn set_contact_margin(&mut self, margin: f64) -> Result<&mut Self> {
        require(
            margin >= 0.0 && margin.is_finite(),
            "margin",
            margin,
            "finite, and 0 or more",
        )?;
        self.contact_margin = margin;
        Ok(self)
    }

    /// Sets the speed, the number of contacts or the force over the mean that takes the last colour, whichever is shown.
    ///
    /// # Errors
    /// If it is not positive and finite, or the colours show types.
    pub fn set_colour_limit(&mut self, limit: f64) -> Result<&mut Self> {
        require(
            limit > 0.0 && limit.is_normal(),
            "colour limit",
            limit,
            "positive and finite",
        )?;
        match self.colouring {
            Colouring::Speed => self.top_speed = limit,
            Colouring::Contacts => self.top_contacts = limit,
            Colouring::Forces => self.top_force = limit,
            Colouring::Type => {
                let reason = "means nothing for types; colour by speed or contacts";
                return Err(Error::setting("colour limit", reason));
            }
        }
        Ok(self)
    }

    /// Hides the bodies whose centres are on the eye's side of a plane; in 2D, on its upper side.
    /// The plane is given by the axis that it is perpendicular to, and by how far through the scene
    /// it is, from 0 to 1.
    ///
    /// # Errors
    /// If the scene has no such axis, or the share is not from 0 to 1.
    pub fn set_cut(&mut self, cut: Option<(usize, f64)>) -> Result<&mut Self> {
        if let Some((axis, share)) = cut {
            if axis >= self.dim() {
                return Err(Error::setting(
                    "cut",
                    format!("is across an axis that a {}D scene lacks", self.dim()),
                ));
            }
            require((0.0..=1.0).contains(&share), "cut", share, "from 0 to 1")?;
        }
        self.cut = cut;
        Ok(self)
    }

    /// Marks the body with this [id](crate::State::ids), or this row of a file, and draws its path
    /// through the pictures that one renderer makes.
    ///
    /// # Errors
    /// If there is no such body, and no inlet that could bring it.
    pub fn set_tracer(&mut self, body: Option<usize>) -> Result<&mut Self> {
        if let Some((body, count)) = body.zip(self.ids).filter(|(body, count)| body >= count) {
            let reason = format!("is {body}, and must be below the number of bodies, {count}");
            return Err(Error::setting("tracer", reason));
        }
        self.tracer = body;
        Ok(self)
    }

    /// Draws the proxy's mesh in place of the bodies with these [ids](crate::State::ids), or these
    /// rows of a file, scaled to each one's radius. A job's own meshes need no such call.
    pub fn add_proxy(&mut self, bodies: Range<u64>, proxy: &Proxy) -> &mut Self {
        self.body_meshes.push(BodyMesh::new(bodies, proxy));
        self
    }

    /// Shows or hides the legend.
    pub fn set_legend(&mut self, is_shown: bool) -> &mut Self {
        self.has_legend = is_shown;
        self
    }

    /// Sets the lines of text in the top left corner.
    pub fn set_caption(&mut self, caption: impl Into<String>) -> &mut Self {
        self.caption = caption.into();
        self
    }

    pub(super) fn dim(&self) -> usize {
        if self.camera.is_flat { 2 } else { 3 }
    }

    /// The value at the top of the colour ramp.
    pub(super) fn colour_limit(&self) -> f64 {
        match self.colouring {
            Colouring::Contacts => self.top_contacts,
            Colouring::Forces => self.top_force,
            _ => self.top_speed,
        }
    }

    /// A point on the cut, and its normal.
    pub(super) fn cut_in_world(&self) -> Option<(DVec3, DVec3)> {
        let (axis, share) = self.cut?;
        let mut point = self.bounds.middle();
        point[axis] = self.bounds.low.lerp(self.bounds.high, share)[axis];
        Some((point, DVec3::AXES[axis]))
    }

    /// The point of the world under a pixel: on the cut if there is one, and otherwise halfway
    /// through the scene.
    pub(super) fn point_under(&self, [x, y]: [f64; 2], size: [u32; 2]) -> DVec3 {
        let space = self.camera.space(size);
        let [width, height] = size.map(f64::from);
        let seen = DVec3::new(x - 0.5 * width, 0.5 * height - y, 0.0) * space.pixel;
        let from = space.origin + space.axes * seen * space.unit;
        if self.camera.is_flat {
            return from.with_z(0.0);
        }
        let along = (space.axes * space.towards_eye(seen)).normalize();
        let on_cut = (self.cut_in_world())
            .filter(|(_, normal)| normal.dot(along).abs() > 0.1)
            .map(|(point, normal)| normal.dot(point - from) / normal.dot(along));
        from + along * on_cut.or(self.bounds.halfway(from, along)).unwrap_or(0.0)
    }

    /// The plane in view space above which bodies are hidden.
    pub(super) fn cut_in(&self, space: &Space) -> DVec4 {
        self.cut_in_world().map_or(DVec4::ZERO, |(point, normal)| {
            let normal = space.direction(normal);
            let normal = if normal.z < -1e-9 { -normal } else { normal };
            normal.extend(-normal.dot(space.point(point)))
        })
    }
}

fn require(is_met: bool, name: &'static str, value: f64, rule: &str) -> Result<()> {
    let fault = || Error::setting(name, format!("is {value:?}, and must be {rule}"));
    is_met.then_some(()).ok_or_else(fault)
}

/// The bounds of the bodies, the inlets, the domain and any walls near them.
fn bounds_of(subject: Subject, cast: &Cast) -> Bounds {
    let around = |all: Bounds, (index, body): (usize, &Particle)| {
        all.with(body.position.into(), cast.reach(index))
    };
    let bodies = cast
        .particles
        .iter()
        .enumerate()
        .fold(Bounds::EMPTY, around);
    let inlets = subject
        .simulation()
        .into_iter()
        .flat_map(|simulation| simulation.inlet_corners());
    let corners = walls::box_edges(&subject.domain()).into_iter().flatten();
    let mut bounds = inlets
        .chain(corners)
        .fold(bodies, |all, point| all.with(point, DVec3::ZERO));
    if bounds == Bounds::EMPTY {
        bounds = bounds.with(DVec3::ZERO, DVec3::ONE);
    } else if !bounds.diagonal().is_normal() {
        bounds = bounds.with(bounds.middle(), bounds.middle().abs().max(DVec3::ONE));
    }
    let surfaces = subject.surfaces();
    bounds = walls::including_walls(bounds, &surfaces);
    // Grains poured on a bare floor spread about as far as they fall, so leave room for the heap.
    if let ([Surface::Plane { normal, .. }], Some(simulation)) =
        (&surfaces[..], subject.simulation())
        && simulation.inlet_corners().next().is_some()
        && walls::box_edges(&simulation.domain()).is_empty()
    {
        let mut reach = (1.0 - normal.abs()) * 0.7 * normal.abs().dot(bounds.high - bounds.low);
        reach.z *= (simulation.domain().dim() - 2) as f64;
        bounds = bounds.with(bounds.middle(), reach);
    }
    bounds
}

/// The default top of the colour ramp: the 99th percentile of the speeds. Before the first step, it
/// is at least a speed that falling through the scene will give.
fn top_speed(subject: Subject, particles: &[Particle], bounds: &Bounds) -> f64 {
    let mut speeds: Vec<f64> = particles
        .iter()
        .map(|body| body.speed_squared().sqrt())
        .collect();
    let rank = speeds.len() * 99 / 100;
    let present = match speeds.is_empty() {
        true => 0.0,
        false => *speeds.select_nth_unstable_by(rank, f64::total_cmp).1,
    };
    let fresh = subject
        .simulation()
        .filter(|simulation| simulation.totals().steps == 0);
    let fall = fresh.map_or(0.0, |simulation| {
        DVec3::from(simulation.gravity())
            .abs()
            .dot(bounds.high - bounds.low)
    });
    present.max((0.5 * fall).sqrt())
}
