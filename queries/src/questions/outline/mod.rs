//! `outline`: what the repository, a folder or a file holds.

mod application;
mod file;
mod folder;
mod overview;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use kg_model::RepoPath;
use kg_reply::listing::{aligned, counted};
use kg_reply::{
    Answer, Bounds, Coverage, Error, ErrorKind, Found, Outcome, Typed, on_page, record,
};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::file::Declaration;
use self::folder::Child;
use self::overview::Overview;
use crate::questions::status::Unparsed;
use crate::scope::PathFilter;
use crate::target::Target;
use crate::target::symbol::Symbol;
use crate::{Context, Question};

/// Map the repository, a folder or files: entry points, central symbols, signatures with doc lines
///
/// The repository and a folder give their subfolders and files, with sizes and main declarations. A
/// file gives the signature and the lines of each symbol, and a type gives those of its members. To
/// fit the budget, the text leaves out doc lines, then signatures, then members.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct OutlineRequest {
    /// Files, folders, globs or types; none for the repository
    #[arg(value_name = "PATH")]
    #[serde(default)]
    paths: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Clone, Debug)]
pub struct Outline {
    sections: Arc<[Section]>,
    overview: Option<Arc<Overview>>,
    detail: Detail,
    /// Of the folders that were asked about.
    unparsed: Unparsed,
    coverage: Coverage,
}

/// The most that a text says of each entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    Docs,
    Signatures,
    Names,
    TopLevel,
}

#[derive(Debug)]
struct Section {
    heading: String,
    entries: Vec<Entry>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
enum Entry {
    Child(Child),
    Declaration(Declaration),
}

impl Question for OutlineRequest {
    type Answer = Outline;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<Outline, Error> {
        let targets = self.paths.iter().map(|path| targets_of(context, path));
        let mut targets = targets.collect::<Result<Vec<_>, _>>()?.concat();
        if targets.is_empty() {
            targets.push(Target::Folder(RepoPath::default()));
        }
        let (mut files, mut folders) = (BTreeSet::new(), Vec::new());
        for target in &targets {
            match target {
                Target::Folder(folder) => {
                    context.note_invalid_where(|file| file.is_within(folder));
                    folders.push(folder);
                }
                Target::File(file) | Target::Lines(file, _) => drop(files.insert(file)),
                Target::Symbol(owner) => drop(files.insert(&owner.file)),
            }
        }
        let is_inside = |path: &RepoPath| folders.iter().any(|folder| path.is_within(folder));
        let coverage = context.looked_through(is_inside).and(context.looked_in(files));
        let unparsed =
            Unparsed::among(context.summary().unparsed.iter().filter(|it| is_inside(it)));
        let sections = targets.par_iter().map(|target| Section::all_of(context, target));
        let sections = sections.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        let is_repository = targets.contains(&Target::Folder(RepoPath::default()));
        let overview = is_repository.then(|| Overview::of(context)).transpose()?.map(Arc::new);
        Ok(Outline { sections, overview, detail: Detail::Docs, unparsed, coverage })
    }
}

/// A glob stands for its files, unless it is itself a path, as `pages/[id].tsx` is.
fn targets_of(context: &Context, typed: &str) -> Result<Vec<Target>, Error> {
    let error = match Target::resolve_path_first(context, typed) {
        Err(error)
            if typed.contains(['*', '?', '[', '{']) && error.kind() == ErrorKind::UnknownTarget =>
        {
            error
        }
        outcome => return outcome.map(|target| vec![target]),
    };
    let glob = PathFilter { path: vec![typed.to_owned()], exclude: Vec::new() }.compile()?;
    let files = context.files()?.iter().filter(|file| glob.admit(&file.path));
    let targets: Vec<_> = files.map(|file| Target::File(file.path.clone())).collect();
    match targets.is_empty() {
        true if typed.contains('(') => Err(error),
        true => {
            Err(Error::new(ErrorKind::UnknownTarget, format!("no indexed file matches `{typed}`"))
                .with_advice("a glob starts at the root, as in `src/**/*.ts`"))
        }
        false => Ok(targets),
    }
}

impl Section {
    fn all_of(context: &Context, target: &Target) -> Result<Vec<Self>, Error> {
        Ok(match target {
            Target::Folder(folder) => {
                let (heading, children) = folder::outline(context, folder)?;
                vec![Self { heading, entries: children.into_iter().map(Entry::Child).collect() }]
            }
            Target::File(file) | Target::Lines(file, _) => {
                vec![Self::of_file(context, file, |_| true)?]
            }
            Target::Symbol(owner) => Self::of_symbol(context, owner)?,
        })
    }

