//! Writes SCIP indexes with faults and spellings that no one indexer gives on demand.

use std::io::Write;

use kg_model::{FileIx, Rung};
use kg_resolvers::ladder::EvidenceStore;
use kg_resolvers::scip::{Error, Joined, Joiner};
use protobuf::Message;
use scip::types::{Document, Index, Occurrence, SymbolRole};

use crate::check::Linked;

/// Each line of `rows` is `def` or `use`, a symbol, and a spot as [`Linked::place`] takes it. A
/// symbol is `local:N`, or descriptors, which may follow `package:`. Columns count UTF-16 units.
pub fn index_of(project: &Linked, rows: &str) -> Index {
    let mut index = Index::new();
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let [role, symbol, spot] = row.splitn(3, ' ').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let place = project.place(&spot.replace("\\n", "\n"));
        let path = project.checkout.files[place.file.index()].path.as_str();
        let line =
            project.texts[path].lines().nth(place.position.line as usize - 1).expect("a line");
        let (before, from) = (
            line.chars().take(place.position.col as usize - 1),
            line.chars().skip(place.position.col as usize - 1),
        );
        let start: usize = before.map(char::len_utf16).sum();
        let length = from.take_while(|it| it.is_alphanumeric() || *it == '_').count();
        let occurrence = Occurrence {
            range: [place.position.line as usize - 1, start, start + length]
                .map(|it| it as i32)
                .into(),
            symbol: spelled(symbol),
            symbol_roles: if role == "def" { SymbolRole::Definition as i32 } else { 0 },
            ..Occurrence::new()
        };
        if !index.documents.iter().any(|document| document.relative_path == path) {
            index.documents.push(Document { relative_path: path.into(), ..Document::new() });
        }
        let document = index.documents.iter_mut().find(|document| document.relative_path == path);
        document.expect("it was just added").occurrences.push(occurrence);
    }
    index
}

pub fn spelled(symbol: &str) -> String {
    match symbol.trim_end_matches(':').split_once(':') {
        Some(("local", number)) => format!("local {number}"),
        Some((package, descriptors)) => format!("test manager {package} 1 {descriptors}"),
        None => format!("test manager own 1 {symbol}"),
    }
}

pub fn occurrences(index: &mut Index) -> impl Iterator<Item = &mut Occurrence> {
    index.documents.iter_mut().flat_map(|document| &mut document.occurrences)
}

pub fn bytes(index: &Index) -> Vec<u8> {
    index.write_to_bytes().expect("an index can be written")
}

pub fn join(project: &Linked, indexes: &[Vec<u8>], prefix: Option<&str>) -> Result<Joined, Error> {
    let text = |file: FileIx| {
        project.texts.get(project.checkout.files[file.index()].path.as_str()).cloned()
    };
    let ladder = project.ladder();
    let mut joiner = Joiner::new(&ladder, &project.checkout.layout, &text);
    for bytes in indexes {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(bytes)?;
        joiner.add(file.path(), prefix)?;
    }
    Ok(joiner.finish())
}

/// The edges with these labels after an import, and then what was unmatched.
#[track_caller]
pub fn imported(project: &Linked, indexes: &[&Index], labels: &[&str]) -> String {
    let indexes: Vec<_> = indexes.iter().map(|index| bytes(index)).collect();
    let joined = join(project, &indexes, None).expect("the indexes fit");
    let mut store = EvidenceStore::default();
    project.ladder().record(&mut store, Rung::Scip, &joined.findings);
    let unmatched = joined
        .unmatched
        .iter()
        .map(|it| format!("{:?} {} at {}\n", it.reason, it.count, it.example));
    project.edges_with(&store, labels) + &unmatched.collect::<String>()
}
