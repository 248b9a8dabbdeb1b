//! Limits and failures give errors, and leave the grid usable.

use super::{DEFAULT_LIMITS, find, lose_device, open};
use crate::device::buffer::Buffer;
use crate::search::gpu::{Caps, GpuGrid};
use crate::search::{Search, Settings};
use crate::{Error, Result, Sphere};

fn count(grid: &mut GpuGrid, spheres: &[Sphere], max_pairs: usize) -> Result<usize> {
    let settings = &Settings {
        max_pairs,
        ..Settings::default()
    };
    let search = Search {
        bodies: spheres.into(),
        against: None,
        settings,
    };
    find(grid, &search).map(|pairs| pairs.len())
}

#[test]
fn errors_leave_the_grid_usable() {
    let Some(mut grid) = open(Caps {
        binding_bytes: 1 << 20,
        ..DEFAULT_LIMITS
    }) else {
        return;
    };
    let crowd = vec![Sphere::new([1.0; 3], 0.5); 60_000];
    let error = count(&mut grid, &crowd, 1_000_000).unwrap_err();
    assert!(matches!(
        error,
        Error::TooManyPairs {
            limit: 1_000_000,
            ..
        }
    ));
    let error = count(&mut grid, &crowd[..1000], 499_499).unwrap_err();
    assert!(matches!(error, Error::TooManyPairs { .. }));
    assert_eq!(count(&mut grid, &crowd[..1000], 499_500).unwrap(), 499_500);

    lose_device(&grid);
    let error = count(&mut grid, &crowd[..3], 10).unwrap_err();
    assert!(error.to_string().contains("lost"), "{error}");
    assert_eq!(count(&mut grid, &crowd[..3], 10).unwrap(), 3);
}

#[test]
fn a_refused_allocation_is_an_error() {
    let Some(grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let gpu = &grid.gpu;
    let bytes = gpu.device.limits().max_buffer_size + 4;
    let result = gpu.guarded(|| Ok(Buffer::readback(gpu, "too large", bytes).used()));
    assert!(matches!(result, Err(Error::Gpu { .. })));
}
