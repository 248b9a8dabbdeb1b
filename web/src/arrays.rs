//! Copies between typed arrays and the module's memory.
//!
//! wasm-bindgen can copy slices itself, but it traps if the module has no room for one.

use std::array::from_fn;

use bytemuck::{Pod, cast_slice};
use cellide::{NeighbourLists, check_memory};
use js_sys::{Float32Array, Float64Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::errors::Result;

/// A number that has a kind of typed array.
pub trait Element: Pod + Default {
    /// Copies an array, which the caller knows to be of this kind.
    fn read(array: &JsValue) -> Result<Vec<Self>>;
}

macro_rules! element {
    ($number:ty, $array:ty) => {
        impl Element for $number {
            fn read(array: &JsValue) -> Result<Vec<Self>> {
                let array: &$array = array.unchecked_ref();
                check_memory(array.length() as usize, "numbers", size_of::<Self>())?;
                Ok(array.to_vec())
            }
        }
    };
}

element!(f32, Float32Array);
element!(f64, Float64Array);
element!(u32, Uint32Array);

/// Copies an array that may be `undefined`.
pub fn read_optional<T: Element>(array: &JsValue) -> Result<Option<Vec<T>>> {
    (!array.is_undefined()).then(|| T::read(array)).transpose()
}

/// Two or three numbers as a vector. A missing z is zero.
pub fn vector<T: Copy + Default>(row: &[T]) -> [T; 3] {
    from_fn(|axis| row.get(axis).copied().unwrap_or_default())
}

/// Collects the items, unless there is no room for them.
pub fn gather<T>(items: impl ExactSizeIterator<Item = T>, what: &str) -> Result<Vec<T>> {
    check_memory(items.len(), what, size_of::<T>())?;
    Ok(items.collect())
}

/// The fields of a compressed sparse row matrix.
pub fn list_fields(lists: &NeighbourLists) -> [(&'static str, JsValue); 2] {
    // A `usize` has 32 bits on this target.
    let offsets: &[u32] = cast_slice(lists.offsets());
    [
        ("offsets", Uint32Array::from(offsets).into()),
        ("indices", Uint32Array::from(lists.indices()).into()),
    ]
}
