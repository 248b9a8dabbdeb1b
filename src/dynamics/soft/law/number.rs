//! The numbers that a contact term computes with: one f64, or eight f32 in a SIMD vector.

use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::DVec3;

/// A number for each of one or more contacts. Terms use masks where plain code would branch.
///
/// Every method, and every function that is generic over this trait, must be `#[inline(always)]`.
/// Otherwise it is compiled without the SIMD instructions that its caller has chosen.
pub trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// A truth value for each contact.
    type Mask: Copy;

    /// A constant of the same type as `self`. A SIMD vector can only be made from another one,
    /// which proves that the processor has the instructions.
    fn constant(self, value: f64) -> Self;

    fn square_root(self) -> Self;

    fn magnitude(self) -> Self;

    fn exceeds(self, other: Self) -> Self::Mask;

    fn choose(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// The product of all four. The two types multiply in different orders, and changing either
    /// would change the last bits of every run that uses it.
    fn product(constant: f64, factors: [Self; 3]) -> Self;

    /// SIMD numbers multiply by the reciprocal, which saves two divisions.
    fn divide(vector: Vector<Self>, divisor: Self) -> Vector<Self>;
}

impl Number for f64 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn exceeds(self, other: Self) -> bool {
        self > other
    }

    #[inline(always)]
    fn choose(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn product(constant: f64, [a, b, c]: [Self; 3]) -> Self {
        constant * a * b * c
    }

    #[inline(always)]
    fn divide(vector: Vector<Self>, divisor: Self) -> Vector<Self> {
        (DVec3::from(vector) / divisor).into()
    }
}

/// A vector in space. No multiplication here is fused with an addition, so every instruction set
/// gives the same bits.
#[derive(Clone, Copy, Debug)]
pub struct Vector<N> {
    pub x: N,
    pub y: N,
    pub z: N,
}

impl<N: Number> Vector<N> {
    #[inline(always)]
    pub fn new(x: N, y: N, z: N) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> N {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The part that is at a right angle to the unit vector `normal`.
    #[inline(always)]
    pub fn tangential(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }

    #[inline(always)]
    pub fn choose(mask: N::Mask, if_true: Self, if_false: Self) -> Self {
        Self::new(
            N::choose(mask, if_true.x, if_false.x),
            N::choose(mask, if_true.y, if_false.y),
            N::choose(mask, if_true.z, if_false.z),
        )
    }

    /// This vector where `mask` is true, and zero elsewhere.
    #[inline(always)]
    pub fn only_where(self, mask: N::Mask) -> Self {
        let zero = self.x.constant(0.0);
        Self::choose(mask, self, Self::new(zero, zero, zero))
    }
}

impl<N: Number> Add for Vector<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<N: Number> Sub for Vector<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<N: Number> Neg for Vector<N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<N: Number> Mul<N> for Vector<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: N) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl From<DVec3> for Vector<f64> {
    #[inline(always)]
    fn from(vector: DVec3) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

impl From<Vector<f64>> for DVec3 {
    #[inline(always)]
    fn from(vector: Vector<f64>) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}
