//! Replaces the matches of a pattern: as a diff, or in the files.

mod file;
mod request;

use std::collections::BTreeMap;
use std::ops::Range;

use kg_graph::QueryError;
use kg_model::RepoPath;
use kg_project::writer::{self, Edit};
use kg_queries::Context;
use kg_queries::questions::search::{Filter, compile};
use kg_reply::listing::{counted, some_of};
use kg_reply::{Answer, Audience, Coverage, Error, ErrorKind, Found, Outcome, Typed, record};
use rayon::prelude::*;

use self::file::FileEdit;
pub use self::request::SearchRequest;
use crate::diff::{self, Changed, Diff};

const MAX_PATHS_NAMED: usize = 5;
/// A server names at most this many skipped places for each cause. The command line names all.
const MAX_SKIPS_NAMED_BY_A_SERVER: usize = 20;

/// The answer to a rewrite. Its entries are the hunks of the diff, and there are none once it is
/// written.
struct Rewrite {
    files: Vec<RepoPath>,
    replacements: usize,
    diff: Diff,
    /// How to apply the diff, or `None` if it was applied.
    next_step: Option<String>,
    /// How many matches and files were skipped.
    skipped: usize,
    warnings: Vec<String>,
}

/// A rewrite's reply on the command line, where standard output often goes straight to `git apply`.
pub struct RewriteReply {
    pub text: String,
    /// The warnings that the user must see even when standard output is piped.
    pub warnings: Vec<String>,
    /// Whether every match could be rewritten.
    pub is_complete: bool,
}

/// By cause, the matches and files that stay as they are.
#[derive(Default)]
struct Skips(BTreeMap<String, Vec<String>>);

fn run(
    context: &Context,
    pattern: &str,
    template: &str,
    write: bool,
    filter: &Filter,
) -> Result<Rewrite, Error> {
    check(context, write, filter)?;
    let (structure, files) = compile(context, pattern, Some(template), filter)?;
    let outcomes = files.par_iter().map(|path| file::rewrite(context, &structure, filter, path));
    let outcomes: Vec<_> = outcomes.collect();
    if context.cancel().is_cancelled() {
        return Err(QueryError::cancelled().into());
    }
    let (mut edits, mut skips) = (Vec::new(), Skips::default());
    for (file, outcome) in files.into_iter().zip(outcomes) {
        let Some(edit) = skips.unless(&file, outcome).flatten() else { continue };
        edit.new.left.iter().for_each(|(line, cause)| skips.add(format!("{file}:{line}"), cause));
        edits.extend((edit.new.text != edit.old).then_some((file, edit)));
    }
    let unread = context.looked_through(|path| filter.admits_file(path, context.language_of(path)));
    let others = filter.warning(context)?.into_iter().chain(unread.warnings());
    let mut hunks = Vec::new();
    if write {
        let mut outcomes = apply(&edits)?.into_iter();
        edits.retain(|(file, _)| outcomes.next().and_then(|it| skips.unless(file, it)).is_some());
    } else {
        edits.retain(|(file, edit)| {
            let own = skips.unless(file, diff::hunks(edit.encoding, &edit.old, &edit.new.text));
            own.map(|own| hunks.push((file.clone(), own))).is_some()
        });
    }
    let mut warnings = skips.sentences(context.audience());
    if edits.is_empty() && !warnings.is_empty() {
        let advice = "nothing was written; correct the rewrite, or change these places by hand";
        return Err(Error::new(ErrorKind::BadRequest, warnings.join("; ")).with_advice(advice));
    }
    let (diff, nested) =
        (Diff::new(context, hunks, &[]), edits.iter().map(|it| it.1.new.nested).sum());
    warnings.extend(match nested {
        0_usize => None,
        nested => Some(format!("left alone inside other matches: {nested}")),
    });
    warnings.extend(others);
    warnings.extend(diff.applies_only_in.iter().map(|top| {
        format!("the diff has files outside this folder, so apply it in {}", top.display())
    }));
    let next_step = (!write).then(|| match context.may_write() {
        true => format!("{} applies it", context.audience().switch("write")),
        false => "nothing was written".to_owned(),
    });
    Ok(Rewrite {
        replacements: edits.iter().map(|(_, edit)| edit.new.replacements).sum(),
        files: edits.into_iter().map(|(file, _)| file).collect(),
        diff,
        next_step,
        skipped: skips.0.values().map(Vec::len).sum(),
        warnings,
    })
}

