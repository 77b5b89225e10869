//! One index, with its occurrences placed in the checkout's files.

use std::collections::BTreeMap;
use std::path::Path;

use kg_languages::{HasSpec, families};
use kg_model::{FileFacts, FileIx, Name};
use protobuf::Enum;
use rustc_hash::FxHashSet;
use scip::types::{Occurrence, PositionEncoding, SymbolInformation, SymbolRole};

use super::Error;
use super::fit::{self, Fit, Malformed, Mark, Source, Unplaced};
use super::report::{IndexReport, Tally, UnmatchedReason};
use super::stream::{self, Depth, IndexItem, IndexOverview};
use super::symbols::{Key, Symbols, package_of};
use crate::ladder::Ladder;
use crate::path_mapping::Mapping;

#[derive(Default)]
pub(super) struct LoadedIndex {
    pub mapping: Mapping,
    /// Sorted by position.
    pub marks: BTreeMap<FileIx, Vec<Mark>>,
    pub symbols: Symbols,
    /// Each symbol, with one that it implements.
    pub implementations: FxHashSet<(Key, Key)>,
    /// The packages that its documents define symbols in.
    pub packages: FxHashSet<Name>,
    /// How many references have their symbol's name at a site.
    pub fitting: usize,
    pub report: IndexReport,
    pub unmatched: Tally,
}

#[derive(Default)]
struct Document<'d> {
    path: &'d str,
    file: Option<FileIx>,
    is_inside_root: bool,
    occurrences: Vec<Unplaced>,
    encoding: PositionEncoding,
    /// The line hashes of the text that was indexed, if the index includes that text.
    line_hashes: Option<Vec<u32>>,
}

impl LoadedIndex {
    pub fn of(
        index: &Path,
        contents: &IndexOverview,
        mapping: Mapping,
        ladder: &Ladder,
        text: &dyn Fn(FileIx) -> Option<String>,
    ) -> Result<Self, Error> {
        let tool = &contents.metadata.tool_info;
        let report = IndexReport {
            tool: format!("{} {}", tool.name, tool.version).trim().to_owned(),
            documents: contents.paths.len(),
            files: 0,
            prefix: mapping.folder.to_string(),
            stripped: mapping.strip.clone(),
        };
        let counts_bytes = families()
            .any(|it| it.spec().tools.byte_counting_indexers.contains(&tool.name.as_str()));
        let usual = match counts_bytes {
            true => PositionEncoding::UTF8CodeUnitOffsetFromLineStart,
            false => PositionEncoding::UTF16CodeUnitOffsetFromLineStart,
        };
        let mut reading = Self { mapping, report, ..Self::default() };
        let (mut paths, mut document) = (contents.paths.iter(), Document::default());
        stream::read(index, Depth::Everything, &mut |part| match part {
            IndexItem::DocumentStart => {
                document.path = paths.next().map_or("", String::as_str);
                document.file = reading.mapping.file(document.path, ladder);
                document.is_inside_root = reading.mapping.path(document.path).is_some();
                document.encoding = usual;
            }
            IndexItem::Occurrence(occurrence) => {
                reading.take_occurrence(&occurrence, &mut document)
            }
            IndexItem::Symbol(symbol) => reading.take_relationships(&symbol, document.file),
            IndexItem::Text(text) if !text.is_empty() => {
                let lines = text.trim_start_matches('\u{feff}').lines();
                document.line_hashes = Some(lines.map(FileFacts::hash_line).collect());
            }
            IndexItem::PositionEncoding(number) if number != 0 => {
                document.encoding = PositionEncoding::from_i32(number).unwrap_or(usual);
            }
            IndexItem::DocumentEnd => reading.close(std::mem::take(&mut document), ladder, text),
            _ => {}
        })?;
        reading.report.files = reading.marks.len();
        reading.fitting = reading.count_fitting(ladder);
        Ok(reading)
    }

    fn take_occurrence(&mut self, occurrence: &Occurrence, document: &mut Document) {
        let has_role = |role: SymbolRole| occurrence.symbol_roles & role.value() != 0;
        let is_definition = has_role(SymbolRole::Definition);
        if let Some(package) = package_of(&occurrence.symbol)
            && is_definition
            && document.is_inside_root
            && !self.packages.contains(package)
            && !document.path.contains("node_modules/")
        {
            self.packages.insert(package.into());
        }
        let Some(file) = document.file else { return };
        // A prototype such as `int area();` counts as neither a definition nor a use.
        if occurrence.symbol.is_empty() || has_role(SymbolRole::ForwardDefinition) {
            return;
        }
        match fit::range_of(occurrence) {
            Ok(Some(range)) => {
                let symbol = self.symbols.add(&occurrence.symbol, file);
                document.occurrences.push(Unplaced { range, symbol, is_definition });
            }
            Ok(None) => {}
            Err(Malformed) => {
                self.unmatched.add(UnmatchedReason::MalformedRange, || document.path.into())
            }
        }
    }

    fn take_relationships(&mut self, symbol: &SymbolInformation, file: Option<FileIx>) {
        let implemented = symbol.relationships.iter().filter(|it| it.is_implementation);
        let pairs =
            implemented.map(|it| (Key::of(&symbol.symbol, file), Key::of(&it.symbol, file)));
        self.implementations.extend(pairs);
    }

    fn close(
        &mut self,
        document: Document,
        ladder: &Ladder,
        text: &dyn Fn(FileIx) -> Option<String>,
    ) {
        let Some((file, text)) = document.file.and_then(|file| Some((file, text(file)?))) else {
            let reason = match document.is_inside_root {
                true => UnmatchedReason::UnknownFile,
                false => UnmatchedReason::OutsideRoot,
            };
            return self.unmatched.add(reason, || document.path.into());
        };
        let facts = &ladder.files()[file.index()].facts;
        let mut placed = Source::new(&text, facts).place(
            &document.occurrences,
            &self.symbols,
            document.encoding,
        );
        if let Some(indexed) = document.line_hashes {
            let differs = |line: usize| indexed.get(line) != facts.line_hashes.get(line);
            let changed = placed.iter_mut().filter(|mark| differs(mark.position.line as usize - 1));
            changed.for_each(|mark| mark.fit = Fit::Misplaced);
        }
        // One file can be several documents: scip-go indexes a package with its tests and without.
        let marks = self.marks.entry(file).or_default();
        marks.append(&mut placed);
        marks.sort_unstable();
        marks.dedup();
        marks.shrink_to_fit();
    }

    fn count_fitting(&self, ladder: &Ladder) -> usize {
        let in_file = |(&file, marks): (&FileIx, &Vec<Mark>)| {
            let is_joined = |mark: &&Mark| {
                let place = kg_model::Place { file, position: mark.position };
                let is_there = ladder.has_site(place) || ladder.symbol_at(place).is_some();
                mark.fit == Fit::Exact && is_there && self.symbols.get(mark.symbol).is_some()
            };
            marks.iter().filter(is_joined).count()
        };
        self.marks.iter().map(in_file).sum()
    }
}
