//! Turns a plan into the new bytes of files, and shows or writes them.

use std::fs;
use std::path::PathBuf;

use kg_model::RepoPath;
use kg_project::writer;
use kg_queries::Context;
use kg_reply::Error;

use super::plan::Plan;
use super::refusals::refusal;
use super::tree::{Tree, changed_meanwhile};
use crate::diff::{self, Diff};
use crate::encoding::Encoding;

/// The texts are as they were saved: with their line ends, and with no secret masked.
pub(super) struct FileEdit {
    pub file: RepoPath,
    path: PathBuf,
    encoding: Encoding,
    old: String,
    new: String,
}

pub(super) fn edits(context: &Context, tree: &Tree, plan: &Plan) -> Result<Vec<FileEdit>, Error> {
    let edit = |at| {
        let file = tree.path(at);
        let path = context.project().real_path(file).map_err(|_| changed_meanwhile(file))?;
        let bytes = fs::read(&path).map_err(|_| changed_meanwhile(file))?;
        let is_same = tree.analysis.shown_text(file).is_some_and(|it| it == tree.texts[&at].text());
        let encoding = Encoding::of(&bytes);
        let old = encoding
            .decode(bytes)
            .ok_or_else(|| refusal(format!("{file} is not valid text"), "save it as UTF-8"))?;
        let new =
            plan.apply(at, &old).filter(|_| is_same).ok_or_else(|| changed_meanwhile(file))?;
        Ok(FileEdit { file: file.clone(), path, encoding, old, new })
    };
    plan.files().into_iter().map(edit).collect()
}

pub(super) fn diff(
    context: &Context,
    edits: &[FileEdit],
    moves: &[(RepoPath, RepoPath)],
) -> Result<Diff, Error> {
    let hunks = edits.iter().map(|FileEdit { file, encoding, old, new, .. }| {
        let advice = format!("{} renames it without a diff", context.audience().switch("write"));
        let hunks = diff::hunks(*encoding, old, new)
            .map_err(|why| refusal(format!("{file}: {why}"), &advice))?;
        Ok((file.clone(), hunks))
    });
    Ok(Diff::new(context, hunks.collect::<Result<_, Error>>()?, moves))
}

pub(super) fn write(
    context: &Context,
    edits: &[FileEdit],
    moves: &[(RepoPath, RepoPath)],
) -> Result<(), Error> {
    let bytes = Vec::from_iter(
        edits.iter().map(|it| (&it.path, [&it.old, &it.new].map(|text| it.encoding.encode(text)))),
    );
    let edits = Vec::from_iter(bytes.iter().map(|(path, [old, new])| writer::Edit {
        path,
        old: Some(old),
        new,
    }));
    let moves = Vec::from_iter(
        moves.iter().map(|(from, to)| (from.on_disk(context.root()), to.on_disk(context.root()))),
    );
    writer::apply_together(&edits, &moves)?.map_err(|(path, cause)| {
        let shown = path.strip_prefix(context.root()).unwrap_or(&path).display();
        refusal(format!("cannot change {shown}: {cause}"), "mend that, and run this again")
    })
}
