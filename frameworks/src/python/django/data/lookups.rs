//! Links the fields that a lookup such as `owner__name__startswith` names.

use kg_model::facts::{Expr, Projection};
use kg_model::{EdgeKind, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, Spot, Type, lists};
use rustc_hash::FxHashSet;

use super::models;
use crate::python::django::values::{Part, parts_of_name};

/// How many expressions of one argument are read.
const MAX_PARTS: usize = 512;
/// On a queryset of an unknown model, a name that more models have gets no edges.
const MAX_NAMESAKES: usize = 3;

/// Their keywords are lookups.
const CONDITIONS: &str = "Q When";
/// Their first argument alone names a field.
const WITH_ONE_FIELD: &str = "Prefetch FilteredRelation Cast Collate StringAgg Trunc* Extract*";
/// Their strings are no fields of the model that is being queried.
const WITHOUT_FIELDS: &str = "Value V RawSQL OuterRef Subquery Exists SearchQuery *Field";
/// The keywords of expressions, indexes and constraints whose values name fields.
const FIELD_KEYWORDS: &str =
    "filter then default condition check fields include partition_by order_by ordering";

/// Reads lookups against one model, which may be unknown.
pub(super) struct Lookups<'m> {
    pub model: &'m Type,
    pub kind: ReferenceKind,
    /// The symbol that the edges start at, if not the one around the text.
    pub from: Option<SymbolRef>,
}

impl Lookups<'_> {
    /// The keywords of `filter(title__startswith="A")`, and the `F("price")` among their values.
    pub fn keywords(&self, code: &mut Code, call: &Call, out: &mut Output) {
        for (name, argument) in call.keywords() {
            if matches!(name, "defaults" | "create_defaults") {
                Lookups { kind: ReferenceKind::Write, ..*self }.names(code, argument, out);
            } else {
                self.path(code, name, code.spot(argument), "__", out);
                self.reading().expression(code, argument, out);
            }
        }
    }

    /// A string, or strings and expressions in lists. Of a dictionary, the keys count.
    pub fn names(&self, code: &mut Code, at: ExprRef, out: &mut Output) {
        self.search(code, (at, true), out);
    }

    /// As [`Self::names`], where a bare string is a value.
    pub fn expression(&self, code: &mut Code, at: ExprRef, out: &mut Output) {
        self.search(code, (at, false), out);
    }

    /// Follows the names between `separator`s from model to model.
    pub fn path(
        &self,
        code: &mut Code,
        path: &str,
        mut at: Spot,
        separator: &str,
        out: &mut Output,
    ) {
        at.from = self.from.unwrap_or(at.from);
        // For `-created` in an ordering, and `^name` among the fields of a search.
        let plain = path.trim_start_matches(['-', '^', '=', '@', '$']);
        let (mut model, mut at) = (self.model.clone(), at.shifted(path.len() - plain.len()));
        if !model.is_known() {
            return self.guess(code, plain, at, out);
        }
        for name in plain.split(separator) {
            let Some((field, next)) = step(code, &model, name) else { return };
            out.reference(at, field, self.kind);
            (model, at) = (next, at.shifted(name.len() + separator.len()));
        }
    }

    fn reading(&self) -> Lookups<'_> {
        Lookups { kind: ReferenceKind::Read, ..*self }
    }

    fn guess(&self, code: &Code, path: &str, at: Spot, out: &mut Output) {
        let name = path.split("__").next().unwrap_or(path);
        let namesakes = code.provided(("django field", name));
        for field in namesakes.iter().filter(|_| namesakes.len() <= MAX_NAMESAKES) {
            out.edge(at, field.symbol, EdgeKind::References(self.kind), false);
        }
    }

    /// Each pending expression comes with whether a string there names a field.
    fn search(&self, code: &mut Code, start: (ExprRef, bool), out: &mut Output) {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some((at @ In(file, _), is_name)) =
            pending.pop().filter(|_| seen.len() < MAX_PARTS)
        {
            match code.expr(at) {
                _ if !seen.insert(at) => {}
                Expr::Text { text, .. } if is_name => {
                    self.path(code, text, code.spot(at), "__", out)
                }
                Expr::Collection { ty, items } if ty == "dict" => {
                    let keys = items.iter().filter_map(|&it| match code.expr(In(file, it)) {
                        Expr::Tuple(pair) => Some((In(file, *pair.first()?), is_name)),
                        _ => None,
                    });
                    pending.extend(keys);
                }
                Expr::Collection { items: parts, .. }
                | Expr::Tuple(parts)
                | Expr::Either(parts)
                | Expr::Operation(parts) => {
                    pending.extend(parts.iter().map(|&it| (In(file, it), is_name)));
                }
                Expr::Keyword { value: inner, .. }
                | Expr::Refine { value: inner, .. }
                | Expr::Project { of: inner, how: Projection::Element } => {
                    pending.push((In(file, *inner), is_name))
                }
                Expr::Name { .. } | Expr::Member { .. } => {
                    let parts = parts_of_name(code, at).unwrap_or_default().into_iter();
                    pending.extend(parts.map(|(Part::Whole(it) | Part::Item(it))| (it, is_name)));
                }
                _ => {
                    if let Some(call) = code.call(at) {
                        self.search_call(code, &call, &mut pending, out);
                    }
                }
            }
        }
    }

    fn search_call(
        &self,
        code: &mut Code,
        call: &Call,
        pending: &mut Vec<(ExprRef, bool)>,
        out: &mut Output,
    ) {
        if matches!(call.name, "asc" | "desc") {
            return pending.extend(call.receiver.map(|it| (it, false)));
        }
        let is_of_orm = |path: String| {
            path.starts_with("django.db.") || path.starts_with("django.contrib.postgres.")
        };
        if !call.name.starts_with(char::is_uppercase)
            || lists(WITHOUT_FIELDS, call.name)
            || !code.import_path(call.callee).is_some_and(is_of_orm)
        {
            return;
        }
        let is_condition = lists(CONDITIONS, call.name);
        let count = if lists(WITH_ONE_FIELD, call.name) { 1 } else { usize::MAX };
        pending.extend(call.positional().take(count).map(|it| (it, !is_condition)));
        for (name, argument) in call.keywords() {
            if is_condition && name != "then" {
                self.reading().path(code, name, code.spot(argument), "__", out);
                pending.push((argument, false));
            } else if lists(FIELD_KEYWORDS, name) {
                pending.push((argument, true));
            }
        }
    }
}

/// The member that one name of a path means, and the model that it leads to.
fn step(code: &mut Code, model: &Type, name: &str) -> Option<(SymbolRef, Type)> {
    let own = code.class_of(model).and_then(|class| {
        models::stored_field(code, class, name)
            .or_else(|| code.member_of(class, name))
            .or_else(|| models::key_of_column(code, class, name))
    });
    if let Some(field) = own {
        return Some((field, models::relation(code, field).map_or(Type::UNKNOWN, |it| it.target)));
    }
    let mut keys = ["django query name", "django accessor"].into_iter();
    keys.find_map(|key| models::reverse(code, model, key, name)).map(|it| (it.field, it.target))
}
