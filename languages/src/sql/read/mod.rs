//! SQL and dbt, read from tokens, since no one grammar knows the dialects and Jinja.

mod definitions;
mod jinja;
mod model;
mod tokens;
mod uses;

use std::ops::Range;

use kg_model::{FileFacts, SymbolIx};
use rustc_hash::FxHashMap;

pub use self::model::name_after;
use crate::extract::outline::sheet::Sheet;
use crate::extract::text;
use crate::sql::SQL;

/// The spaces in which names are published. The resolver's `outlined.rs` lists the same.
pub(crate) mod space {
    pub const TABLE: &str = "table";
    pub const FUNCTION: &str = "function";
    pub const MACRO: &str = "macro";
    pub const MODEL: &str = "model";
    pub const SOURCE: &str = "source";
    pub const DESCRIPTION: &str = "description";
}

struct Reader<'s> {
    source: &'s str,
    sheet: Sheet<'s>,
    comments: Vec<Range<usize>>,
    /// The Jinja blocks, or else the model, in order.
    owners: Vec<(Range<usize>, SymbolIx)>,
    /// For `COMMENT ON`: by name in lower case, and a column after its table's.
    defined: FxHashMap<String, SymbolIx>,
}

pub(crate) fn read(source: &str) -> FileFacts {
    let (masked, tags, jinja_comments) = jinja::mask(source);
    let (tokens, mut comments) = tokens::split(source, &masked);
    comments.extend(jinja_comments);
    comments.sort_by_key(|comment| comment.start);
    let sheet = Sheet::new(SQL, source);
    let mut reader =
        Reader { source, sheet, comments, owners: Vec::new(), defined: FxHashMap::default() };
    reader.jinja_blocks(&tags);
    let statements = tokens::statements(&tokens);
    if let ([only], [_module]) = (&statements[..], &reader.sheet.facts.symbols[..]) {
        reader.model(only);
    }
    for statement in statements {
        let around = statement.first().map_or(SymbolIx::MODULE, |it| reader.owner_at(it.start));
        let defined = (around == SymbolIx::MODULE).then(|| reader.define(statement)).flatten();
        reader.uses(statement, defined);
    }
    reader.jinja_calls(&tags);
    reader.sheet.facts
}

impl Reader<'_> {
    fn owner_at(&self, offset: usize) -> SymbolIx {
        let next = self.owners.get(self.owners.partition_point(|(span, _)| span.end <= offset));
        next.filter(|(span, _)| span.start <= offset).map_or(SymbolIx::MODULE, |(_, owner)| *owner)
    }

    /// The comments on lines of their own directly above `offset`.
    fn comment_above(&self, mut offset: usize) -> String {
        let earlier = &self.comments[..self.comments.partition_point(|it| it.start < offset)];
        let above = earlier.iter().rev().take_while(|comment| {
            let gap = self.source.get(comment.end..offset).unwrap_or("?");
            let before = self.source[..comment.start].trim_end_matches([' ', '\t']);
            offset = comment.start;
            gap.trim_start().is_empty()
                && gap.matches('\n').count() <= 1
                && (before.is_empty() || before.ends_with('\n'))
        });
        self.comment_text(&earlier[earlier.len() - above.count()..])
    }

    /// The comment that ends the line of a column, which ends at `offset`.
    fn comment_after(&self, offset: usize) -> String {
        let later = &self.comments[self.comments.partition_point(|it| it.start < offset)..];
        let is_beside = |comment: &&Range<usize>| {
            self.source[offset..comment.start].trim_start_matches([' ', '\t', ',', ';']).is_empty()
        };
        let beside = later.first().filter(is_beside);
        beside.map(|it| self.comment_text(std::slice::from_ref(it))).unwrap_or_default()
    }

    fn comment_text(&self, comments: &[Range<usize>]) -> String {
        let comments = comments.iter().map(|comment| &self.source[comment.clone()]);
        let lines =
            comments.flat_map(|it| it.trim_start_matches("{#").trim_end_matches("#}").lines());
        text::doc(lines.map(|line| text::strip_markers(text::strip_dashes(line))))
    }
}
