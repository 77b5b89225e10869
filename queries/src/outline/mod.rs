//! `outline`: what the repository, a folder or a file holds.

mod file;
mod folder;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use kg_model::RepoPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::file::Declaration;
use self::folder::Child;
use crate::listing::{aligned, counted};
use crate::reply::on_page;
use crate::symbol::Symbol;
use crate::target::Target;
use crate::{Answer, Bounds, Context, Error, Fields, Question, Verdict};

/// Show what the repository, a folder or a file holds
///
/// A folder gives its subfolders and files, with their sizes and main declarations. A file gives the
/// signature and the lines of each symbol, and a type gives those of its members.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct OutlineRequest {
    /// Files, folders or types; without any, the whole repository
    #[arg(value_name = "PATH")]
    #[serde(default)]
    paths: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Debug)]
pub struct Outline {
    sections: Vec<Section>,
    warnings: Vec<String>,
}

#[derive(Debug)]
struct Section {
    heading: String,
    entries: Vec<Entry>,
}

#[derive(Debug, Serialize)]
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
        let targets = self.paths.iter().map(|path| Target::resolve_path_first(context, path));
        let mut targets = targets.collect::<Result<Vec<_>, _>>()?;
        if targets.is_empty() {
            targets.push(Target::Folder(RepoPath::default()));
        }
        let (mut sections, mut files, mut warnings) = (Vec::new(), BTreeSet::new(), Vec::new());
        for target in &targets {
            match target {
                Target::Folder(folder) => {
                    let (heading, children) = folder::outline(context, folder)?;
                    let entries = children.into_iter().map(Entry::Child).collect();
                    sections.push(Section { heading, entries });
                    warnings.extend(context.skipped_within(folder));
                }
                Target::File(file) | Target::Lines(file, _) => {
                    sections.push(Section::of_file(context, file, |_| true)?);
                    files.insert(file);
                }
                Target::Symbol(owner) => {
                    sections.extend(Section::of_symbol(context, owner)?);
                    files.insert(&owner.file);
                }
            }
        }
        warnings.extend(context.partly_parsed(files));
        Ok(Outline { sections, warnings })
    }
}

impl Section {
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

    fn verdict(&self) -> Verdict {
        match (self.entries(), self.warnings.is_empty()) {
            (0, true) => Verdict::Absent,
            (0, false) => Verdict::Degraded,
            _ => Verdict::Ok,
        }
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn text(&self, page: Range<usize>) -> String {
        let mut text = String::new();
        for (section, entries) in self.on_page(page) {
            let rows = entries.iter().map(|entry| match entry {
                Entry::Child(child) => child.cells(),
                Entry::Declaration(declaration) => declaration.cells(),
            });
            text += &format!("{}\n", section.heading);
            text.extend(aligned(&rows.collect::<Vec<_>>()).iter().map(|row| format!("  {row}\n")));
        }
        text
    }

    fn json(&self, page: Range<usize>) -> Fields {
        Fields::results(self.on_page(page).flat_map(|(_, entries)| entries))
    }
}
