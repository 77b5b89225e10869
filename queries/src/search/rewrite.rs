//! Replaces the matches of a pattern: as a diff, or in the files.

use std::ops::Range;

use kg_graph::QueryError;
use kg_model::RepoPath;
use kg_project::{Replacement, language_in};
use kg_search::structural::{self, Rewritten};
use rayon::prelude::*;

use super::{Filter, lines, matches};
use crate::listing::{counted, some_of};
use crate::reply::record;
use crate::{Answer, Context, Error, ErrorKind, Fields, Verdict};

const MAX_PATHS_NAMED: usize = 5;

/// Its entries are the hunks of the diff, and there are none once it is written.
pub(super) struct Rewrite {
    edits: Vec<Edit>,
    /// The position of each hunk's edit, and its text.
    hunks: Vec<(usize, String)>,
    /// How to apply it, unless that is done.
    next_step: Option<String>,
    warnings: Vec<String>,
}

struct Edit {
    file: RepoPath,
    old: String,
    new: Rewritten,
    matches: usize,
}

pub(super) fn run(
    context: &Context,
    pattern: &str,
    template: &str,
    write: bool,
    filter: &Filter,
) -> Result<Rewrite, Error> {
    if write && !context.may_write() {
        return Err(Error::new(ErrorKind::BadRequest, "this server may not change files")
            .with_advice("leave out `write` and apply the diff yourself, or have it started as `kg mcp --allow-write`"));
    }
    if !filter.admits_symbol(None) {
        return Err(Error::new(
            ErrorKind::BadRequest,
            "a rewrite cannot be narrowed by kind or decorator",
        )
        .with_advice(
            "narrow it by path, language or role, or put more of the code into the pattern",
        ));
    }
    let (structure, files) = lines::compile(context, pattern, Some(template), filter)?;
    let edits = files.into_par_iter().filter_map(|file| {
        let old = context
            .source(&file)
            .ok()
            .filter(|text| filter.admits_role(matches::role_with(&file, text)))?;
        let found = structure.find(language_in(&file, &old)?, &old);
        Some(Edit { new: found.rewritten?, matches: found.matches.len(), file, old })
    });
    let edits: Vec<_> = edits.collect();
    if context.cancel().is_cancelled() {
        return Err(QueryError::cancelled().into());
    }
    let broken: Vec<_> =
        edits.iter().filter(|edit| edit.new.breaks_syntax).map(|edit| edit.file.as_str()).collect();
    let broken = (!broken.is_empty()).then(|| {
        format!("the rewrite leaves a syntax error in {}", some_of(&broken, MAX_PATHS_NAMED))
    });
    let nested: usize = edits.iter().map(|edit| edit.new.nested).sum();
    let nested = (nested > 0).then(|| format!("left alone inside other matches: {nested}"));
    let mut hunks = Vec::new();
    match (write, &broken) {
        (true, Some(broken)) => {
            let advice = "nothing was written; mend the rewrite, or exclude those files";
            return Err(Error::new(ErrorKind::BadRequest, broken).with_advice(advice));
        }
        (true, None) => apply(context, &edits)?,
        (false, _) => {
            let all = edits.iter().map(|edit| structural::hunks(&edit.old, &edit.new.text));
            hunks.extend(
                all.enumerate().flat_map(|(at, own)| own.into_iter().map(move |hunk| (at, hunk))),
            );
        }
    }
    let next_step = (!write).then(|| match context.may_write() {
        true => format!("{} applies it", context.audience().switch("write")),
        false => "nothing was written".to_owned(),
    });
    let warnings =
        [broken, nested, filter.warning(context)?, context.skipped_within(&RepoPath::default())];
    Ok(Rewrite { edits, hunks, next_step, warnings: warnings.into_iter().flatten().collect() })
}

/// No file changes until the new versions of all lie ready.
fn apply(context: &Context, edits: &[Edit]) -> Result<(), Error> {
    let failed = |file: &RepoPath, cause: &dyn std::fmt::Display, advice: String| {
        Error::new(ErrorKind::Failed, format!("cannot rewrite {file}: {cause}")).with_advice(advice)
    };
    let prepare = |Edit { file, old, new, .. }: &Edit| {
        Replacement::prepare(context.root(), file, old, &new.text).map_err(|cause| {
            failed(
                file,
                &cause,
                "nothing was written; mend or exclude that file, and ask again".into(),
            )
        })
    };
    let ready = edits.iter().map(prepare).collect::<Result<Vec<_>, _>>()?;
    for (done, replacement) in ready.into_iter().enumerate() {
        replacement.commit().map_err(|cause| {
            failed(
                &edits[done].file,
                &cause,
                format!(
                    "the {} before it in the diff were written, and no others",
                    counted(done, "file")
                ),
            )
        })?;
    }
    Ok(())
}

impl Rewrite {
    fn replacements(&self) -> usize {
        self.edits.iter().map(|edit| edit.matches).sum()
    }

    fn diffs(&self, page: Range<usize>) -> impl Iterator<Item = (&RepoPath, String)> {
        self.hunks[page].chunk_by(|a, b| a.0 == b.0).map(|own| {
            let file = &self.edits[own[0].0].file;
            (
                file,
                format!(
                    "--- a/{file}\n+++ b/{file}\n{}",
                    String::from_iter(own.iter().map(|it| it.1.as_str()))
                ),
            )
        })
    }
}

impl Answer for Rewrite {
    fn entries(&self) -> usize {
        self.hunks.len()
    }

    fn total(&self) -> usize {
        self.edits.len()
    }

    fn verdict(&self) -> Verdict {
        match (self.edits.is_empty(), self.warnings.is_empty()) {
            (false, _) => Verdict::Ok,
            (true, true) => Verdict::Absent,
            (true, false) => Verdict::Degraded,
        }
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn text(&self, page: Range<usize>) -> String {
        let sizes = format!(
            "{} in {}",
            counted(self.replacements(), "replacement"),
            counted(self.edits.len(), "file")
        );
        let files: Vec<_> = self.edits.iter().map(|edit| edit.file.as_str()).collect();
        match &self.next_step {
            _ if self.edits.is_empty() => "nothing to rewrite\n".to_owned(),
            Some(next_step) => format!(
                "{sizes}; {next_step}\n{}",
                String::from_iter(self.diffs(page).map(|it| it.1))
            ),
            None => format!("wrote {sizes}: {}\n", some_of(&files, MAX_PATHS_NAMED)),
        }
    }

    fn json(&self, page: Range<usize>) -> Fields {
        let is_written = self.next_step.is_none();
        let results = match is_written {
            true => Fields::results(
                self.edits.iter().map(|it| record! { id: &it.file, file: &it.file, line: 1 }),
            ),
            false => Fields::results(
                self.diffs(page)
                    .map(|(file, diff)| record! { id: file, file: file, line: 1, diff: diff }),
            ),
        };
        results.with("replacements", self.replacements()).with("written", is_written)
    }
}
