use kg_model::{RepoPath, SkipReason};
use kg_project::ReadError;

use crate::fixture::Fixture;

fn path(text: &str) -> RepoPath {
    RepoPath::new(text).unwrap()
}

#[test]
fn text_and_facts_come_from_the_file_as_it_is_now() {
    let fixture = Fixture::new();
    fixture.write("tax.py", "\u{feff}\r\ndef café(): pass\r\n");
    let (text, facts) = fixture.project.extract(&path("tax.py")).unwrap();
    assert_eq!(text, "\ndef café(): pass\n");
    assert_eq!((facts.symbols[1].name.as_str(), facts.symbols[1].position.line), ("café", 2));
}

#[test]
fn only_source_files_can_be_read() {
    let fixture = Fixture::new();
    fixture.write(".env", "KEY=1");
    assert_eq!(fixture.project.read(&path(".env")), Err(ReadError::Missing));
    assert_eq!(fixture.project.read(&path("gone.py")), Err(ReadError::Missing));
}

#[test]
#[cfg(unix)]
fn a_file_is_never_read_through_a_symlink() {
    let fixture = Fixture::new();
    fixture.write("../outside/key.py", "KEY = 1");
    std::os::unix::fs::symlink("../outside", fixture.path("folder")).unwrap();
    std::os::unix::fs::symlink("../outside/key.py", fixture.path("key.py")).unwrap();
    for linked in ["folder/key.py", "key.py"] {
        let read = fixture.project.read(&path(linked));
        assert!(matches!(read, Err(ReadError::Skipped { reason: SkipReason::Symlink, .. })));
    }
}
