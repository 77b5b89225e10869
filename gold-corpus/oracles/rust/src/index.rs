//! rust-analyzer's LSIF output, as a map from each name to what it means.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use proc_macro2::Ident;
use serde_json::Value;
use url::Url;

pub struct Index {
    /// The text of each analysed file in the project, by relative path.
    pub sources: BTreeMap<String, String>,
    meanings: HashMap<Place, Meaning>,
}

pub struct Meaning {
    pub kind: Kind,
    /// The hover text without its docs.
    pub declaration: String,
    /// `None` for a definition outside the project.
    pub definition: Option<Place>,
}

/// The line is 1-based, and the column 0-based in characters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Type,
    Alias,
    Trait,
    Local,
    Value,
    Other,
}

impl Index {
    pub fn read(root: &Path, lsif: &Path) -> Result<Self> {
        let mut graph = Graph::default();
        for line in BufReader::new(File::open(lsif)?).lines() {
            graph.add(root, &serde_json::from_str(&line?)?).context("malformed LSIF")?;
        }
        let mut sources = BTreeMap::new();
        for file in graph.files.values() {
            sources.insert(file.clone(), fs::read_to_string(root.join(file))?);
        }
        let places = graph.places(&sources);
        let meanings = graph.result_sets.iter().filter_map(|(range, set)| {
            let declaration = graph.hovers.get(set).map_or("", |hover| &graph.declarations[hover]);
            let target = graph.definitions.get(set).and_then(|result| graph.items.get(result));
            let definition = target.and_then(|range| places.get(range)).cloned();
            // A module's own range is its whole file, which may start with another name.
            let place = places.get(range).filter(|_| graph.ranges[range].on_one_line)?;
            Some((
                place.clone(),
                Meaning {
                    kind: kind_from_hover(declaration),
                    declaration: declaration.into(),
                    definition,
                },
            ))
        });
        Ok(Self { meanings: meanings.collect(), sources })
    }

    pub fn meaning(&self, file: &str, name: &Ident) -> Option<&Meaning> {
        self.meanings.get(&Place::of(file, name))
    }

    /// Whether `place` directly follows the keyword `fn`.
    pub fn declares_function(&self, place: &Place) -> bool {
        let line = self.sources[&place.file].lines().nth(place.line - 1).unwrap_or_default();
        let before: String = line.chars().take(place.column).collect();
        before.split_whitespace().next_back() == Some("fn")
    }

    /// The identifier that starts at `place`, or an empty string.
    pub fn name_at(&self, place: &Place) -> String {
        let line = self.sources[&place.file].lines().nth(place.line - 1).unwrap_or_default();
        let in_name = |it: &char| it.is_alphanumeric() || matches!(it, '_' | '#');
        line.chars().skip(place.column).take_while(in_name).collect()
    }
}

impl Place {
    pub fn of(file: &str, name: &Ident) -> Self {
        let start = name.span().start();
        Self { file: file.into(), line: start.line, column: start.column }
    }
}

type Id = u64;

struct Range {
    line: usize,
    utf16_column: usize,
    on_one_line: bool,
}

#[derive(Default)]
struct Graph {
    files: HashMap<Id, String>,
    ranges: HashMap<Id, Range>,
    declarations: HashMap<Id, String>,
    documents: HashMap<Id, Id>,
    result_sets: BTreeMap<Id, Id>,
    hovers: HashMap<Id, Id>,
    definitions: HashMap<Id, Id>,
    items: HashMap<Id, Id>,
}

impl Graph {
    fn add(&mut self, root: &Path, element: &Value) -> Option<()> {
        let id = |key: &str| element[key].as_u64();
        match element["label"].as_str()? {
            "document" => {
                let path = Url::parse(element["uri"].as_str()?).ok()?.to_file_path().ok()?;
                if let Ok(relative) = path.strip_prefix(root) {
                    self.files.insert(id("id")?, relative.to_str()?.into());
                }
            }
            "range" => {
                let range = Range {
                    line: element["start"]["line"].as_u64()? as usize,
                    utf16_column: element["start"]["character"].as_u64()? as usize,
                    on_one_line: element["start"]["line"] == element["end"]["line"],
                };
                self.ranges.insert(id("id")?, range);
            }
            "hoverResult" => {
                let hover = element["result"]["contents"]["value"].as_str()?;
                self.declarations.insert(id("id")?, hover.split("\n---").next()?.into());
            }
            "contains" => {
                for range in element["inVs"].as_array()? {
                    self.documents.insert(range.as_u64()?, id("outV")?);
                }
            }
            "item" => _ = self.items.insert(id("outV")?, element["inVs"][0].as_u64()?),
            "next" => _ = self.result_sets.insert(id("outV")?, id("inV")?),
            "textDocument/hover" => _ = self.hovers.insert(id("outV")?, id("inV")?),
            "textDocument/definition" => _ = self.definitions.insert(id("outV")?, id("inV")?),
            _ => {}
        }
        Some(())
    }

    fn places(&self, sources: &BTreeMap<String, String>) -> HashMap<Id, Place> {
        let lines: HashMap<&String, Vec<&str>> =
            sources.iter().map(|(file, text)| (file, text.lines().collect())).collect();
        let place = |(id, range): (&Id, &Range)| {
            let file = self.files.get(self.documents.get(id)?)?;
            let mut units = 0;
            let before = lines[file].get(range.line).unwrap_or(&"").chars().take_while(|it| {
                units += it.len_utf16();
                units <= range.utf16_column
            });
            Some((*id, Place { file: file.clone(), line: range.line + 1, column: before.count() }))
        };
        self.ranges.iter().filter_map(place).collect()
    }
}

/// LSIF has no kinds. A hover has the owner's path (not for a local), then the declaration.
fn kind_from_hover(hover: &str) -> Kind {
    let blocks: Vec<&str> = hover.split("```rust\n").skip(1).collect();
    let Some(declaration) = blocks.get(1).or(blocks.first()) else { return Kind::Other };
    // A method's declaration follows a line for its `impl` or `trait`, and a binding's type may
    // itself say `fn`: hence the last line that declares something, up to its first colon.
    let mut kinds = declaration.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| {
        let words: Vec<&str> = line.split(':').next()?.split(' ').collect();
        let has = |keywords: &[&str]| words.iter().any(|word| keywords.contains(word));
        match () {
            () if has(&["fn"]) => Some(Kind::Function),
            () if has(&["struct", "enum", "union"]) => Some(Kind::Type),
            () if has(&["type"]) => Some(Kind::Alias),
            () if has(&["trait"]) => Some(Kind::Trait),
            () if has(&["const", "static"]) => Some(Kind::Value),
            () if blocks.len() == 1 && line.contains(": ") => Some(Kind::Local),
            () => None,
        }
    });
    kinds.next_back().unwrap_or(Kind::Other)
}
