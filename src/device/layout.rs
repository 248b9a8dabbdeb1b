//! What the host shares with every shader.

/// The threads in a workgroup, as in `shaders/common/base.wgsl`.
pub const WORKGROUP: u32 = 128;

/// Declares the Rust copies of WGSL structs, whose fields are documented in the shaders. It also
/// lists their layouts in `STRUCTS`, which a test compares with the shaders' own.
macro_rules! shared_structs {
    ($($name:ident { $($field:ident: $kind:ty),* $(; $padding:ident: $words:literal)? })*) => {
        $(
            #[derive(Clone, Copy, Debug, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name {
                $(pub $field: $kind,)*
                $(pub $padding: [u32; $words],)?
            }
        )*

        /// Each struct's name and size, with its fields' names and offsets.
        #[cfg(test)]
        pub const STRUCTS: &[(&str, usize, &[(&str, usize)])] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        )),*];
    };
}
pub(crate) use shared_structs;
