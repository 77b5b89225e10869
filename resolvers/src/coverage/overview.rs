//! The first pass over a report: what it says about each file, whichever test ran.
//!
//! An overview grows with the sources that were measured, and not with the number of tests.

use std::collections::BTreeMap;

use kg_model::Name;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Error;
use super::formats::{Item, Report};
use crate::path_mapping::Namesakes;

#[derive(Default)]
pub(super) struct Overview {
    pub roots: Vec<String>,
    pub titles: Vec<String>,
    pub files: Vec<FileOverview>,
    pub has_test_names: bool,
    /// Where each path, as the report spells it, is in `files`.
    pub by_path: FxHashMap<String, usize>,
}

/// Only the path is kept of a file whose name the checkout does not have.
#[derive(Default)]
pub(super) struct FileOverview {
    /// With `/` between its parts.
    pub path: String,
    /// The executable lines.
    pub listed: RoaringBitmap,
    pub traced: RoaringBitmap,
    /// For each line on which a block starts or ends, the highest column.
    pub columns: FxHashMap<u32, u32>,
    /// Each function's line and name, and whether the report counts its calls.
    pub functions: BTreeMap<(u32, Name), bool>,
}

impl Overview {
    pub fn of(report: &Report, namesakes: &Namesakes) -> Result<Self, Error> {
        let (mut overview, mut current) = (Self::default(), None);
        report.read(&mut |item| match item {
            Item::Root(root) => overview.roots.push(root.into()),
            Item::Title(title) => overview.titles.push(title.into()),
            Item::Test(name) => overview.has_test_names |= !name.is_empty(),
            Item::File(path) => {
                let at = overview.add_file(path);
                current = (!namesakes.of_path(&overview.files[at].path).is_empty()).then_some(at);
            }
            _ => current.into_iter().for_each(|at| overview.files[at].add(item)),
        })?;
        if overview.files.is_empty() { Err(Error::Empty) } else { Ok(overview) }
    }

    fn add_file(&mut self, path: &str) -> usize {
        self.by_path.get(path).copied().unwrap_or_else(|| {
            self.by_path.insert(path.into(), self.files.len());
            self.files.push(FileOverview { path: path.replace('\\', "/"), ..<_>::default() });
            self.files.len() - 1
        })
    }
}

impl FileOverview {
    /// Whether it says enough to be wrong about a file. An empty `__init__.py` fits any project.
    pub fn has_substance(&self) -> bool {
        !self.listed.is_empty() || self.traced.max() > Some(1)
    }

    fn add(&mut self, item: Item) {
        match item {
            Item::Line { line: 0, .. } | Item::Traced(0) | Item::Function { line: 0, .. } => {}
            Item::Line { line, .. } => _ = self.listed.insert(line),
            Item::Traced(line) => _ = self.traced.insert(line),
            Item::Block { start, end, .. } => {
                self.listed.insert_range(start.0.max(1)..=end.0.max(1));
                for (line, column) in [start, end] {
                    let highest = self.columns.entry(line).or_default();
                    *highest = column.max(*highest);
                }
            }
            Item::Function { name, line, has_run } => {
                *self.functions.entry((line, name.into())).or_default() |= has_run.is_some();
            }
            Item::Root(_) | Item::Title(_) | Item::File(_) | Item::Test(_) => {}
        }
    }
}
