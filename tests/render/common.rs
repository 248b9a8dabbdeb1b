use cellide::Sphere;
use cellide::io::{Frame, Geometry};
use cellide::render::{Picture, Renderer, Subject, View};

#[path = "../common/adapter.rs"]
mod adapter;

pub const SIZE: [u32; 2] = [240, 160];

/// `None` where there is no adapter.
pub fn renderer() -> Option<Renderer> {
    adapter::or_skip(Renderer::new())
}

/// Type 0 is blue, and type 1 orange.
pub fn frame(bodies: &[([f64; 3], f64, u32)]) -> Frame {
    let spheres = bodies
        .iter()
        .map(|&(centre, radius, _)| Sphere::new(centre, radius));
    let mut frame = Frame::new(Geometry::Spheres(spheres.collect()));
    frame.types = Some(bodies.iter().map(|body| body.2.to_string()).collect());
    frame
}

/// Along y, with no legend.
pub fn front<'a>(subject: impl Into<Subject<'a>>) -> View {
    let mut view = View::fit(subject).unwrap();
    view.look_from(0.0, 0.0).unwrap().set_legend(false);
    view
}

pub fn is_blue([red, _, blue]: [u8; 3]) -> bool {
    i32::from(blue) > i32::from(red) + 35
}

pub fn is_orange([red, green, blue]: [u8; 3]) -> bool {
    i32::from(red) > i32::from(green.max(blue)) + 15
}

pub fn is_lit(pixel: [u8; 3]) -> bool {
    pixel.iter().any(|&part| part > 45)
}

/// The centres of some pixels, from the top left corner.
pub struct Patch(Vec<[f64; 2]>);

impl Patch {
    pub fn of(picture: &Picture, is_in: impl Fn([u8; 3]) -> bool) -> Self {
        let width = picture.size()[0] as usize;
        let inside = picture
            .pixels()
            .iter()
            .enumerate()
            .filter(|(_, pixel)| is_in(**pixel));
        Self(
            inside
                .map(|(at, _)| [at % width, at / width].map(|along| along as f64 + 0.5))
                .collect(),
        )
    }

    pub fn area(&self) -> f64 {
        self.0.len() as f64
    }

    pub fn radius(&self) -> f64 {
        (self.area() / std::f64::consts::PI).sqrt()
    }

    pub fn middle(&self, axis: usize) -> f64 {
        self.0.iter().map(|at| at[axis]).sum::<f64>() / self.area()
    }

    pub fn span(&self, axis: usize) -> [f64; 2] {
        let along = || self.0.iter().map(|at| at[axis]);
        [
            along().fold(f64::MAX, f64::min),
            along().fold(f64::MIN, f64::max),
        ]
    }
}

pub fn pixel(picture: &Picture, x: f64, y: f64) -> [u8; 3] {
    picture.pixels()[y as usize * picture.size()[0] as usize + x as usize]
}

/// The pixels that differ by more than rounding.
pub fn differing(first: &Picture, second: &Picture) -> usize {
    let both = first.pixels().iter().zip(second.pixels());
    both.filter(|(a, b)| (0..3).any(|part| a[part].abs_diff(b[part]) > 6))
        .count()
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}