    /// Its own file first. In Go and Rust, other files can add members to a type.
    fn of_symbol(context: &Context, owner: &Symbol) -> Result<Vec<Self>, Error> {
        let mut sections = vec![Self::of_file(context, &owner.file, |it| it.is_within(owner))?];
        let members = owner.members(context)?;
        let ids: HashSet<_> = members.iter().map(|member| &member.id).collect();
        let files: BTreeSet<_> = members.iter().map(|member| &member.file).collect();
        for file in files.into_iter().filter(|&file| *file != owner.file) {
            sections.push(Self::of_file(context, file, |it| ids.contains(&it.id))?);
        }
        Ok(sections)
    }

    fn of_file(
        context: &Context,
        file: &RepoPath,
        wanted: impl Fn(&Declaration) -> bool,
    ) -> Result<Self, Error> {
        let facts = context.facts(file)?;
        let mut declarations = Declaration::all_in(file, &facts);
        let (lines, symbols) =
            (counted(facts.lines, "line"), counted(declarations.len(), "symbol"));
        declarations.retain(wanted);
        Ok(Self {
            heading: format!("{file}  {}, {lines}, {symbols}", facts.language.name()),
            entries: declarations.into_iter().map(Entry::Declaration).collect(),
        })
    }
}

impl Outline {
    /// Each section that is on `page`, with its entries there.
    fn on_page(&self, page: Range<usize>) -> impl Iterator<Item = (&Section, &[Entry])> {
        let (mut before, is_last_page) = (0, page.end == self.entries());
        self.sections.iter().filter_map(move |section| {
            let entries = on_page(&section.entries, before, &page);
            let starts_here = page.contains(&before) || is_last_page && before == page.end;
            before += section.entries.len();
            (!entries.is_empty() || starts_here).then_some((section, entries))
        })
    }
}

impl Answer for Outline {
    fn entries(&self) -> usize {
        self.sections.iter().map(|section| section.entries.len()).sum()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(self.entries() > 0)
            .or_leads(!self.unparsed.text().is_empty())
            .within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut text = String::new();
        for (section, entries) in self.on_page(page.clone()) {
            let rows = entries.iter().filter_map(|entry| match entry {
                Entry::Child(child) => Some(child.cells(self.detail)),
                Entry::Declaration(it) if self.detail < Detail::Names => {
                    Some(it.cells(self.detail))
                }
                Entry::Declaration(it) => it.brief(self.detail).map(|name| vec![name]),
            });
            let mut rows = aligned(&rows.collect::<Vec<_>>());
            if self.detail >= Detail::Names && !rows.is_empty() {
                rows = vec![rows.join(" ")];
            }
            text += &format!("{}\n", section.heading);
            text.extend(rows.iter().map(|row| format!("  {row}\n")));
        }
        let (landmarks, left_out) = match self.detail {
            Detail::Docs => (usize::MAX, ""),
            Detail::Signatures => (5, "shortened to fit: no doc lines\n"),
            Detail::Names => (3, "shortened to fit: names and lines only\n"),
            Detail::TopLevel => (1, "shortened to fit: top-level names only\n"),
        };
        if let Some(overview) = self.overview.as_ref().filter(|_| page.start == 0) {
            text = overview.application.text(landmarks) + &text + &overview.text(landmarks);
        }
        text.extend((page.start == 0).then(|| self.unparsed.text()));
        text + left_out
    }

    fn shortened(&self) -> Option<Box<dyn Answer + '_>> {
        let detail = [Detail::Signatures, Detail::Names, Detail::TopLevel]
            .into_iter()
            .find(|&it| it > self.detail)?;
        Some(Box::new(Self { detail, ..self.clone() }))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let overview = self.overview.as_ref().filter(|_| page.start == 0);
        record! {
            results: Vec::from_iter(self.on_page(page).flat_map(|(_, entries)| entries)),
            unparsed: &self.unparsed,
            #[serde(flatten)] first_page: overview.map(|it| record! { overview: it }),
        }
    }
}