fn check(context: &Context, write: bool, filter: &Filter) -> Result<(), Error> {
    let (message, advice) = if write && !context.may_write() {
        (
            "this server may not change files",
            "leave out `write` and apply the diff yourself, or have it started as `kg mcp --allow-write`",
        )
    } else if !filter.admits_symbol(None) {
        (
            "a rewrite cannot be narrowed by kind or decorator",
            "narrow it by path, language or role, or put more of the code into the pattern",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::BadRequest, message).with_advice(advice))
}

fn apply(edits: &[(RepoPath, FileEdit)]) -> Result<Vec<Result<(), writer::WriteError>>, Error> {
    let encoded = |edit: &FileEdit| [&edit.old, &edit.new.text].map(|it| edit.encoding.encode(it));
    let bytes: Vec<_> = edits.iter().map(|(_, edit)| (&edit.path, encoded(edit))).collect();
    let edits = bytes.iter().map(|(path, [old, new])| Edit { path, old: Some(old), new });
    Ok(writer::apply(&Vec::from_iter(edits))?)
}

impl Skips {
    fn add(&mut self, place: String, cause: impl ToString) {
        self.0.entry(cause.to_string()).or_default().push(place);
    }

    fn unless<T>(&mut self, file: &RepoPath, outcome: Result<T, impl ToString>) -> Option<T> {
        outcome.map_err(|cause| self.add(file.to_string(), cause)).ok()
    }

    fn sentences(&self, audience: Audience) -> Vec<String> {
        let most = match audience {
            Audience::CommandLine => usize::MAX,
            Audience::Server => MAX_SKIPS_NAMED_BY_A_SERVER,
        };
        let sentence =
            |(cause, places): (_, &Vec<_>)| format!("skipped {}: {cause}", some_of(places, most));
        self.0.iter().map(sentence).collect()
    }
}

impl Rewrite {
    /// `text` is the reply to this answer, and `is_text` says that it is in that format.
    pub fn into_reply(self, text: String, is_text: bool) -> RewriteReply {
        let is_cut = is_text && !text.starts_with(&self.text(0..self.entries()));
        let mut warnings = if is_text { self.warnings } else { Vec::new() };
        warnings.extend(is_cut.then(|| "this is only a part of the diff".to_owned()));
        RewriteReply { text, warnings, is_complete: self.skipped == 0 }
    }
}

impl Answer for Rewrite {
    fn entries(&self) -> usize {
        self.diff.hunks()
    }

    fn total(&self) -> usize {
        self.files.len()
    }

    fn outcome(&self) -> Outcome {
        let add = if self.skipped == 0 { Coverage::gaps } else { Coverage::failures };
        Found::sure_if(!self.files.is_empty())
            .within(add(Coverage::default(), self.warnings.clone()))
    }

    fn is_verbatim(&self) -> bool {
        self.next_step.is_some()
    }

    fn text(&self, page: Range<usize>) -> String {
        let (replacements, files) = (self.replacements, self.files.len());
        let mut sizes =
            format!("{} in {}", counted(replacements, "replacement"), counted(files, "file"));
        if self.skipped > 0 {
            sizes += &format!(", with {} skipped", counted(self.skipped, "place"));
        }
        let Some(next_step) = self.next_step.as_ref().filter(|_| files > 0) else {
            let names: Vec<_> = self.files.iter().map(RepoPath::as_str).collect();
            return match files {
                0 => "nothing to rewrite\n".to_owned(),
                _ => format!("wrote {sizes}: {}\n", some_of(&names, MAX_PATHS_NAMED)),
            };
        };
        let heading = match (page.len(), self.entries()) {
            (shown, all) if shown < all => {
                format!(
                    "PARTIAL DIFF, with only {shown} of {}. The whole has ",
                    counted(all, "hunk")
                )
            }
            _ => String::new(),
        };
        let diff: String = self.diff.page(page).map(|(_, diff)| diff).collect();
        format!("{heading}{sizes}; {next_step}\n{diff}")
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let is_written = self.next_step.is_none();
        let results = match is_written {
            true => Vec::from_iter(self.files.iter().map(|it| Changed::new(it, None))),
            false => self.diff.page(page).map(|(it, diff)| Changed::new(it, Some(diff))).collect(),
        };
        record! {
            results: results,
            replacements: self.replacements,
            written: is_written,
            skipped: self.skipped,
        }
    }
}
