//! A dbt model: a file that is one query, and is named after itself.

use ecow::eco_format;
use kg_model::facts::{Expr, Flag, Usage};
use kg_model::{FileFacts, ReferenceKind, RepoPath, SymbolIx, SymbolKind};

use super::tokens::{self, Kind, Token};
use super::{Reader, space};

/// The first symbol of its file, with the first binding and the first reference.
const MODEL: SymbolIx = SymbolIx::new(1);
/// How many `select * from earlier` are followed to the columns.
const MAX_STARS: usize = 4;
const CLAUSES: &str = "from into where union intersect except limit order group";

/// Gives a model the name of its file, which facts cannot know. Doing it again changes nothing.
pub fn name_after(path: &RepoPath, facts: &mut FileFacts) {
    let first = facts.symbols.get(MODEL.index());
    if !first.is_some_and(|it| it.flags.has(Flag::NamedAfterFile)) {
        return;
    }
    let stem = path.stem();
    for column in facts.symbols.iter_mut().filter(|it| it.parent == Some(MODEL)) {
        column.qualified_name = eco_format!("{stem}.{}", column.name);
    }
    let model = &mut facts[MODEL];
    (model.name, model.qualified_name) = (stem.into(), stem.into());
    facts.description_mut(MODEL).signature = format!("model {stem}");
    if let Some(binding) = facts.bindings.first_mut() {
        binding.name = eco_format!("{}:{stem}", space::MODEL);
    }
    if let Some(description) = facts.references.first().map(|it| it.expr)
        && let Expr::Member { name, .. } = &mut facts[description]
    {
        *name = stem.into();
    }
}

impl Reader<'_> {
    pub(super) fn model(&mut self, statement: &[Token<'_>]) {
        let is_write = |(_, it): (usize, &Token<'_>)| it.is_any("insert update delete merge");
        let first = statement.iter().find(|it| it.kind != Kind::Hole && !it.is("("));
        let is_query = first
            .map_or(self.source.contains("ref(") || self.source.contains("source("), |it| {
                it.is_any("select with")
            });
        if !is_query || tokens::outermost(statement).any(is_write) {
            return;
        }
        let whole = 0..self.source.len();
        let model =
            self.sheet.declare(SymbolKind::Table, ("model", 0), whole.clone(), SymbolIx::MODULE);
        self.sheet.facts[model].flags.add_if(Flag::NamedAfterFile, true);
        let start = first.map_or(0, |it| it.start);
        let header = self.comments.iter().take_while(|it| it.end <= start).count();
        self.sheet.facts.description_mut(model).doc = self.comment_text(&self.comments[..header]);
        self.sheet.publish(space::MODEL, "", model);
        self.link_description("", model, 0);
        self.owners.push((whole, model));
        self.selected_columns(statement, model);
    }

    pub(super) fn link_description(&mut self, name: &str, model: SymbolIx, at: usize) {
        let description = self.sheet.published(space::DESCRIPTION, name);
        self.sheet.refer(description, Usage::Other(ReferenceKind::Declaration), model, at);
    }

    /// Declares the columns of the final select, where it names them.
    pub(super) fn selected_columns(&mut self, query: &[Token<'_>], table: SymbolIx) -> Option<()> {
        let mut current = query;
        for _ in 0..MAX_STARS {
            let (select, _) = tokens::outermost(current).find(|(_, it)| it.is("select"))?;
            let selected = tokens::skipping(&current[select + 1..], "distinct all");
            if let [star, from, source, ..] = selected
                && star.is("*")
                && from.is("from")
            {
                let opens =
                    |it: &[Token<'_>]| it[0].is(source.text) && it[1].is("as") && it[2].is("(");
                current = &query[query.windows(3).position(opens)? + 3..];
                continue;
            }
            for item in tokens::list(selected, CLAUSES) {
                // A macro after the last column often adds more, each with its own comma.
                let holes = item.iter().rev().take_while(|it| it.kind == Kind::Hole).count();
                let item = &item[..item.len() - holes];
                let name = match item {
                    [only] if !only.is_any("null true false") => only,
                    [.., keyword, alias] if keyword.is("as") => alias,
                    [_, dot, name] if dot.is(".") => name,
                    [.., close, alias] if close.is_any(") end") && !alias.is("end") => alias,
                    _ => continue,
                };
                self.column(name, item, table);
            }
            break;
        }
        Some(())
    }
}
