//! The places where a name stands and kg has not shown what it means, as a part of an answer.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use kg_model::occurrence::{Setting, word_of};
use kg_model::{Family, Position, RepoPath, Role};
use kg_project::Project;
use kg_reply::listing::{Row, by_file};
use kg_reply::markdown::code;
use kg_reply::{Error, Typed, on_page, record};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Context;
use crate::edges::site::excerpt;
use crate::target::symbol::Symbol;

/// Likeliest first, and one for each line and name.
#[derive(Debug)]
pub(crate) struct Unexplained {
    places: Vec<Place>,
    project: Arc<Project>,
    /// The lines of each file that a page has shown. A common name has too many places to quote all.
    texts: Mutex<HashMap<RepoPath, Vec<String>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub file: RepoPath,
    pub position: Position,
    pub name: String,
    pub setting: Setting,
    pub role: Role,
    /// How many folders it shares with the declaration, or the most if they share the file.
    pub nearness: usize,
    /// For a place in a commit. Any other is quoted from the working tree.
    pub source: Option<String>,
}

/// A symbol whose name is looked for.
#[derive(Clone, Copy)]
pub(crate) struct Sought<'a> {
    pub file: &'a RepoPath,
    pub qualified_name: &'a str,
    pub called_as: (Family, &'a str),
}

/// A line where the name stands, and kg has not shown what it means.
#[derive(Serialize, JsonSchema)]
struct UnexplainedLine<'a> {
    file: &'a RepoPath,
    line: u32,
    name: &'a str,
    source: String,
}

impl<'a> Sought<'a> {
    pub fn of(symbol: &'a Symbol) -> Option<Self> {
        let Symbol { file, qualified_name, .. } = symbol;
        Some(Self { file, qualified_name, called_as: symbol.called_as()? })
    }
}

impl Place {
    pub fn nearness(file: &RepoPath, declared_in: &RepoPath) -> usize {
        let parts = file.as_str().split('/').zip(declared_in.as_str().split('/'));
        if file == declared_in { usize::MAX } else { parts.take_while(|(a, b)| a == b).count() }
    }

    fn order(&self) -> impl Ord {
        let is_remote = matches!(self.role, Role::Generated | Role::Vendored | Role::Doc);
        let is_faint = self.setting > Setting::Name;
        let nearness = std::cmp::Reverse(self.nearness);
        (is_remote, is_faint, self.role == Role::Test, nearness, &self.file, self.position)
    }
}

impl Unexplained {
    /// Without the unresolved calls in each symbol's own language, for an answer that lists those itself.
    pub fn beside_calls(context: &Context, symbols: &[Sought]) -> Result<Self, Error> {
        Self::find(context, symbols, false)
    }

    pub fn with_calls(context: &Context, symbols: &[Sought]) -> Result<Self, Error> {
        Self::find(context, symbols, true)
    }

    pub fn new(context: &Context, places: Vec<Place>) -> Self {
        let project = Arc::clone(context.project());
        let mut all = Self { places: Vec::new(), project, texts: Mutex::default() };
        all.extend(places);
        all.places
            .chunk_by(|a, b| a.file == b.file)
            .for_each(|it| context.note_if_invalid(&it[0].file));
        all
    }

    pub fn extend(&mut self, places: impl IntoIterator<Item = Place>) {
        self.places.extend(places);
        self.places.sort_by(|a, b| a.order().cmp(&b.order()));
        let mut seen = HashSet::new();
        let keys = self.places.iter().map(|it| (&it.file, it.position.line, &it.name));
        let mut firsts = Vec::from_iter(keys.map(|key| seen.insert(key))).into_iter();
        self.places.retain(|_| firsts.next() == Some(true));
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Place) -> bool) {
        self.places.retain(is_kept);
    }

    /// Leaves out the lines that the answer lists elsewhere.
    pub fn drop_shown<'a>(&mut self, shown: impl Iterator<Item = (&'a RepoPath, u32)>) {
        if !self.places.is_empty() {
            let shown: HashSet<_> = shown.collect();
            self.places.retain(|it| !shown.contains(&(&it.file, it.position.line)));
        }
    }

    pub fn files_and_lines(&self) -> impl Iterator<Item = (&RepoPath, u32)> {
        self.places.iter().map(|it| (&it.file, it.position.line))
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// `before` entries of other lists precede these, here and in the next two.
    pub fn text(&self, before: usize, page: &Range<usize>) -> String {
        if self.is_empty() {
            return String::new();
        }
        let rows = self.lines(before, page).into_iter().map(|it| Row {
            file: it.file,
            line: it.line,
            cells: vec![it.source],
            notes: Vec::new(),
        });
        format!("unexplained places with the name: {}\n{}", self.len(), by_file(rows))
    }

    pub fn markdown(&self, before: usize, page: &Range<usize>) -> String {
        if self.is_empty() {
            return String::new();
        }
        let bullets = self.lines(before, page).into_iter().map(|it| {
            format!("- {} {}\n", code(&format!("{}:{}", it.file, it.line)), code(&it.source))
        });
        let heading = format!("\n#### Unexplained places with the name: {}\n\n", self.len());
        std::iter::once(heading).chain(bullets).collect()
    }

    pub fn json(&self, before: usize, page: &Range<usize>) -> impl Typed + use<'_> {
        record! { unexplained: self.lines(before, page), unexplained_total: self.len() }
    }

    fn find(context: &Context, symbols: &[Sought], with_calls: bool) -> Result<Self, Error> {
        context.note_work(
            "looked the names up among the unexplained places, which are stored beside the graph",
        );
        let names = symbols.iter().map(|it| (it.file, it.qualified_name));
        let index = context.unexplained(names.clone())?;
        let found = index.places(names);
        let places = found.into_iter().filter_map(|(at, place)| {
            let Sought { file, called_as: (family, name), .. } = symbols[at];
            let is_own_call = place.setting == Setting::Call && place.family == Some(family);
            (with_calls || !is_own_call).then(|| Place {
                file: place.file.clone(),
                position: place.position,
                name: word_of(name).unwrap_or(name).to_owned(),
                setting: place.setting,
                role: place.role,
                nearness: Place::nearness(place.file, file),
                source: context.has_changed(place.file).then(String::new),
            })
        });
        Ok(Self::new(context, places.collect()))
    }

    fn lines(&self, before: usize, page: &Range<usize>) -> Vec<UnexplainedLine<'_>> {
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        let lines = on_page(&self.places, before, page).iter().map(|place| {
            let Place { file, position: Position { line, col }, name, source, .. } = place;
            let source = source.clone().unwrap_or_else(|| {
                let lines = texts.entry(file.clone()).or_insert_with(|| {
                    let text = self.project.read_listed(file);
                    text.iter().flat_map(|it| it.lines()).map(String::from).collect()
                });
                lines
                    .get(*line as usize - 1)
                    .map_or_else(String::new, |it| excerpt(it, *col as usize))
            });
            UnexplainedLine { file, line: *line, name, source }
        });
        lines.collect()
    }
}
