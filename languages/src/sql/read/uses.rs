//! The tables that a statement reads and writes, and the routines that it calls.

use kg_model::facts::Usage;
use kg_model::{ReferenceKind, SymbolIx};
use rustc_hash::FxHashSet;

use super::tokens::{self, Token};
use super::{Reader, space};

/// Words that stand before a `(` without being called.
const KEYWORDS: &str = "and or not in as on using values exists over filter select from join where when \
    then else by key unique check if elsif return any all table with set case into union lateral";
/// Words after which `name (` is not a call.
const BEFORE_NAMES: &str = "function procedure proc table view into references on index key exists \
    as with recursive using constraint type copy : . )";
/// Functions that take a `FROM` among their arguments.
const WITH_FROM: &str = "extract substring trim overlay position";

impl Reader<'_> {
    pub(super) fn uses(&mut self, statement: &[Token<'_>], defined: Option<SymbolIx>) {
        let shadows = statement.windows(3).filter(|it| {
            it[1].is("as") && it[2].is_any("( materialized not") || it[0].is_any("with recursive")
        });
        let shadows =
            shadows.filter_map(|it| it[usize::from(it[0].is_any("with recursive"))].name());
        let shadows: FxHashSet<_> = shadows.map(str::to_lowercase).collect();
        let is_index = statement.iter().take(4).any(|it| it.is_any("index trigger"));
        let is_layout = defined.is_some_and(|it| !self.sheet.facts[it].kind.is_function())
            && !statement.iter().any(|it| it.is("select"))
            || statement.first().is_some_and(|it| it.is("alter"));
        // For each open parenthesis: whether its `FROM` names no table, and whether it is in that clause.
        let mut levels = vec![(false, false)];
        for at in 1..statement.len() {
            let (before, token) = (&statement[at - 1], &statement[at]);
            let earlier_is = |words| at > 1 && statement[at - 2].is_any(words);
            if before.is("(") {
                levels.push((earlier_is(WITH_FROM), false));
            } else if before.is(")") && levels.len() > 1 {
                levels.pop();
            }
            let Some((is_function, in_from)) = levels.last_mut() else { break };
            if before.is_any(
                "from where group order having select set union limit returning into loop ;",
            ) {
                *in_from = before.is("from") && !*is_function && !earlier_is("distinct");
            }
            let Some((names, rest)) =
                tokens::path(&statement[at + usize::from(token.is("only"))..])
            else {
                continue;
            };
            let is_called = rest.first().is_some_and(|it| it.is("("));
            let table = |kind| Some((space::TABLE, Usage::Other(kind)));
            let found = if before.is("from") && earlier_is("delete")
                || before.is("into") && earlier_is("insert merge replace ignore")
                || before.is_any("update truncate") && !earlier_is("on for do key before after or")
                || before.is("table") && earlier_is("alter truncate")
            {
                table(ReferenceKind::Write)
            } else if before.is("references") || is_index && before.is("on") && levels.len() == 1 {
                table(ReferenceKind::Type)
            } else if !is_called
                && (before.is("join")
                    || levels.last().is_some_and(|it| it.1) && before.is_any("from ,"))
            {
                table(ReferenceKind::Read)
            } else {
                let is_run = before.is_any("function procedure") && earlier_is("execute");
                let is_call = is_called && !token.is_any(KEYWORDS) && !before.is_any(BEFORE_NAMES);
                let is_call = is_call && (!is_layout || before.is("default"));
                (is_call || is_run || before.is_any("call exec"))
                    .then_some((space::FUNCTION, Usage::Call))
            };
            let name = names.join(".").to_lowercase();
            if let Some((space, usage)) = found.filter(|_| !shadows.contains(&name)) {
                let from = defined.unwrap_or_else(|| self.owner_at(token.start));
                let expr = self.sheet.published(space, &name);
                self.sheet.refer(expr, usage, from, token.start);
            }
        }
    }
}
