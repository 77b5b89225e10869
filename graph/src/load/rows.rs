//! Which rows each table gets.

use std::mem::discriminant;
use std::path::Path;

use kg_model::{
    EdgeKind, Evidence, FileIx, Flag, ImportTarget, Links, Name, SourceFile, SymbolIx, SymbolRef,
    node_key, symbol_ids,
};
use parquet::errors::Result;
use rustc_hash::FxHashMap;

use super::digest::{Digester, PartDigest};
use super::module_tree::ModuleTree;
use super::part::Cell::{self, Bool, Float, Integer, Text, TextList};
use super::part::{Sink, TablePart};
use super::precomputed::Nodes;
use super::propagation::propagates;
use super::staging::{Selecting, Selection, Staged, TableWriter};
use super::test_code::is_test;
use crate::Error;
use crate::schema::{self, is_guess};

pub(super) struct Graph<'a> {
    files: &'a [SourceFile],
    links: &'a Links,
    nodes: &'a Nodes,
}

impl<'a> Graph<'a> {
    pub fn new(files: &'a [SourceFile], links: &'a Links, nodes: &'a Nodes) -> Self {
        Self { files, links, nodes }
    }

    /// Fails if two nodes of a table have one key.
    pub fn digest(&self, part: TablePart) -> Result<PartDigest, Error> {
        let mut digester = Digester::new(part);
        self.write(part, &mut digester).map_err(|error| Error::Load(error.to_string()))?;
        let digest = digester.finish();
        if part.table.is_node() && digest.groups.len() as u64 != digest.rows {
            self.check_keys()?;
        }
        Ok(digest)
    }

    /// Writes the rows of `part` to a file in `folder`: all, or those that belong to `keys`.
    pub fn stage(
        &self,
        folder: &Path,
        purpose: &str,
        part: TablePart,
        keys: Option<&Selection>,
    ) -> Result<Staged, Error> {
        let staged = TableWriter::create(folder, purpose, part).and_then(|mut writer| {
            match keys {
                Some(keys) => self.write(part, &mut Selecting { keys, writer: &mut writer })?,
                None => self.write(part, &mut writer)?,
            }
            writer.finish()
        });
        staged.map_err(|error| Error::Load(format!("{error}, in {}", folder.display())))
    }

    fn check_keys(&self) -> Result<(), Error> {
        check_distinct(self.files.iter().map(|file| file.path.as_str()), node_key)?;
        let ids = self.files.iter().flat_map(|file| symbol_ids(&file.path, &file.facts));
        check_distinct(Vec::from_iter(ids).iter().map(String::as_str), node_key)?;
        check_distinct(self.nodes.packages.iter().map(Name::as_str), node_key)?;
        check_distinct(self.nodes.names.iter().map(Name::as_str), node_key)
    }

    fn write(&self, TablePart { table, ends }: TablePart, out: &mut impl Sink) -> Result<()> {
        let (from, to) = ends.unwrap_or_default();
        let of_guesses = table.holds_guesses();
        match table.sure_name {
            name if name == schema::FILE.name => self.write_files(out),
            name if name == schema::SYMBOL.name => self.write_symbols(out),
            name if name == schema::PACKAGE.name => self.write_packages(out),
            name if name == schema::NAME.name => self.write_names(out),
            name if name == schema::CONTAINS.name => {
                self.write_nesting(from == schema::FILE.name, out)
            }
            name if name == schema::IMPORTS.name => {
                self.write_imports(to == schema::FILE.name, of_guesses, out)
            }
            name if name == schema::UNRESOLVED.name => self.write_unresolved(out),
            name if super::liveness::TABLES.contains(&name) => super::liveness::write(
                &self.links.liveness,
                (table, (from, to)),
                |at| self.symbol_key(at),
                out,
            ),
            name if super::endpoints::TABLES.contains(&name) => super::endpoints::write(
                (self.files, self.links),
                table,
                |at| self.symbol_key(at),
                out,
            ),
            name if super::coverage::TABLES.contains(&name) => {
                super::coverage::write(self.links, table, |at| self.symbol_key(at), out)
            }
            label => self.write_edges(label, of_guesses, out),
        }
    }

