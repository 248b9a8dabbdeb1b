//! Strided arrays: checking them, and making slices of them.

use std::ffi::c_void;
use std::fmt::Display;

use bytemuck::Pod;

use crate::pointers::check;
use crate::status::{Failure, Result};

/// One field of every body, in your own memory. Body n's starts at `(char *)data + n * stride`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Array {
    /// The first body's field. It must be aligned for the field's numbers.
    pub data: *const c_void,
    /// The bytes from one body to the next. It must be at least the size of the field, so never
    /// zero, and must keep the numbers aligned.
    pub stride: usize,
}

/// A checked array, with `width` numbers for each of `count` bodies.
pub(crate) struct Column<T> {
    data: *const T,
    stride: usize,
    width: usize,
    count: usize,
}

impl<T: Pod> Column<T> {
    /// The memory must stay valid while the column, or a slice made from it, is in use.
    pub(crate) unsafe fn new(
        array: Array,
        width: usize,
        count: usize,
        name: impl Display,
    ) -> Result<Self> {
        let column = Self {
            data: array.data.cast(),
            stride: array.stride,
            width,
            count,
        };
        // An empty `std::vector` has no address.
        if count > 0 {
            check(column.data, format_args!("{name}.data"))?;
            if let Some(fault) = column.stride_fault() {
                let reason = format!("is {} bytes, {fault}", array.stride);
                return Err(Failure::argument(format!("{name}.stride"), reason));
            }
        }
        Ok(column)
    }

    fn stride_fault(&self) -> Option<String> {
        let field_size = self.width * size_of::<T>();
        let alignment = align_of::<T>();
        let fits = (self.count.checked_mul(self.stride))
            .filter(|&span| isize::try_from(span).is_ok())
            .is_some_and(|span| self.data.addr().checked_add(span).is_some());
        if self.stride < field_size {
            Some(format!("and must be at least the field's {field_size}"))
        } else if !self.stride.is_multiple_of(alignment) {
            Some(format!("and must be a multiple of {alignment}"))
        } else if !fits {
            let count = self.count;
            Some(format!("so {count} bodies overflow the address space"))
        } else {
            None
        }
    }

    /// A body's numbers, followed by zeros if the field has fewer than `N`.
    #[inline(always)]
    pub(crate) fn get<const N: usize>(&self, body: usize) -> [T; N] {
        assert!(body < self.count);
        std::array::from_fn(|place| match place < self.width {
            // SAFETY: this lies within the array that `new` was promised, and is aligned.
            true => unsafe { self.data.byte_add(body * self.stride).add(place).read() },
            false => T::zeroed(),
        })
    }
}

/// Room for a copy of strided input. It is made of `u64`, to be aligned for every kind of row.
#[derive(Default)]
pub(crate) struct Buffer(Vec<u64>);

impl Buffer {
    /// One `Row` for each body. If the caller's columns already lie side by side as the row's fields
    /// do, this is the caller's own memory. Otherwise it is a copy, which `make_row` fills.
    pub(crate) fn rows<T: Pod, Row: Pod>(
        &mut self,
        columns: &[&Column<T>],
        make_row: impl Fn(usize) -> Row,
    ) -> Result<&[Row]> {
        const { assert!(align_of::<Row>() == align_of::<T>()) };
        let Column { data, count, .. } = *columns[0];
        if count > 0 && form_rows(columns, size_of::<Row>()) {
            // SAFETY: the columns cover every byte of the rows, and have the rows' alignment.
            return Ok(unsafe { std::slice::from_raw_parts(data.cast(), count) });
        }
        if count.saturating_mul(size_of::<Row>()) > size_of_val(&self.0[..]) {
            self.0 = Vec::new();
            cellide::check_memory(count, "copies of bodies", size_of::<Row>())?;
            self.0 = vec![0; (count * size_of::<Row>()).div_ceil(size_of::<u64>())];
        }
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.0);
        let rows = bytemuck::cast_slice_mut(&mut bytes[..count * size_of::<Row>()]);
        for (body, row) in rows.iter_mut().enumerate() {
            *row = make_row(body);
        }
        Ok(rows)
    }
}

/// Whether the columns follow each other, and fill rows of this size with no gap.
fn form_rows<T>(columns: &[&Column<T>], row_size: usize) -> bool {
    let start = columns[0].data.addr();
    let mut offset = 0;
    for column in columns {
        if column.stride != row_size || column.data.addr() != start + offset {
            return false;
        }
        offset += column.width * size_of::<T>();
    }
    offset == row_size
}
