//! Ranked search of Markdown sections and commit messages.
//!
//! Both are read for each question, so they are never stale and cost the index nothing.

use kg_model::{RepoPath, Role, SymbolKind};
use kg_project::{MAX_COMMITS, role_of_text};
use kg_reply::listing::clipped;
use kg_reply::{Coverage, Error};
use kg_search::markdown::{is_markdown, sections as sections_in};
use kg_search::ranked::{Corpus, Document, QueryReport, best};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::top::{Asked, Found, Hit, MIN_COVERAGE, Top};
use super::{Filter, Search, top};
use crate::Context;
use crate::context::may_have_lost;

const MAX_QUOTED_CHARS: usize = 120;
const SHORT_SHA_CHARS: usize = 10;
/// For the documentation of what is not the project's own.
const FOREIGN_PRIOR: f32 = 0.5;

#[derive(Serialize, JsonSchema)]
pub(super) struct FoundSection {
    id: String,
    kind: SymbolKind,
    name: String,
    /// The titles above it.
    trail: String,
    file: RepoPath,
    line: u32,
    start_line: u32,
    end_line: u32,
    summary: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FoundCommit {
    sha: String,
    date: String,
    author: String,
    subject: String,
    summary: Option<String>,
}

pub(super) fn sections(context: &Context, request: &Search, filter: &Filter) -> Result<Top, Error> {
    let mut paths = context.project().list_files()?;
    paths.retain(|path| {
        is_markdown(path)
            && filter.admits_file(path, kg_languages::language_of(path))
            && filter.admits_role(role_of_text(path))
    });
    let read = |path: RepoPath| context.project().read_listed(&path).ok().map(|text| (path, text));
    let files: Vec<_> = paths.into_par_iter().filter_map(read).collect();
    let invalid = Vec::from_iter(files.iter().filter(|(_, text)| !text.is_valid()));
    let lossy =
        invalid.iter().filter(|it| request.query.iter().any(|query| may_have_lost(&it.1, query)));
    lossy.for_each(|(path, _)| context.note_invalid(path));
    let sections = files
        .par_iter()
        .flat_map_iter(|(path, text)| sections_in(text).into_iter().map(move |it| (path, it)));
    let sections: Vec<_> = sections.collect();
    let documents = sections.iter().map(|(path, section)| Document {
        name: &section.title,
        owner: &section.trail,
        path: path.as_str(),
        body: vec![section.text],
        ..Document::default()
    });
    let prior =
        |at: usize| if role_of_text(sections[at].0) == Role::Doc { 1.0 } else { FOREIGN_PRIOR };
    let queries = ask(request, &Vec::from_iter(documents), prior, |at, score, reading| {
        let (file, section) = &sections[at];
        if invalid.iter().any(|(path, _)| path == *file) {
            context.note_invalid(file);
        }
        let (id, quote) = (
            format!("{file}:{}-{}", section.start_line, section.end_line),
            quote(section.text, reading),
        );
        let text = format!("{id} {} - {quote}", clipped(&section.title, MAX_QUOTED_CHARS));
        let found = FoundSection {
            id,
            kind: SymbolKind::Section,
            name: section.title.clone(),
            trail: section.trail.clone(),
            file: (*file).clone(),
            line: section.start_line,
            start_line: section.start_line,
            end_line: section.end_line,
            summary: quote,
        };
        Hit::new(text, score, Found::Section(found))
    })?;
    let blind_spots = files.is_empty().then(|| "there is no Markdown file to search".to_owned());
    Ok(Top { method: "lexical", queries, coverage: Coverage::default().gaps(blind_spots) })
}

pub(super) fn commits(context: &Context, request: &Search) -> Result<Top, Error> {
    let (messages, blind_spots) = match context.project().commit_messages() {
        Ok((messages, gaps)) => {
            let lacks = [
                gaps.shallow_at.map(|_| {
                    "this clone is shallow; `git fetch --unshallow` brings the rest".into()
                }),
                gaps.capped_at.map(|_| format!("only the newest {MAX_COMMITS} commits were read")),
                (gaps.unreadable > 0)
                    .then(|| "the history ends at commits that cannot be read".into()),
            ];
            (messages, lacks.into_iter().flatten().collect())
        }
        Err(why) => (Vec::new(), vec![format!("no git history: {why}")]),
    };
    let documents = messages.iter().map(|message| Document {
        summary: &message.subject,
        path: &message.author,
        body: vec![&message.body],
        ..Document::default()
    });
    let queries = ask(
        request,
        &Vec::from_iter(documents),
        |_| 1.0,
        |at, score, reading| {
            let it = &messages[at];
            let (sha, subject) =
                (&it.sha[..SHORT_SHA_CHARS], clipped(&it.subject, MAX_QUOTED_CHARS));
            let quote = Some(quote(&it.body, reading))
                .filter(|quote| reading.weight_of(quote) > reading.weight_of(&subject));
            let more = quote.as_ref().map(|quote| format!(" - {quote}")).unwrap_or_default();
            let text = format!("{sha} {} {}: {subject}{more}", it.date, it.author);
            let [sha, date, author, subject] =
                [&it.sha, &it.date, &it.author, &it.subject].map(String::clone);
            Hit::new(
                text,
                score,
                Found::Commit(FoundCommit { sha, date, author, subject, summary: quote }),
            )
        },
    )?;
    Ok(Top { method: "lexical", queries, coverage: Coverage::default().gaps(blind_spots) })
}

fn ask(
    request: &Search,
    documents: &[Document],
    prior: impl Fn(usize) -> f32,
    hit: impl Fn(usize, f32, &QueryReport) -> Hit,
) -> Result<Vec<Asked>, Error> {
    let corpus = Corpus::of(documents)?;
    let ask = |query: &String| {
        let mut scores = corpus.score(query)?;
        let matched = scores.by_document.iter_mut().enumerate().filter(|(_, score)| **score > 0.0);
        matched.for_each(|(at, score)| *score *= prior(at));
        let found = best(&scores.by_document, request.depth(), |_| true);
        let is_weak = found.first().is_none_or(|&at| scores.coverage[at] < MIN_COVERAGE);
        let hits = found.into_iter().map(|at| hit(at, scores.by_document[at], &scores.reading));
        Ok(Asked {
            query: query.clone(),
            hits: hits.collect(),
            doubts: top::doubts(&scores.reading, is_weak, false),
        })
    };
    request.query.iter().map(ask).collect()
}

/// The first of the lines that have the most of the query.
fn quote(text: &str, reading: &QueryReport) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.min_by_key(|line| std::cmp::Reverse(reading.weight_of(line).to_bits()));
    clipped(line.unwrap_or_default(), MAX_QUOTED_CHARS)
}
