//! How much memory this process may use, and when it has to be sparing.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use kg_model::SourceFile;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemoryLimits {
    /// The memory limit of the process's cgroup, as in a container.
    pub resident: Option<u64>,
    /// What `ulimit -v` sets.
    pub addresses: Option<u64>,
}

/// Beside the answers, a limit has to hold the engine's pools, the index and the program itself.
const ANSWER_SHARES_PER_LIMIT: u64 = 4;
const ANSWER_SHARES_PER_MACHINE: u64 = 2;
/// Where the system does not say.
const ASSUMED_MACHINE_BYTES: u64 = 16 << 30;

/// Whether work on these files should spare memory rather than time.
pub fn is_large(files: &[SourceFile]) -> bool {
    const MAX_SYMBOLS: usize = 500_000;
    files.iter().map(|file| file.facts.symbols.len()).sum::<usize>() > MAX_SYMBOLS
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

    /// How much the answers to all running questions may take together, outside the engine.
    pub fn for_answers(self) -> u64 {
        static MACHINE: OnceLock<u64> = OnceLock::new();
        let machine = MACHINE.get_or_init(|| machine_bytes().unwrap_or(ASSUMED_MACHINE_BYTES));
        let limits = self.resident.into_iter().chain(self.addresses);
        let shares = limits.map(|limit| limit / ANSWER_SHARES_PER_LIMIT);
        shares.fold(machine / ANSWER_SHARES_PER_MACHINE, u64::min)
    }
}

fn machine_bytes() -> Option<u64> {
    let report = fs::read_to_string("/proc/meminfo").ok()?;
    let total = report.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
    Some(total.strip_suffix("kB")?.trim().parse::<u64>().ok()? << 10)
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
    fn answers_get_a_quarter_of_the_lowest_limit() {
        let share = |resident, addresses| MemoryLimits { resident, addresses }.for_answers();
        assert_eq!([share(Some(400), Some(800)), share(None, Some(800))], [100, 200]);
        assert_eq!(share(Some(u64::MAX), None), share(None, None));
    }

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
