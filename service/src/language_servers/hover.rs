//! `hover`: the type of one name, and where it is declared, even inside a dependency.

use std::ops::Range;
use std::sync::Arc;

use kg_model::{
    DEFAULT_MIN_CONFIDENCE, FileIx, Place, Position, RepoPath, Rung, SourceFile, SymbolRef,
    symbol_ids,
};
use kg_project::Analysis;
use kg_queries::target::Target;
use kg_queries::{Context, Question};
use kg_reply::listing::clipped;
use kg_reply::{Answer, Bounds, Coverage, Error, ErrorKind, Found, Outcome, Typed, record};
use kg_resolvers::lsp::{Definition, Hover, Sources};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hover_text;
use super::warm::{JobInputs, WarmServers};

/// Some libraries document one function over several pages.
const MAX_HOVER_CHARS: usize = 4000;

/// Show the type of a name and where it is declared, even inside a dependency
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct HoverRequest {
    /// path:line:name, path:line:column, or a symbol
    pub(crate) target: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) bounds: Bounds,
    /// `None` where the user has allowed none.
    #[arg(skip)]
    #[serde(skip)]
    pub servers: Option<Arc<WarmServers>>,
}

#[derive(Debug)]
pub struct Hovered {
    spot: Spot,
    text: String,
    declarations: Vec<Declaration>,
    /// The server named no declaration.
    is_from_graph: bool,
    /// The name is declared in a file that kg does not show.
    is_withheld: bool,
    /// Why no server answered.
    fault: Option<String>,
}

/// The start of a name.
#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Spot {
    name: String,
    file: RepoPath,
    line: u32,
    col: u32,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Declaration {
    /// Only a symbol of the graph has one.
    id: Option<String>,
    file: String,
    line: u32,
    external: bool,
}

impl Question for HoverRequest {
    type Answer = Hovered;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<Hovered, Error> {
        let spot = Spot::of(context, &self.target)?;
        let Some(servers) = &self.servers else {
            return Err(Error::new(ErrorKind::BadRequest, "hover needs a language server")
                .with_advice("start kg with --lsp auto, or --lsp 'COMMAND'"));
        };
        let own = spot.clone();
        let hovered = servers.run(context, servers.deadline(), move |place| hover(place, own))?;
        hovered.ok_or_else(|| {
            let message = format!("the language servers were not free in time for {}", spot.name);
            Error::new(ErrorKind::TimedOut, message).with_advice("ask again shortly")
        })
    }
}

fn hover(inputs: JobInputs<'_>, spot: Spot) -> Result<Hovered, Error> {
    let JobInputs { project, analysis, servers, wait_limit } = inputs;
    let (files, ladder, text) =
        (&analysis.files[..], analysis.ladder(), |file| analysis.text(file));
    let Ok(file) = files.binary_search_by(|file| file.path.cmp(&spot.file)) else {
        let message = format!("{} has changed since it was indexed", spot.file);
        return Err(Error::new(ErrorKind::Failed, message).with_advice("ask again"));
    };
    let position = Position { line: spot.line, col: spot.col };
    let place = Place { file: FileIx::new(file), position };
    let sources = Sources { root: project.root(), ladder: &ladder, text: &text };
    let family = files[file].facts.language.family();
    let (hover, fault) =
        match servers.try_each(family, |server| server.hover(sources, place, wait_limit)) {
            Ok(hover) => (hover, None),
            Err(cause) => (Hover::default(), Some(cause.reason)),
        };
    let shown = hover_text::shown(&hover, place, analysis);
    let (is_withheld, mut text) = (shown.is_none(), shown.unwrap_or_default());
    let described = |Definition { file, line, is_external, place }| {
        let symbol = place.and_then(|place| ladder.symbol_at(place));
        let id = symbol.and_then(|symbol| Declaration::of(symbol, analysis).id);
        Declaration { id, file, line, external: is_external }
    };
    let mut declarations: Vec<_> = hover.definitions.into_iter().map(described).collect();
    let is_from_graph = declarations.is_empty();
    if is_from_graph {
        let sites = ladder.sites(&project.read_evidence()?, Rung::Lsp).into_iter();
        let here = sites.filter(|it| it.place == place && it.confidence >= DEFAULT_MIN_CONFIDENCE);
        let targets = here.flat_map(|site| site.targets);
        let symbols: Vec<_> = ladder.symbol_at(place).into_iter().chain(targets).collect();
        declarations.extend(symbols.iter().map(|&symbol| Declaration::of(symbol, analysis)));
        if text.is_empty() {
            let shown =
                symbols.iter().map(|it| files[it.file.index()].facts.description(it.symbol));
            text = Vec::from_iter(shown.map(|it| it.signature.as_str())).join("\n");
        }
    }
    Ok(Hovered {
        spot,
        text: clipped(&text, MAX_HOVER_CHARS),
        declarations,
        is_from_graph,
        is_withheld,
        fault,
    })
}

