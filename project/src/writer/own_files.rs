//! What is done only to files that kg itself has put among the user's.

use std::fs;
use std::path::Path;

use super::{Edit, WriteError, lock_folder};

/// Removes the file if it still has the content `old`.
pub fn remove_own(path: &Path, old: &[u8]) -> Result<(), WriteError> {
    let _lock = lock_folder(path);
    Edit { path, old: Some(old), new: &[] }.unchanged()?;
    Ok(fs::remove_file(path)?)
}

/// Lets whoever may read the file run it.
pub fn make_executable(path: &Path) -> Result<(), WriteError> {
    let permissions = fs::metadata(path)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        fs::Permissions::from_mode(permissions.mode() | (permissions.mode() & 0o444) >> 2)
    };
    Ok(fs::set_permissions(path, permissions)?)
}
