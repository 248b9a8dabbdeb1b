//! Asking whether there is memory for some work, before it starts.
//!
//! Rust aborts when an allocation fails, and Linux grants memory that it does not have, and kills
//! the process once that is used. So whatever sizes its buffers by a user's number asks here first.

use std::path::Path;

use crate::{Error, Result};

/// Smaller needs are not checked, since asking the system would take longer than meeting them.
/// Every larger one must leave this much over for them.
const SMALL_BYTES: u64 = 64 << 20;

/// Checks that the process can still get `bytes_each` bytes for each of `count` things, which `what`
/// names in the plural. cellide does this for its own buffers. Call it before you copy a large
/// input for cellide, where a failed allocation would abort the process.
///
/// ```
/// assert!(cellide::check_memory(1_000, "bodies", 96).is_ok());
/// assert!(cellide::check_memory(usize::MAX, "bodies", 96).is_err());
/// ```
///
/// # Errors
/// [`Error::OutOfMemory`] if it cannot.
pub fn check_memory(count: usize, what: &str, bytes_each: usize) -> Result<()> {
    let needed = (count as u64).saturating_mul(bytes_each as u64);
    // In a browser, asking is quick, and only the allocator can tell how much is left over.
    let (unchecked, spare) = match cfg!(target_arch = "wasm32") {
        true => (1 << 16, SMALL_BYTES),
        false => (SMALL_BYTES, 0),
    };
    if needed < unchecked {
        return Ok(());
    }
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let available = available(&read).map(|bytes| bytes.saturating_sub(SMALL_BYTES));
    let too_little = available.filter(|&available| available < needed);
    if too_little.is_none() && can_allocate(needed, spare) {
        return Ok(());
    }
    let supply = match too_little {
        Some(available) => format!("only {} is available", in_units(available)),
        None => "the system refused that much".to_owned(),
    };
    let needed = in_units(needed);
    let reason = format!("{count} {what} need about {needed} more, and {supply}");
    Err(Error::OutOfMemory { reason })
}

/// Makes room for `more` items in a list that grows bit by bit.
pub(crate) fn reserve<T>(list: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    if more > list.capacity() - list.len() {
        // A full list doubles.
        check_memory(more.max(list.capacity()), what, size_of::<T>())?;
        list.try_reserve(more).map_err(|_| Error::OutOfMemory {
            reason: format!("there is no room for more than {} {what}", list.len()),
        })?;
    }
    Ok(())
}

/// Whether the allocator grants both blocks at once. They are never touched, so this costs no memory.
fn can_allocate(bytes: u64, spare: u64) -> bool {
    let mut blocks = [Vec::<u8>::new(), Vec::new()];
    let is_granted = blocks.iter_mut().zip([bytes, spare]).all(|(block, bytes)| {
        usize::try_from(bytes).is_ok_and(|bytes| block.try_reserve(bytes).is_ok())
    });
    // The compiler may otherwise remove an unused allocation, and take it to have succeeded.
    std::hint::black_box(&blocks);
    is_granted
}

/// The bytes that the process can still use under the tightest of Linux's limits: free memory and
/// swap, its control groups, and `ulimit`. Other systems have none of these files, and give `None`.
fn available(read: &dyn Fn(&Path) -> String) -> Option<u64> {
    let [machine, status, limits, groups] =
        ["meminfo", "self/status", "self/limits", "self/cgroup"]
            .map(|name| read(&Path::new("/proc").join(name)));
    let kibibytes = |text: &str, key| number_after(text, key).map(|count| count * 1024);
    let left = |limit: Option<u64>, usage| Some(limit?.saturating_sub(kibibytes(&status, usage)?));
    let swap = kibibytes(&machine, "SwapFree:").unwrap_or(0);
    let with_swap = |bytes: u64| bytes.saturating_add(swap);
    let each = [
        kibibytes(&machine, "MemAvailable:").map(with_swap),
        left(group_limit(&groups, read), "RssAnon:").map(with_swap),
        left(number_after(&limits, "Max address space"), "VmSize:"),
        left(number_after(&limits, "Max data size"), "VmData:"),
    ];
    each.into_iter().flatten().min()
}

/// The least memory limit of the process's control groups and their parents, such as a container or
/// a batch system sets. Each line of `groups` is `number:controllers:path`.
fn group_limit(groups: &str, read: &dyn Fn(&Path) -> String) -> Option<u64> {
    let of_line = |line: &str| {
        let (root, file, group) = match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => ("/sys/fs/cgroup", "memory.max", group),
            ("memory", group) => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => return None,
        };
        let limit = |group| number_after(&read(&Path::new(root).join(group).join(file)), "");
        Path::new(group).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(of_line).min()
}

/// The first word after `key` at the start of a line, unless it is no number, as "unlimited" is.
fn number_after(text: &str, key: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(key))?;
    rest.split_whitespace().next()?.parse().ok()
}

fn in_units(bytes: u64) -> String {
    match bytes {
        ..1_000_000_000 => format!("{} MB", bytes / 1_000_000),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_counts() {
        let machine = ("/proc/meminfo", "MemAvailable: 90 kB\nSwapFree: 10 kB\n");
        let status = "VmSize:\t 30 kB\nRssAnon:\t 5 kB\nVmData:\t 20 kB\n";
        let left = |files: &[(&str, &str)]| {
            available(&|path| {
                let usual = [machine, ("/proc/self/status", status)];
                let mut files = files.iter().chain(&usual);
                let found = files.find(|(name, _)| Path::new(name) == path);
                found.map_or(String::new(), |(_, text)| text.to_string())
            })
        };
        assert_eq!(available(&|_| String::new()), None);
        assert_eq!(left(&[]), Some(100 * 1024));
        let space = "Max data size  unlimited  unlimited\nMax address space  51200  unlimited\n";
        assert_eq!(left(&[("/proc/self/limits", space)]), Some(20 * 1024));
        let data = "Max data size  51200  51200\nMax address space  unlimited  unlimited\n";
        assert_eq!(left(&[("/proc/self/limits", data)]), Some(30 * 1024));
        let parent_is_limited = [
            ("/proc/self/cgroup", "0::/job/step\n"),
            ("/sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("/sys/fs/cgroup/job/memory.max", "51200\n"),
        ];
        assert_eq!(left(&parent_is_limited), Some(55 * 1024));
        let first_version = [
            ("/proc/self/cgroup", "5:cpu:/\n4:memory:/box\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "40960\n"),
        ];
        assert_eq!(left(&first_version), Some(45 * 1024));
    }
}
