//! Changes that make sense only together.

use std::fs;
use std::path::{Path, PathBuf};

use super::interrupts::DeferredSignals;
use super::{Edit, Interrupted, WriteError};

/// Makes all edits, and then moves each file from its first path to its second. After a failure it
/// undoes what it did, and returns the file that failed.
pub fn apply_together(
    edits: &[Edit],
    moves: &[(PathBuf, PathBuf)],
) -> Result<Result<(), (PathBuf, WriteError)>, Interrupted> {
    let (interrupts, mut edited, mut moved) = (DeferredSignals::new(), 0, 0);
    let mut work = || {
        let at = |path: &Path| {
            let path = path.to_owned();
            move |cause| (path, cause)
        };
        // Nothing is touched if a file is known to fail.
        edits.iter().try_for_each(|it| it.unchanged().map(drop).map_err(at(it.path)))?;
        for edit in edits.iter().take_while(|_| !interrupts.is_pending()) {
            edit.make().map_err(at(edit.path))?;
            edited += 1;
        }
        for (from, to) in moves.iter().take_while(|_| !interrupts.is_pending()) {
            move_file(from, to).map_err(at(from))?;
            moved += 1;
        }
        Ok(())
    };
    let outcome = work();
    if outcome.is_err() || interrupts.is_pending() {
        let moves = moves[..moved].iter().map(|(from, to)| (to.as_path(), move_file(to, from)));
        for (path, undone) in moves.chain(edits[..edited].iter().map(|it| (it.path, it.undo()))) {
            if let Err(cause) = undone {
                tracing::warn!("{} could not be restored: {cause}", path.display());
            }
        }
    }
    if interrupts.is_pending() { Err(Interrupted) } else { Ok(outcome) }
}

fn move_file(from: &Path, to: &Path) -> Result<(), WriteError> {
    match fs::symlink_metadata(to) {
        Ok(_) => Err(WriteError::Taken),
        Err(_) => Ok(fs::rename(from, to)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_fails_takes_the_edits_back() {
        let folder = tempfile::tempdir().unwrap();
        let [a, b, taken] = ["a", "b", "taken"].map(|it| folder.path().join(it));
        [&a, &b, &taken].iter().for_each(|it| fs::write(it, "old").unwrap());
        let edits = [&a, &b].map(|path| Edit { path, old: Some(b"old"), new: b"new" });
        let moves = [(a.clone(), folder.path().join("c")), (b.clone(), taken.clone())];
        let (failed, cause) = apply_together(&edits, &moves).unwrap().unwrap_err();
        assert!(failed == b && matches!(cause, WriteError::Taken));
        assert_eq!([a, b, taken].map(|it| fs::read_to_string(it).unwrap()), ["old"; 3]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
