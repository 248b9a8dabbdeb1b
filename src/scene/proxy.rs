//! A simple body that stands in for a detailed mesh.

use glam::DVec3;

use crate::query::{Bounded, Mesh};
use crate::{Error, Form, Particle, Result};

/// A box or a sphere that contains a mesh. The proxy is simulated, with uniform density, and the
/// mesh is drawn in its place.
///
/// ```
/// use cellide::{Simulation, Solver, query::Mesh, scene::Proxy};
///
/// let corners = vec![[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let wedge = Mesh::new(corners, vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])?;
/// let proxy = Proxy::fit_box(&wedge)?;
/// let builder = Simulation::builder([proxy.particle()]).forms([proxy.form()]);
/// builder.solver(Solver::Rigid).build()?.advance(1.0)?;
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Proxy {
    particle: Particle,
    form: Form,
    mesh: Mesh,
}

impl Proxy {
    /// Fits a [tight oriented box](Bounded::bounding_box).
    ///
    /// # Errors
    /// If the mesh is flat.
    pub fn fit_box(mesh: &Mesh) -> Result<Self> {
        let fit = mesh.vertices().bounding_box()?;
        let local = mesh.map(|vertex| fit.along_axes(DVec3::from(vertex) - fit.centre).into())?;
        let form = Form::cuboid(fit.half_extents()).with_orientation(fit.orientation());
        Self::new(Particle::new(fit.centre(), fit.half.length()), form, local)
    }

    /// Fits the smallest sphere.
    ///
    /// # Errors
    /// If the mesh is a single point.
    pub fn fit_sphere(mesh: &Mesh) -> Result<Self> {
        let fit = mesh.vertices().bounding_ball()?;
        let local = mesh.map(|vertex| (DVec3::from(vertex) - fit.centre).into())?;
        Self::new(Particle::new(fit.centre(), fit.radius), Form::SPHERE, local)
    }

    fn new(particle: Particle, form: Form, mesh: Mesh) -> Result<Self> {
        match form.fault(particle.radius) {
            Some(reason) => Err(Error::setting(
                "mesh",
                format!("is too thin for this proxy: {reason}"),
            )),
            None => Ok(Self {
                particle,
                form,
                mesh,
            }),
        }
    }

    /// A body of unit mass, at rest where the mesh was.
    pub fn particle(&self) -> Particle {
        self.particle
    }

    /// The body's shape, and its orientation where the mesh was.
    pub fn form(&self) -> Form {
        self.form
    }

    /// The mesh in the body's own axes. To draw it, turn it by the body's orientation and add its
    /// position.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }
}