    fn write_files(&self, out: &mut impl Sink) -> Result<()> {
        self.files.iter().zip(&self.nodes.holds_tests).try_for_each(|(file, &holds_tests)| {
            out.row([
                Integer(node_key(file.path.as_str())),
                Text(file.path.as_str()),
                Text(file.facts.language.name()),
                Text(file.role.as_str()),
                Integer(file.facts.lines.into()),
                Text(file.path.folder().as_str()),
                Bool(holds_tests),
            ])
        })
    }

    fn write_packages(&self, out: &mut impl Sink) -> Result<()> {
        self.nodes.packages.iter().try_for_each(|it| out.row([Integer(node_key(it)), Text(it)]))
    }

    fn write_names(&self, out: &mut impl Sink) -> Result<()> {
        let mut counts = FxHashMap::from_iter(self.nodes.names.iter().map(|name| (name, 0)));
        for file in self.files {
            for symbol in file.facts.symbols.iter().filter(|it| !is_test(it, file)) {
                counts.entry(&symbol.name).and_modify(|count| *count += 1);
            }
        }
        let row = |name: &'a Name| [Integer(node_key(name)), Text(name), Integer(counts[name])];
        self.nodes.names.iter().try_for_each(|name| out.row(row(name)))
    }

    fn write_symbols(&self, out: &mut impl Sink) -> Result<()> {
        let mut later_ranks = &self.nodes.ranks[..];
        for (index, (file, keys)) in self.files.iter().zip(&self.nodes.keys).enumerate() {
            let ranks;
            (ranks, later_ranks) = later_ranks.split_at(keys.len());
            if !keys.iter().any(|&key| out.wants(key)) {
                continue;
            }
            let (ids, shown) =
                (symbol_ids(&file.path, &file.facts), file.facts.descriptions.peek());
            for (at, symbol) in file.facts.symbols.iter().enumerate() {
                let own = SymbolRef { file: FileIx::new(index), symbol: SymbolIx::new(at) };
                let mut flags = symbol.flags;
                flags.add_if(Flag::Model, self.links.models.binary_search(&own).is_ok());
                let flags = Vec::from_iter(flags.names().map(Name::from));
                out.row([
                    Integer(keys[at]),
                    Text(&ids[at]),
                    Text(&symbol.name),
                    Text(&symbol.qualified_name),
                    Text(symbol.kind.as_str()),
                    Text(file.facts.language.name()),
                    Text(file.path.as_str()),
                    Integer(symbol.position.line.into()),
                    Integer(symbol.start_line.into()),
                    Integer(symbol.end_line.into()),
                    Text(&shown[at].signature),
                    Text(&shown[at].doc),
                    TextList(&symbol.decorators),
                    Bool(symbol.is_exported()),
                    Bool(is_test(symbol, file)),
                    Integer(symbol.complexity.into()),
                    Bool(symbol.is_declaration),
                    Float(ranks[at]),
                    TextList(&flags),
                ])?;
            }
        }
        Ok(())
    }

    fn write_nesting(&self, from_files: bool, out: &mut impl Sink) -> Result<()> {
        let owners: FxHashMap<_, _> =
            self.links.owners.iter().map(|o| (o.member, o.owner)).collect();
        for member in self.symbols() {
            let holders @ [parent, _] = holders(member, &owners, self.files);
            if from_files {
                if parent.is_none() {
                    out.row([self.file_key(member.file), self.symbol_key(member)])?;
                }
                continue;
            }
            for holder in holders.into_iter().flatten() {
                out.row([self.symbol_key(holder), self.symbol_key(member)])?;
            }
        }
        Ok(())
    }

    fn write_imports(&self, of_files: bool, of_guesses: bool, out: &mut impl Sink) -> Result<()> {
        let (imports, tree) = (self.links.imports.iter(), ModuleTree::of(&self.links.imports));
        for import in imports.filter(|it| is_guess(it.evidence.confidence) == of_guesses) {
            let to = match &import.to {
                ImportTarget::File(file) if of_files => self.file_key(*file),
                ImportTarget::Package(name) if !of_files => Integer(node_key(name)),
                _ => continue,
            };
            let own = [import.type_only, import.deferred, tree.nests(import)].map(Bool);
            let ends = [self.file_key(import.from), to];
            out.row(ends.into_iter().chain(own).chain(evidence(&import.evidence)))?;
        }
        Ok(())
    }