impl Declaration {
    fn of(symbol: SymbolRef, analysis: &Analysis) -> Self {
        let SourceFile { path, facts, .. } = &analysis.files[symbol.file.index()];
        let id = symbol_ids(path, facts).into_iter().nth(symbol.symbol.index());
        let line = symbol.get(&analysis.files).position.line;
        Self { id, file: path.to_string(), line, external: false }
    }
}

impl Spot {
    fn of(context: &Context, typed: &str) -> Result<Self, Error> {
        let bad = |message: String| {
            Error::new(ErrorKind::BadRequest, message)
                .with_advice("point at a name with path:line:name or path:line:column")
        };
        let parts = typed.rsplit_once(':').and_then(|(rest, last)| {
            let (path, line) = rest.rsplit_once(':')?;
            Some((path, line.parse::<u32>().ok()?, last))
        });
        let (file, line, wanted) =
            match (Target::resolve(context, parts.map_or(typed, |it| it.0))?, parts) {
                (Target::File(file), Some((_, line, last))) => (file, line, last.to_owned()),
                (Target::Symbol(symbol), None) => {
                    let moved =
                        context.lines_now(&symbol.file).and_then(|mut it| it.remove(&symbol.id));
                    (symbol.file, moved.unwrap_or(symbol.line), symbol.name)
                }
                _ => return Err(bad(format!("`{typed}` is not one name"))),
            };
        let source = context.source(&file)?;
        let text = line.checked_sub(1).and_then(|index| source.lines().nth(index as usize));
        let text = text.ok_or_else(|| bad(format!("{file} has no line {line}")))?;
        let found = words(text).into_iter().find(|(col, word)| match wanted.parse::<usize>() {
            Ok(wanted) => (*col..col + word.chars().count()).contains(&wanted),
            Err(_) => *word == wanted,
        });
        let (col, name) = found.ok_or_else(|| {
            bad(format!("{file}:{line} has no name at `{wanted}`: {}", clipped(text.trim(), 100)))
        })?;
        Ok(Self { name, file, line, col: col as u32 })
    }
}

/// The words of a line, each with its column.
fn words(line: &str) -> Vec<(usize, String)> {
    let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '#');
    let characters: Vec<_> = (1..).zip(line.chars()).collect();
    let runs = characters.split(|&(_, character)| !is_part(character));
    runs.filter_map(|run| Some((run.first()?.0, run.iter().map(|it| it.1).collect()))).collect()
}

impl Answer for Hovered {
    fn entries(&self) -> usize {
        self.declarations.len()
    }

    fn outcome(&self) -> Outcome {
        if let Some(why) = &self.fault {
            return Outcome::done_except([format!("this comes from the graph alone: {why}")]);
        }
        let note = match self.is_withheld {
            true => Some("it is declared in an ignored or secret file, so its type is not shown"),
            false => (self.is_from_graph && !self.declarations.is_empty())
                .then_some("the server names no declaration, so this is the graph's"),
        };
        let found = if self.is_from_graph { Found::Leads } else { Found::Sure };
        found.within(Coverage::default().notes(note.map(String::from)))
    }

    fn text(&self, page: Range<usize>) -> String {
        let Spot { name, file, line, col } = &self.spot;
        let mut text = format!("{name}  {file}:{line}:{col}\n");
        text.extend(self.text.lines().map(|line| format!("{line}\n")));
        if self.declarations.is_empty() {
            text += "no known declaration\n";
        }
        for Declaration { id, file, line, external } in &self.declarations[page] {
            let note = id.as_deref().or(external.then_some("outside this project"));
            let note = note.map(|note| format!("  {note}")).unwrap_or_default();
            text += &format!("declared at {file}:{line}{note}\n");
        }
        text
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.declarations[page], hover: &self.text, target: &self.spot }
    }
}
