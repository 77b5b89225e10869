//! Follows the keys of a query's object literals to the columns that they name.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Output, lists};

use super::arrays::elements;

/// How many objects of one query are read.
const MAX_OBJECTS: usize = 256;

/// How one ORM spells its queries.
pub(super) struct QueryNotation {
    /// The keys that stay with the same model, such as `where`.
    pub operators: &'static str,
    /// The operators below which columns are written.
    pub writers: &'static str,
    /// The operators that may name columns in strings, as in `distinct: ["email"]`.
    pub name_lists: &'static str,
    /// Finds a model's column by its name.
    pub column: fn(&mut Code, SymbolRef, &str) -> Option<Column>,
}

/// A column, and the model that it leads to if it is a relation.
pub(super) type Column = (SymbolRef, Option<SymbolRef>);

/// An object literal whose keys belong to `model`.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub object: ExprRef,
    pub model: SymbolRef,
    pub kind: ReferenceKind,
    /// Whether a key such as `data` is the operator, even where a column has that name too.
    pub prefers_operators: bool,
}

impl Keys {
    /// The options of a query, as in `{ where: { email } }`.
    pub fn of_options(object: ExprRef, model: SymbolRef) -> Self {
        Self { object, model, kind: ReferenceKind::Read, prefers_operators: true }
    }

    /// Columns and their values, as in `{ email }`.
    pub fn of_columns(object: ExprRef, model: SymbolRef, kind: ReferenceKind) -> Self {
        Self { object, model, kind, prefers_operators: false }
    }
}

impl QueryNotation {
    pub fn link(&self, code: &mut Code, out: &mut Output, start: Keys) {
        let mut pending = vec![start];
        for _ in 0..MAX_OBJECTS {
            let Some(keys) = pending.pop() else { break };
            let objects = elements(code, keys.object);
            for property in Vec::from_iter(objects.into_iter().flat_map(|it| code.properties(it))) {
                let (name, is_operator) = (property.name, lists(self.operators, property.name));
                let column = (self.column)(code, keys.model, name)
                    .filter(|_| !(is_operator && keys.prefers_operators));
                if let Some((column, _)) = column {
                    out.reference(property.spot, column, keys.kind);
                }
                let Some(object) = property.value else { continue };
                match column {
                    Some((_, Some(model))) => {
                        pending.push(Keys { object, model, prefers_operators: true, ..keys });
                    }
                    Some(_) => {}
                    // A key of several columns is named after them: `id_userId: { id, userId }`.
                    None if is_operator || name.contains('_') => {
                        let is_written = lists(self.writers, name);
                        let kind =
                            if is_written { ReferenceKind::Write } else { ReferenceKind::Read };
                        pending.push(Keys::of_columns(object, keys.model, kind));
                        if lists(self.name_lists, name) {
                            self.link_names(code, out, object, keys.model);
                        }
                    }
                    None => {}
                }
            }
        }
    }

    /// Links each string of an array, such as `"email"` or `"author.name"`.
    pub fn link_names(&self, code: &mut Code, out: &mut Output, names: ExprRef, model: SymbolRef) {
        for name in elements(code, names) {
            let name = code.follow(name);
            let Expr::Text { text, .. } = code.expr(name) else { continue };
            let (mut spot, mut model) = (code.spot(name), Some(model));
            for part in text.split('.') {
                let Some(found) = model.and_then(|it| (self.column)(code, it, part)) else { break };
                out.reference(spot, found.0, ReferenceKind::Read);
                (spot, model) = (spot.shifted(part.chars().count() + 1), found.1);
            }
        }
    }
}