    fn write_unresolved(&self, out: &mut impl Sink) -> Result<()> {
        self.links.unresolved.iter().try_for_each(|call| {
            out.row([
                self.symbol_key(call.from),
                Integer(node_key(&call.name)),
                Integer(call.position.line.into()),
                Integer(call.position.col.into()),
                Text(call.reason.as_str()),
            ])
        })
    }

    fn write_edges(&self, label: &str, of_guesses: bool, out: &mut impl Sink) -> Result<()> {
        // Comparing discriminants is much faster than comparing each edge's label.
        let wanted = EdgeKind::labelled(label).as_ref().map(discriminant);
        let mut edges = self.links.edges.iter().filter(|edge| {
            Some(discriminant(&edge.kind)) == wanted
                && is_guess(edge.evidence.confidence) == of_guesses
        });
        edges.try_for_each(|edge| {
            let kind = match edge.kind {
                EdgeKind::References(kind) => Some(Text(kind.as_str())),
                _ => None,
            };
            let ends = [self.symbol_key(edge.from), self.symbol_key(edge.to)];
            let own = kind.into_iter().chain([Bool(propagates(edge, self.files))]);
            out.row(ends.into_iter().chain(own).chain(evidence(&edge.evidence)))
        })
    }

    fn symbols(&self) -> impl Iterator<Item = SymbolRef> {
        self.nodes.keys.iter().enumerate().flat_map(|(file, keys)| {
            (0..keys.len()).map(move |symbol| SymbolRef {
                file: FileIx::new(file),
                symbol: SymbolIx::new(symbol),
            })
        })
    }

    fn symbol_key(&self, at: SymbolRef) -> Cell<'static> {
        Integer(self.nodes.keys[at.file.index()][at.symbol.index()])
    }

    fn file_key(&self, file: FileIx) -> Cell<'static> {
        Integer(node_key(self.files[file.index()].path.as_str()))
    }
}

/// The symbols that contain `member`: one in its own file, and one in another.
///
/// A method declared outside its type, as in `func (c Cart) Total()`, goes under the type. If the type
/// is in another file, the method also stays under its own file, so that it can be reached from there.
pub(crate) fn holders(
    member: SymbolRef,
    owners: &FxHashMap<SymbolRef, SymbolRef>,
    files: &[SourceFile],
) -> [Option<SymbolRef>; 2] {
    let owner = owners.get(&member).copied().filter(|&owner| owner != member);
    let parent = match owner {
        Some(owner) if owner.file == member.file => Some(owner.symbol),
        _ => member.get(files).parent,
    };
    let parent = parent.filter(|&it| it != SymbolIx::MODULE);
    [parent.map(|symbol| SymbolRef { symbol, ..member }), owner.filter(|it| it.file != member.file)]
}

pub(super) fn evidence(evidence: &Evidence) -> [Cell<'static>; 6] {
    [
        Integer(evidence.position.line.into()),
        Integer(evidence.position.col.into()),
        Text(evidence.resolver.as_str()),
        Text(evidence.rule.as_str()),
        Float(evidence.confidence),
        Bool(evidence.measured),
    ]
}

fn check_distinct<'a>(
    texts: impl Iterator<Item = &'a str>,
    key: impl Fn(&str) -> i64,
) -> Result<(), Error> {
    let mut seen = FxHashMap::default();
    for text in texts {
        if let Some(other) = seen.insert(key(text), text) {
            return Err(Error::Load(format!(
                "`{other}` and `{text}` have the same key; rename one, or ignore its file"
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collision_names_both_nodes() {
        let length = |text: &str| text.len() as i64;
        assert!(check_distinct(["a", "bb"].into_iter(), length).is_ok());
        let error = check_distinct(["a", "bb", "c"].into_iter(), length).unwrap_err();
        assert!(error.to_string().contains("`a` and `c` have the same key"), "{error}");
    }
}
