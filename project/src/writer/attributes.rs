//! Copies a file's owner, mode and extended attributes.

use std::fs::File;
use std::io;

/// Gives `temp` the attributes of `present`. Fails if replacing the file would lose anything, such
/// as a hard link.
#[cfg(unix)]
pub(super) fn copy(present: &File, temp: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    let (wanted, own) = (present.metadata()?, temp.metadata()?);
    if wanted.nlink() > 1 {
        return Err(io::Error::other("it has other hard links"));
    }
    if (wanted.uid(), wanted.gid()) != (own.uid(), own.gid()) {
        fchown(temp, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    // Access control lists are extended attributes too, and the temporary file may have inherited
    // one from its folder.
    for name in [present, temp].into_iter().flat_map(|it| it.list_xattr().into_iter().flatten()) {
        match present.get_xattr(&name)? {
            value if value == temp.get_xattr(&name)? => {}
            Some(value) => temp.set_xattr(&name, &value)?,
            None => temp.remove_xattr(&name)?,
        }
    }
    // The mode is set last, because a change of owner clears the set-user-id bit.
    temp.set_permissions(wanted.permissions())
}

/// The standard library cannot copy the owner and the access control list of a file on Windows.
#[cfg(not(unix))]
pub(super) fn copy(_: &File, _: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
