//! What dbt's YAML files say: the tables and columns that they describe, and the project's name.

use kg_model::{FileFacts, SymbolIx, SymbolKind};

use crate::extract::outline::sheet::Sheet;
use crate::extract::outline::uses::{joined, unquoted};
use crate::extract::text::{self, Lines};
use crate::extract::tree::{Node, Tree};
use crate::sql::read::space;

pub(super) fn add(facts: FileFacts, tree: &Tree<'_>) -> FileFacts {
    let document = tree.root().child("document");
    let Some(top) = document.and_then(|it| it.child("block_node")) else { return facts };
    let mut sheet = Sheet { facts, lines: Lines::new(tree.source) };
    if ["config-version", "model-paths", "profile"].iter().any(|key| entry(top, key).is_some()) {
        sheet.facts.package = entry(top, "name").map(|name| scalar(name).into());
    }
    let is_versioned = entry(top, "version").is_some_and(|version| scalar(version) == "2");
    for (key, noun) in [("models", "model"), ("seeds", "seed"), ("snapshots", "snapshot")] {
        let parent = section(&sheet, key);
        // Other tools list `models` too.
        let is_dbt = |it: &Node<'_>| is_versioned || entry(*it, "columns").is_some();
        for item in items(top, key).filter(is_dbt) {
            if let Some(table) = table(&mut sheet, item, noun, "", parent) {
                sheet.facts[table].is_declaration = key != "seeds";
                sheet.publish(space::DESCRIPTION, &sheet.facts[table].name.clone(), table);
            }
        }
    }
    let parent = section(&sheet, "sources");
    for source in items(top, "sources") {
        let name = text::signature(entry(source, "name").map_or("", scalar));
        for item in items(source, "tables") {
            if let Some(table) = table(&mut sheet, item, "source", &name, parent) {
                sheet.publish(space::SOURCE, &sheet.facts[table].qualified_name.clone(), table);
            }
        }
    }
    sheet.facts
}

fn section(sheet: &Sheet<'_>, key: &str) -> SymbolIx {
    let is_key = |it: &kg_model::Symbol| it.kind == SymbolKind::Section && it.name == key;
    sheet.facts.symbols.iter().position(is_key).map_or(SymbolIx::MODULE, SymbolIx::new)
}

fn table(
    sheet: &mut Sheet<'_>,
    item: Node<'_>,
    noun: &str,
    source: &str,
    parent: SymbolIx,
) -> Option<SymbolIx> {
    let table = described(sheet, SymbolKind::Table, item, parent)?;
    let symbol = &mut sheet.facts[table];
    symbol.qualified_name = joined(source, &symbol.name);
    let signature = format!("{noun} {}", symbol.qualified_name);
    sheet.facts.description_mut(table).signature = signature;
    for column in items(item, "columns") {
        if let Some(column) = described(sheet, SymbolKind::Column, column, table) {
            sheet.facts[column].is_declaration = matches!(noun, "model" | "snapshot");
        }
    }
    Some(table)
}

fn described(
    sheet: &mut Sheet<'_>,
    kind: SymbolKind,
    item: Node<'_>,
    parent: SymbolIx,
) -> Option<SymbolIx> {
    let name = entry(item, "name").filter(|name| !scalar(*name).is_empty())?;
    let start = item.start() as usize;
    let span = start..start + item.text().trim_end().len();
    let at = sheet.declare(kind, (scalar(name), name.start() as usize), span, parent);
    let description = entry(item, "description").map_or("", scalar);
    let has_header = description.starts_with(['>', '|']);
    sheet.facts.description_mut(at).doc =
        text::doc(description.lines().skip(usize::from(has_header)));
    if let Some(ty) = entry(item, "data_type") {
        sheet.facts.description_mut(at).signature =
            text::signature(&format!("{} {}", sheet.facts[at].name, scalar(ty)));
    }
    Some(at)
}

fn entry<'t>(node: Node<'t>, key: &str) -> Option<Node<'t>> {
    let mapping = node.child("block_mapping").or_else(|| node.child("flow_mapping"))?;
    mapping.children().find(|pair| unquoted(pair.field_text("key")) == key)?.field("value")
}

fn items<'t>(node: Node<'t>, key: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
    let list = entry(node, key)
        .and_then(|value| value.child("block_sequence").or_else(|| value.child("flow_sequence")));
    let items = list.into_iter().flat_map(Node::children);
    items.filter_map(|item| if item.is("block_sequence_item") { item.first() } else { Some(item) })
}

fn scalar(node: Node<'_>) -> &str {
    unquoted(node.text().trim())
}
