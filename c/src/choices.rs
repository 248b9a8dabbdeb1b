//! The enumerations that C passes in. They arrive as integers, since a Rust enum with an unknown value
//! would be undefined behaviour.

use std::fmt::Display;

use crate::status::{Failure, Result};

/// Where a search or a simulation runs.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Backend {
    /// On the CPU at first, and on a hardware GPU once that has proved faster.
    Auto = 0,
    /// On the CPU's threads.
    Cpu = 1,
    /// On a GPU adapter, even a software one. It is an error if there is none.
    Gpu = 2,
}

/// What happens at the ends of an axis.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub enum Boundary {
    /// The axis goes on for ever.
    Open = 0,
    /// Space repeats along the axis.
    Periodic = 1,
}

/// The shape of a body. There is no default: zero is an error.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub enum Kind {
    /// A centre alone.
    Point = 1,
    /// A centre and a radius. In 2D it is a disk.
    Sphere = 2,
    /// The lowest and highest corners of an axis-aligned box.
    Box = 3,
}

/// The type of the numbers in an array of bodies. There is no default: zero is an error.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Precision {
    /// `float`.
    F32 = 1,
    /// `double`.
    F64 = 2,
}

/// What a cast does with a body that it has met.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum CastAction {
    /// Passes through the body.
    Skip = 0,
    /// Takes the hit, and looks on for a nearer one.
    Clip = 1,
    /// Takes the hit, and looks no further. It suits a line of sight.
    Stop = 2,
}

/// Gives each enumeration a `decode`, which refuses a value that it does not have.
macro_rules! decode {
    ($($choice:ident, $c_name:literal: $($variant:ident),+;)+) => {$(
        impl $choice {
            pub(crate) fn decode(value: u32, name: impl Display) -> Result<Self> {
                let known = [$(Self::$variant),+].into_iter().find(|&known| known as u32 == value);
                known.ok_or_else(|| {
                    Failure::argument(name, format!("is {value}, which is not a {}", $c_name))
                })
            }
        }
    )+};
}

decode! {
    Backend, "cellide_backend": Auto, Cpu, Gpu;
    Boundary, "cellide_boundary": Open, Periodic;
    Kind, "cellide_kind": Point, Sphere, Box;
    Precision, "cellide_precision": F32, F64;
    CastAction, "cellide_cast_action": Skip, Clip, Stop;
}

impl From<Backend> for cellide::Backend {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Auto => Self::Auto,
            Backend::Cpu => Self::Cpu,
            Backend::Gpu => Self::Gpu,
        }
    }
}
