//! The real tools that some tests need.

use std::io::Write;

/// Without `program` on `PATH`, says that the test is skipped, or under `CI=true` fails it.
pub fn is_installed(program: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    // rustup's proxy is there even when the server is not.
    let is_real = |folder: &std::path::Path| {
        let version = || std::process::Command::new(folder.join(program)).arg("--version").output();
        program != "rust-analyzer" || version().is_ok_and(|output| output.status.success())
    };
    if std::env::split_paths(&folders).any(|it| it.join(program).is_file() && is_real(&it)) {
        return true;
    }
    let advice = "install it; scripts/install-tools prints a folder with the indexers and servers";
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{program} is missing; {advice}");
    // The test harness would capture `eprintln!`.
    let note = format!("skipped: {program} is missing; {advice}\n");
    std::io::stderr().write_all(note.as_bytes()).unwrap();
    false
}
