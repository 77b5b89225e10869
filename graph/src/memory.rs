//! How much memory this process may use, where something limits it.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemoryLimits {
    /// The memory limit of the process's cgroup, as in a container.
    pub resident: Option<u64>,
    /// What `ulimit -v` sets.
    pub addresses: Option<u64>,
}

impl MemoryLimits {
    pub fn of_this_process() -> Self {
        static LIMITS: OnceLock<MemoryLimits> = OnceLock::new();
        *LIMITS.get_or_init(|| {
            let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
            let resident = cgroup_limit(&groups, Path::new("/sys/fs/cgroup"));
            Self { resident, addresses: address_limit() }
        })
    }
}

/// The lowest limit of the process's group and those above it, under either version of cgroups.
///
/// A container may see its own group as the top of `mount`, so the folders need not all exist.
fn cgroup_limit(groups: &str, mount: &Path) -> Option<u64> {
    let limits = groups.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (top, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (mount.join(controllers), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let read = |group| fs::read_to_string(top.join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(read).min()
    });
    limits.min()
}

#[cfg(target_os = "linux")]
fn address_limit() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(target_os = "linux"))]
fn address_limit() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_on_the_way_to_the_top_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("pods/memory.max", "900\n"),
            ("pods/a/memory.max", "max\n"),
            ("pods/b/memory.max", "500\n"),
            ("memory/memory.limit_in_bytes", "700\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limit = |groups| cgroup_limit(groups, mount.path());
        assert_eq!(limit("0::/pods/a\n"), Some(900));
        assert_eq!(limit("0::/pods/b\n"), Some(500));
        assert_eq!(limit("4:memory:/docker/unseen\n3:cpu:/pods/b\n0::/\n"), Some(700));
        assert_eq!(limit("0::/\n"), None);
    }
}
