//! The writer of the user's files.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;

use kg_project::writer::{self, Edit, WriteError};
use tempfile::TempDir;

fn edit(path: &Path, old: Option<&str>, new: &str) -> Result<(), WriteError> {
    let edit = Edit { path, old: old.map(str::as_bytes), new: new.as_bytes() };
    writer::apply(&[edit]).unwrap().remove(0)
}

fn overwrite(path: &Path, new: &str) -> Result<(), WriteError> {
    writer::overwrite(path, |mut file| Ok(file.write_all(new.as_bytes())?))
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn a_file_keeps_its_owner_mode_and_extended_attributes() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, "old").unwrap();
    // Only root can give a file away, and not every file system has attributes.
    let _ = (chown(&path, Some(1234), Some(5678)), xattr::set(&path, "user.note", b"mine"));
    fs::set_permissions(&path, Permissions::from_mode(0o2751)).unwrap();
    let attributes = || {
        let it = fs::metadata(&path).unwrap();
        (it.uid(), it.gid(), it.mode(), xattr::get(&path, "user.note").ok())
    };
    let before = attributes();
    edit(&path, Some("old"), "new").unwrap();
    assert_eq!((text(&path), attributes()), ("new".into(), before.clone()));
    overwrite(&path, "newer").unwrap();
    assert_eq!((text(&path), attributes()), ("newer".into(), before));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn hard_links_stay_one_file() {
    let folder = TempDir::new().unwrap();
    let [a, b] = ["a", "b"].map(|name| folder.path().join(name));
    fs::write(&a, "old and long").unwrap();
    fs::hard_link(&a, &b).unwrap();
    edit(&a, Some("old and long"), "new").unwrap();
    assert_eq!(text(&b), "new");
    edit(&b, Some("old and long"), "new").unwrap();
    overwrite(&b, "newer").unwrap();
    assert_eq!((text(&a).as_str(), fs::metadata(&a).unwrap().nlink()), ("newer", 2));
}

#[test]
fn a_file_that_is_not_as_it_was_read_is_left_alone() {
    let folder = TempDir::new().unwrap();
    let [saved, gone, locked, link] = ["a", "b", "c", "d"].map(|name| folder.path().join(name));
    fs::write(&saved, "mine").unwrap();
    fs::write(&locked, "old").unwrap();
    fs::set_permissions(&locked, Permissions::from_mode(0o444)).unwrap();
    symlink(&saved, &link).unwrap();
    assert!(matches!(edit(&saved, Some("old"), "new"), Err(WriteError::Edited)));
    assert!(matches!(edit(&saved, None, "new"), Err(WriteError::Edited)));
    assert!(matches!(edit(&gone, Some("old"), "new"), Err(WriteError::Edited)));
    assert!(matches!(edit(&locked, Some("old"), "new"), Err(WriteError::ReadOnly)));
    assert!(matches!(edit(&link, Some("mine"), "new"), Err(WriteError::Irregular)));
    assert_eq!([text(&saved), text(&locked)], ["mine", "old"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("new/a");
    edit(&path, None, "old").unwrap();
    let failed = writer::overwrite(&path, |mut file| -> Result<(), _> {
        file.write_all(b"half")?;
        Err(WriteError::Edited)
    });
    assert!(failed.is_err() && text(&path) == "old");
    assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
}
