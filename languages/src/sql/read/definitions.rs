//! `CREATE`, `ALTER TABLE … ADD` and `COMMENT ON`.

use kg_model::{Description, SymbolIx, SymbolKind};

use super::tokens::{self, Kind, Token};
use super::{Reader, space};
use crate::extract::text;

/// How far after `CREATE` its object may be named, past words such as `DEFINER = a@b`.
const MAX_MODIFIERS: usize = 16;
const OTHER_OBJECTS: &str =
    "index trigger policy rule publication cast operator event type as on (";
const CONSTRAINTS: &str = "constraint primary foreign unique check exclude like fulltext spatial";
const TYPES: &str =
    "varchar char character nvarchar text int integer bigint numeric decimal uuid string";

impl Reader<'_> {
    /// The table or routine that the statement creates.
    pub(super) fn define(&mut self, statement: &[Token<'_>]) -> Option<SymbolIx> {
        match statement {
            [create, ..] if create.is("create") => return self.create(statement),
            [alter, table, rest @ ..] if alter.is("alter") && table.is("table") => self.alter(rest),
            [comment, on, rest @ ..] if comment.is("comment") && on.is("on") => {
                self.comment_on(rest)
            }
            _ => None,
        };
        None
    }

    pub(super) fn column(
        &mut self,
        name: &Token<'_>,
        item: &[Token<'_>],
        table: SymbolIx,
    ) -> Option<SymbolIx> {
        let span = item.first()?.start..item.last()?.end();
        let named = (name.name()?, name.start);
        let column = self.sheet.declare(SymbolKind::Column, named, span.clone(), table);
        let doc = inline_comment(item)
            .or_else(|| Some(self.comment_after(span.end)).filter(|it| !it.is_empty()))
            .unwrap_or_else(|| self.comment_above(span.start));
        let end = item.iter().skip(1).find(|it| it.is("comment")).map_or(span.end, |it| it.start);
        let key = format!("{}.{}", self.sheet.facts[table].name, named.0);
        self.defined.insert(key.to_lowercase(), column);
        let signature = text::signature(&self.source[span.start..end]);
        *self.sheet.facts.description_mut(column) = Description { signature, doc };
        Some(column)
    }

    fn create(&mut self, statement: &[Token<'_>]) -> Option<SymbolIx> {
        let mut head =
            statement.iter().take(MAX_MODIFIERS).take_while(|it| !it.is_any(OTHER_OBJECTS));
        let at = head.position(|it| it.is_any("table view function procedure proc"))?;
        let is_table = statement[at].is_any("table view");
        let named = tokens::skipping(&statement[at + 1..], "if not exists");
        let (names, rest) = tokens::path(named)?;
        let (name, name_token) = (*names.last()?, named.get(named.len() - rest.len() - 1)?);
        let span = statement.first()?.start..statement.last()?.end();
        let (kind, space) = match is_table {
            true => (SymbolKind::Table, space::TABLE),
            false => (SymbolKind::Function, space::FUNCTION),
        };
        let at = self.sheet.declare(kind, (name, name_token.start), span.clone(), SymbolIx::MODULE);
        let body = tokens::outermost(rest).find(|(_, it)| it.is_any("as is begin language return"));
        let head_end =
            if is_table { name_token.end() } else { body.map_or(span.end, |it| it.1.start) };
        let doc = inline_comment(rest).unwrap_or_else(|| self.comment_above(span.start));
        self.sheet.facts[at].qualified_name = text::signature(&names.join(".")).into();
        let signature = text::signature(&self.source[span.start..head_end]);
        *self.sheet.facts.description_mut(at) = Description { signature, doc };
        self.sheet.publish(space, &name.to_lowercase(), at);
        self.defined.insert(name.to_lowercase(), at);
        match rest {
            _ if !is_table => {}
            [open, columns @ ..] if open.is("(") => {
                for item in tokens::list(columns, ";") {
                    self.table_item(item, at);
                }
            }
            _ => _ = self.selected_columns(rest, at),
        }
        Some(at)
    }

    fn table_item(&mut self, item: &[Token<'_>], table: SymbolIx) -> Option<SymbolIx> {
        let is_index = match item {
            [key, open, ..] if open.is("(") => key.is_any("key index"),
            [key, name, open, ..] => key.is_any("key index") && open.is("(") && !name.is_any(TYPES),
            _ => false,
        };
        let name = item.first().filter(|it| !is_index && !it.is_any(CONSTRAINTS))?;
        self.column(name, item, table)
    }

    /// The added columns lie outside their table's text, so they belong to the file.
    fn alter(&mut self, rest: &[Token<'_>]) -> Option<()> {
        let (names, changes) = tokens::path(tokens::skipping(rest, "if exists only"))?;
        let table = text::signature(&names.join("."));
        for change in tokens::list(changes, ";") {
            if let [add, item @ ..] = change
                && add.is("add")
                && let item = tokens::skipping(item, "column if not exists")
                && !item.first().is_some_and(|it| it.is("partition"))
                && let Some(column) = self.table_item(item, SymbolIx::MODULE)
            {
                let symbol = &mut self.sheet.facts[column];
                symbol.qualified_name = ecow::eco_format!("{table}.{}", symbol.name);
                let own_table = table.rsplit('.').next().unwrap_or_default();
                self.defined.insert(format!("{own_table}.{}", symbol.name).to_lowercase(), column);
            }
        }
        Some(())
    }

    fn comment_on(&mut self, rest: &[Token<'_>]) -> Option<()> {
        let (object, named) = tokens::skipping(rest, "materialized").split_first()?;
        let (names, _) = tokens::path(named)
            .filter(|_| object.is_any("table view column function procedure"))?;
        let own = names.len().checked_sub(if object.is("column") { 2 } else { 1 })?;
        let symbol = *self.defined.get(&names[own..].join(".").to_lowercase())?;
        self.sheet.facts.description_mut(symbol).doc =
            string_doc(rest.last().filter(|it| it.kind == Kind::String)?);
        Some(())
    }
}

/// The text of `COMMENT '…'` or `COMMENT = '…'`.
fn inline_comment(tokens: &[Token<'_>]) -> Option<String> {
    tokens::outermost(tokens).filter(|(_, it)| it.is("comment")).find_map(|(at, _)| {
        let text = tokens::skipping(&tokens[at + 1..], "=").first()?;
        matches!(text.kind, Kind::String | Kind::Quoted).then(|| string_doc(text))
    })
}

fn string_doc(string: &Token<'_>) -> String {
    text::doc(string.inner().trim_matches('$').replace("''", "'").lines())
}
