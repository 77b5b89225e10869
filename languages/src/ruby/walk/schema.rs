//! Ruby: the tables and columns that a schema or a migration declares.

use ecow::eco_format;
use kg_model::facts::Visibility;
use kg_model::{SymbolIx, SymbolKind};

use super::macros::option;
use super::{Ruby, spelled};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::ruby::inflection::{camel_case, singular};

impl Extractor<'_, Ruby> {
    /// Declares what the call of `name` without a receiver adds to the database, if anything.
    pub(super) fn schema_statement(&mut self, name: &str, call: Node<'_>) -> Option<()> {
        let single = match name {
            "create_table" | "change_table" => None,
            "add_column" | "add_reference" | "add_belongs_to" | "add_timestamps" => {
                Some(&name[4..])
            }
            "rename_column" => Some("rename"),
            _ => return None,
        };
        let written = call.items("arguments").next()?;
        let table = self.declare_stored(SymbolKind::Table, spelled(written)?, written, call)?;
        self.facts[table].qualified_name = self.facts[table].name.clone();
        self.inside(table, |this| {
            if let Some(method) = single {
                return this.columns(method, call, 1);
            }
            let block = call.field("block")?;
            let builder = block.items("parameters").next()?.text();
            for statement in block.descendants().filter(|it| it.field_text("receiver") == builder) {
                this.columns(statement.field_text("method"), statement, 0);
            }
            Some(())
        })
    }

    /// The columns of `t.string :a, :b` and its like, whose names follow `skipped` arguments.
    fn columns(&mut self, method: &str, call: Node<'_>, skipped: usize) -> Option<()> {
        let names = call.items("arguments").skip(skipped).filter_map(|it| Some((spelled(it)?, it)));
        let (names, suffixes): (Vec<_>, &[&str]) = match method {
            "timestamps" => (vec![("", call.field("method")?)], &["created_at", "updated_at"]),
            "references" | "reference" | "belongs_to" => match option(call, "polymorphic") {
                Some(_) => (names.collect(), &["_id", "_type"]),
                None => (names.collect(), &["_id"]),
            },
            "column" | "primary_key" => (names.take(1).collect(), &[""]),
            "rename" => (names.skip(1).collect(), &[""]),
            "index" | "foreign_key" => return None,
            _ if method.ends_with("constraint") || method.ends_with('?') => return None,
            _ if ["remove", "change", "rename"].iter().any(|it| method.starts_with(it)) => {
                return None;
            }
            _ => (names.collect(), &[""]),
        };
        // People know a schema's column by its model: `Story.title`. A migration's is `stories.title`.
        let owner = match (self.facts[self.here.symbol].name.as_str(), self.state.body.class) {
            (table, None) => camel_case(&singular(table)),
            (table, Some(_)) => table.to_owned(),
        };
        for (name, written) in names {
            for suffix in suffixes {
                let name = eco_format!("{name}{suffix}");
                let column = self.declare_stored(SymbolKind::Column, &name, written, call)?;
                self.facts[column].qualified_name = eco_format!("{owner}.{name}");
            }
        }
        Some(())
    }

    fn declare_stored(
        &mut self,
        kind: SymbolKind,
        name: &str,
        written: Node<'_>,
        call: Node<'_>,
    ) -> Option<SymbolIx> {
        let word = written.child("string_content").unwrap_or(written);
        let declaration = Declaration { name, ..Declaration::named(word, call)? };
        let symbol = self.declare_unbound(kind, declaration.up_to(call.field("block")));
        self.facts[symbol].visibility = Visibility::Public;
        Some(symbol)
    }
}
