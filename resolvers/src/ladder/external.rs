//! Keeps which symbols of other packages a compiler saw used. Each holds while its line reads the same.

use std::collections::BTreeMap;

use kg_model::{Place, Position, SourceFile};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::EvidenceStore;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ExternalSite {
    line_hash: u32,
    /// How many earlier lines of the file read the same, and how many do in all.
    repeats: (u32, u32),
    col: u32,
}

impl EvidenceStore {
    /// Replaces what is known of the files in which `uses` lie. They are sorted by file.
    pub fn record_external(&mut self, files: &[SourceFile], uses: &[(Place, String)]) {
        for own in uses.chunk_by(|a, b| a.0.file == b.0.file) {
            let file = &files[own[0].0.file.index()];
            let (lines, mut by_key) = (lines_by_hash(file), BTreeMap::<_, Vec<_>>::new());
            for (Place { position, .. }, key) in own {
                let Some(&line_hash) = file.facts.line_hashes.get(position.line as usize - 1)
                else {
                    continue;
                };
                let alike = &lines[&line_hash];
                let repeats =
                    (alike.partition_point(|&it| it < position.line) as u32, alike.len() as u32);
                by_key.entry(key.clone()).or_default().push(ExternalSite {
                    line_hash,
                    repeats,
                    col: position.col,
                });
            }
            self.external.insert(file.path.to_string(), by_key);
        }
    }

    /// The key of each use that still stands in `file`.
    pub(crate) fn external_in(&self, file: &SourceFile) -> FxHashMap<Position, &str> {
        let Some(by_key) = self.external.get(file.path.as_str()) else { return <_>::default() };
        let lines = lines_by_hash(file);
        let sites = by_key.iter().flat_map(|(key, sites)| sites.iter().map(move |it| (key, it)));
        let placed = sites.filter_map(|(key, &ExternalSite { line_hash, repeats, col })| {
            let alike = lines.get(&line_hash).filter(|it| it.len() == repeats.1 as usize)?;
            Some((Position { line: *alike.get(repeats.0 as usize)?, col }, key.as_str()))
        });
        placed.collect()
    }
}

fn lines_by_hash(file: &SourceFile) -> FxHashMap<u32, Vec<u32>> {
    let mut lines = FxHashMap::<_, Vec<_>>::default();
    file.facts
        .line_hashes
        .iter()
        .zip(1..)
        .for_each(|(hash, line)| lines.entry(*hash).or_default().push(line));
    lines
}
