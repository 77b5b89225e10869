//! Makes sure that a program and its children end with kg, however kg ends.

use std::io;
use std::process::{Child, Command};

/// A shell that leads a process group, and kills the group when its own input closes. Only kg holds
/// that input, so the kernel closes it even on SIGKILL. A parent-death signal would reach the
/// program but not its children, and only on Linux.
pub(crate) struct ProcessGroupGuard(Option<Child>);

impl ProcessGroupGuard {
    /// Whatever `command` starts is killed when the result is dropped.
    #[cfg(unix)]
    pub fn over(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        const SCRIPT: &str = "trap '' HUP INT TERM; read -r _; kill -s KILL 0";
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().process_group(0);
        let shell =
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        command.process_group(shell.id().cast_signed());
        Ok(Self(Some(shell)))
    }

    /// Without process groups, the caller can only kill the program itself.
    #[cfg(not(unix))]
    pub fn over(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for ProcessGroupGuard {
    fn drop(&mut self) {
        // Waiting closes its input.
        let _ = self.0.as_mut().map(Child::wait);
    }
}
