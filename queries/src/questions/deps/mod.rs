use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use kg_model::RepoPath;
use kg_reply::listing::aligned;
use kg_reply::{Answer, Coverage, Error, Outcome, Picture, Typed, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::edges::confidence::Provenance;
use crate::edges::findings::Findings;
use crate::edges::parameters::{Parameters, from_parameters};
use crate::edges::read_ahead::{Heading, ReadAhead};
use crate::edges::traverse::{Edge, Walk};
use crate::target::Subject;
use crate::{Context, Question, shipped};

/// List what a file or a folder imports, and what imports it
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct DepsRequest {
    /// Follow this many imports each way; 0 for no bound
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub depth: usize,
    /// Only one way [default: both]
    #[arg(long)]
    pub direction: Option<Direction>,
    #[command(flatten)]
    #[serde(flatten)]
    pub parameters: Parameters,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Imports,
    Importers,
}

#[derive(Debug)]
pub struct Deps {
    subject: Subject,
    found: Findings<Dependency>,
    coverage: Coverage,
}

/// An `IMPORTS` edge. It leads to a file or to a package.
#[derive(Debug, Deserialize)]
pub(crate) struct Import {
    pub importer: RepoPath,
    pub imported: Option<RepoPath>,
    pub package: Option<String>,
    pub line: u32,
    pub type_only: bool,
    pub deferred: bool,
    #[serde(flatten)]
    pub provenance: Provenance,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Dependency {
    /// The path or the package that was reached.
    id: String,
    kind: &'static str,
    direction: Direction,
    depth: usize,
    /// Where the import stands.
    file: RepoPath,
    line: u32,
    imported: String,
    type_only: bool,
    deferred: bool,
    #[serde(flatten)]
    provenance: Provenance,
}

impl Question for DepsRequest {
    type Answer = Deps;

    from_parameters!();

    fn answer(&self, context: &Context) -> Result<Deps, Error> {
        let (floor, paths) = (self.parameters.floor.checked()?, self.parameters.paths.compile()?);
        let subject = self.parameters.subject(context)?;
        let symbols = subject.with_members(context, |_| false)?;
        let files: BTreeSet<_> = symbols.iter().map(|symbol| &symbol.file).collect();
        let mut found = Vec::new();
        for direction in [Direction::Imports, Direction::Importers] {
            if self.direction.is_none_or(|wanted| wanted == direction) {
                found.extend(walk(context, &files, direction, self.depth, floor)?);
            }
        }
        found.retain(|it| it.reached_file().is_none_or(|file| paths.admit(&file)));
        let modules = symbols.iter().map(|it| (Some(it.language.family()), it.file.stem()));
        let coverage = context.looked_for(modules.collect::<BTreeSet<_>>().iter().copied());
        let found = Findings::split(found, Vec::new(), floor);
        Ok(Deps { subject, found, coverage: coverage.notes(paths.warning(context)?) })
    }
}

/// Each file or package comes once, at its least depth. One behind a weak edge is not followed.
fn walk(
    context: &Context,
    start: &BTreeSet<&RepoPath>,
    direction: Direction,
    max_depth: usize,
    floor: f64,
) -> Result<Vec<Dependency>, Error> {
    let (query, heading) = match direction {
        Direction::Imports => (shipped::IMPORTS, Heading::Forwards),
        Direction::Importers => (shipped::IMPORTERS, Heading::Backwards),
    };
    let read = |paths: &[String]| {
        let imports: Vec<Import> = context.rows(query, json!({"paths": paths}))?;
        Ok(imports.into_iter().map(|import| Dependency::of(import, direction)).collect())
    };
    let mut ahead = ReadAhead::new(shipped::ALL_IMPORTS, heading, |it: &Dependency| it.ends().0.1);
    let starts = start.iter().map(|file| (FILE, file.to_string()));
    let reached = Walk::to_depth(max_depth, floor).run(starts, |frontier: &[(_, String)], _| {
        let paths = frontier.iter().filter(|it| it.0 == FILE).map(|it| it.1.clone());
        ahead.rows(context, &Vec::from_iter(paths), read)
    })?;
    context
        .note_work("went on from each file up to the depth, and kept the nearest import of each");
    Ok(reached.into_nearest().map(|hop| Dependency { depth: hop.depth, ..hop.edge }).collect())
}

const FILE: &str = "file";

impl Import {
    /// What it leads to.
    pub fn name(&self) -> &str {
        self.imported.as_ref().map(RepoPath::as_str).or(self.package.as_deref()).unwrap_or_default()
    }
}

impl Dependency {
    fn of(import: Import, direction: Direction) -> Self {
        let (imported, kind) =
            (import.name().to_owned(), if import.imported.is_some() { FILE } else { "package" });
        let Import { importer: file, line, type_only, deferred, provenance, .. } = import;
        let id = if direction == Direction::Imports { imported.clone() } else { file.to_string() };
        Self {
            id,
            kind,
            direction,
            depth: 0,
            file,
            line,
            imported,
            type_only,
            deferred,
            provenance,
        }
    }

    fn reached_file(&self) -> Option<RepoPath> {
        RepoPath::new(&self.id).filter(|_| self.kind == FILE)
    }

    fn cells(&self) -> Vec<String> {
        let flags = [
            (self.kind != FILE, self.kind),
            (self.type_only, "type-only"),
            (self.deferred, "deferred"),
        ];
        let flags: Vec<_> =
            flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
        let (first, second) = match self.direction {
            Direction::Imports => (self.id.clone(), format!("at {}:{}", self.file, self.line)),
            Direction::Importers => {
                (format!("{}:{}", self.file, self.line), format!("imports {}", self.imported))
            }
        };
        vec![first, second, flags.join(" "), self.provenance.to_string()]
    }
}

impl Edge for Dependency {
    /// A kind and an id.
    type Node = (&'static str, String);

    fn ends(&self) -> (Self::Node, Self::Node) {
        let near = match self.direction {
            Direction::Imports => self.file.to_string(),
            Direction::Importers => self.imported.clone(),
        };
        ((FILE, near), (self.kind, self.id.clone()))
    }

    /// Of two imports of one file, the one that always runs comes first.
    fn rank(&self) -> impl Ord {
        (
            self.kind,
            &self.id,
            self.type_only,
            self.deferred,
            self.provenance.surest_first(),
            &self.file,
            self.line,
            &self.imported,
        )
    }

    fn provenance(&mut self) -> Option<&mut Provenance> {
        Some(&mut self.provenance)
    }
}

impl AsRef<Provenance> for Dependency {
    fn as_ref(&self) -> &Provenance {
        &self.provenance
    }
}

impl Deps {
    fn list(&self, shown: &[Dependency], all: &[Dependency]) -> String {
        let group = |it: &Dependency| (it.direction, it.depth);
        let mut totals = HashMap::<_, usize>::new();
        all.iter().for_each(|it| *totals.entry(group(it)).or_default() += 1);
        let mut text = String::new();
        for run in shown.chunk_by(|a, b| group(a) == group(b)) {
            let (direction, depth) = group(&run[0]);
            let total = totals[&(direction, depth)];
            let what = if direction == Direction::Imports { "imports" } else { "importers" };
            text += &format!("{what} at depth {depth}: {total}\n");
            let rows: Vec<_> = run.iter().map(Dependency::cells).collect();
            text.extend(aligned(&rows).iter().map(|row| format!("  {row}\n")));
        }
        text
    }
}

impl Answer for Deps {
    fn entries(&self) -> usize {
        self.found.entries()
    }

    fn total(&self) -> usize {
        self.found.sure.len()
    }

    fn outcome(&self) -> Outcome {
        self.found.best().within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, _) = self.found.on_page(&page);
        let mut text = format!("dependencies of {}\n", self.subject.title());
        if self.total() == 0 {
            text += "no known imports or importers\n";
        }
        text += &(self.list(sure, &self.found.sure) + &self.found.possible_heading());
        text + &self.list(possible, &self.found.possible)
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        let picture = Picture::about(self.subject.file().map(RepoPath::as_str));
        Some(
            self.found
                .picture(&page, picture, |it| (it.file.as_str(), &it.imported, "imports".into())),
        )
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] found: self.found.json(&page, |it| it),
            target: &self.subject,
        }
    }
}
