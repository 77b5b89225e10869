//! The columns and associations that a query or a new record names: `where(title: …)`, `pluck(:title)`.

use kg_model::facts::{Expr, Projection};
use kg_model::{EdgeKind, ReferenceKind, Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Type, lists};

use super::{associations, factories, model_of, schema};
use crate::ruby::rails::arguments::{is_symbol, keywords, pairs, receiver_type, word};
use crate::ruby::rails::classes::{instance_method, methods_named};

const READERS: &str = "where not rewhere find_by find_by! find_sole_by exists? order reorder group \
    select reselect pluck pick sum minimum maximum average count delete_by destroy_by in_order_of \
    includes preload eager_load joins left_joins left_outer_joins missing associated read_attribute";
const WRITERS: &str = "new build create create! update update! update_all update_column update_columns \
    update_attribute assign_attributes write_attribute find_or_* create_or_find_by* first_or_* \
    increment increment! decrement decrement! toggle toggle! touch insert upsert";
/// They call the method of `&:title` on each record.
const ITERATORS: &str = "map collect flat_map filter_map each find_each sort_by group_by index_by \
    min_by max_by partition detect reject filter any? all? none?";
/// How deep `includes(a: { b: :c })` is followed.
const MAX_NESTING: usize = 6;
/// With more methods of one name, a guess says too little.
const MAX_NAMESAKES: usize = 8;

pub fn link(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let has_names = call.keywords().next().is_some()
        || call
            .nth(0)
            .is_some_and(|it| matches!(code.expr(it), Expr::Constant(_) | Expr::Instance(_)));
    if !has_names {
        return None;
    }
    let (is_new, made) =
        (matches!(code.expr(call.at), Expr::New { .. }), factories::made_by(code, call));
    let kind = match call.name {
        name if is_new || made.is_some() || lists(WRITERS, name) => ReferenceKind::Write,
        name if lists(READERS, name) || lists(ITERATORS, name) => ReferenceKind::Read,
        _ => return None,
    };
    let receiver = if is_new { code.type_of(call.at) } else { receiver_type(code, call) };
    let Some(model) = made.or_else(|| model_of(code, &receiver)) else {
        return link_shorthand(code, call, &receiver, out);
    };
    if !is_new && code.called(call).is_some() {
        return None;
    }
    let mut names = Names { code, out, kind };
    // Of `update_column(:state, :open)`, only the first is a name, and a factory takes traits.
    let count = if kind == ReferenceKind::Read { usize::MAX } else { usize::from(made.is_none()) };
    call.positional().take(count).for_each(|it| names.value(model, it, MAX_NESTING));
    keywords(call).into_iter().for_each(|it| names.entry(model, it, call.name, MAX_NESTING));
    if let Some((model, first)) = made.zip(call.nth(0)) {
        out.reference(code.spot(first), model, ReferenceKind::Instantiate);
    }
    Some(())
}

/// `items.map(&:label)` calls `label` on each item. If their type is not known, it may be any `label`.
fn link_shorthand(code: &mut Code, call: &Call, list: &Type, out: &mut Output) -> Option<()> {
    let given = call.nth(0).filter(|&it| is_symbol(code, it) && lists(ITERATORS, call.name))?;
    let (name, at) = (word(code, given)?, code.spot(given));
    let item = code.project(list, Projection::Element);
    if item.is_known() {
        let member = code.member(&item, name).0?;
        match code.symbol(member).kind {
            SymbolKind::Column => out.reference(at, member, ReferenceKind::Read),
            _ => out.call(at, member),
        }
        return Some(());
    }
    let namesakes = methods_named(code, name).iter().map(|it| it.symbol);
    let is_callable = |&it: &SymbolRef| {
        let method = code.symbol(it);
        // No list holds controllers or views.
        let path = code.path_of(it.file).as_str();
        let is_of_items = !path.contains("app/controllers/") && !path.contains("app/helpers/");
        is_of_items
            && !method.is_static
            && method.is_exported()
            && code.role_of(it.file) != Role::Test
    };
    let namesakes = Vec::from_iter(namesakes.filter(is_callable));
    // Almost any item has `id` and `to_s` from outside the project.
    if namesakes.len() <= MAX_NAMESAKES && !lists("id to_*", name) {
        namesakes.into_iter().for_each(|it| out.edge(at, it, EdgeKind::Calls, false));
    }
    Some(())
}

/// Links a symbol or a string that names an attribute of the model.
pub(super) fn use_attribute(
    code: &mut Code,
    model: SymbolRef,
    at: ExprRef,
    kind: ReferenceKind,
    out: &mut Output,
) {
    if let Some(name) = word(code, at) {
        Names { code, out, kind }.name(model, name, at);
    }
}

struct Names<'c, 'e, 'w> {
    code: &'c mut Code<'e, 'w>,
    out: &'c mut Output,
    kind: ReferenceKind,
}

impl Names<'_, '_, '_> {
    /// A symbol, or a list or a hash of them.
    fn value(&mut self, model: SymbolRef, at: ExprRef, depth: usize) {
        match self.code.expr(at) {
            _ if depth == 0 => {}
            Expr::Collection { .. } => {
                self.code.items(at).into_iter().for_each(|it| self.value(model, it, depth - 1));
            }
            _ if let Some(name) = word(self.code, at).filter(|_| is_symbol(self.code, at)) => {
                self.name(model, name, at);
            }
            _ => pairs(self.code, at)
                .into_iter()
                .for_each(|it| self.entry(model, it, "joins", depth - 1)),
        }
    }

    fn entry(
        &mut self,
        model: SymbolRef,
        (name, key, value): (&str, ExprRef, ExprRef),
        method: &str,
        depth: usize,
    ) {
        let named = self.name(model, name, key);
        let other = named.and_then(|it| associations::model_behind(self.code, it));
        if self.kind == ReferenceKind::Write {
            return;
        }
        if lists("includes preload eager_load *joins", method) {
            return other.into_iter().for_each(|it| self.value(it, value, depth));
        }
        // `where(tags: { name: "a" })` names an association or a table, and then its columns.
        for (inner, key, _) in pairs(self.code, value) {
            let column = match other {
                Some(other) => schema::column(self.code, other, inner),
                None => schema::table_named(self.code, model, name)
                    .and_then(|it| schema::column_in(self.code, it, inner)),
            };
            column
                .into_iter()
                .for_each(|it| self.out.reference(self.code.spot(key), it, self.kind));
        }
    }

    /// A write goes through the model's own setter, if it has one.
    fn name(&mut self, model: SymbolRef, name: &str, at: ExprRef) -> Option<SymbolRef> {
        let (spot, code) = (self.code.spot(at), &mut *self.code);
        if self.kind == ReferenceKind::Write
            && let Some(setter) = instance_method(code, model, &format!("{name}="))
        {
            self.out.call(spot, setter);
        }
        let found = schema::column(code, model, name)
            .or_else(|| code.member(&Type::instance_of(model), name).0)?;
        let symbol = code.symbol(found);
        if self.kind == ReferenceKind::Read
            || symbol.kind == SymbolKind::Column
            || associations::model_behind(code, found).is_some()
        {
            self.out.reference(spot, found, self.kind);
        }
        Some(found)
    }
}
