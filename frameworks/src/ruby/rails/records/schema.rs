//! Leads from a model to its table, and from its attributes to columns.

use kg_languages::ruby::inflection::singular;
use kg_model::{Name, ReferenceKind, Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Meaning, Output, Provided, Provisions, Type, lists};

use super::enums;
use crate::ruby::rails::arguments::word;
use crate::ruby::rails::classes::{macros, nearest};

/// What stands before and after an attribute's name in the methods that each attribute has.
const AFFIXES: &[(&str, &str)] = &[
    ("", ""),
    ("", "="),
    ("", "?"),
    ("", "_changed?"),
    ("", "_was"),
    ("", "_change"),
    ("", "_will_change!"),
    ("", "_previously_changed?"),
    ("", "_previously_was"),
    ("", "_before_last_save"),
    ("", "_before_type_cast"),
    ("", "_in_database"),
    ("saved_change_to_", "?"),
    ("saved_change_to_", ""),
    ("will_save_change_to_", "?"),
];

pub fn provide(code: &mut Code, provisions: &mut Provisions) {
    enums::provide(code, provisions);
    for at in code.symbols().filter(|_| code.role() != Role::Test) {
        let (symbol, Some(parent)) = (code.symbol(at), code.parent(at)) else { continue };
        match symbol.kind {
            SymbolKind::Table => {
                provisions.add(("table", symbol.name.as_str()), at);
                for name in [singular(&symbol.name).as_str(), &symbol.name] {
                    provisions.add(("table of", letters(name)), at);
                }
            }
            SymbolKind::Column => {
                provisions.add(("any column", symbol.name.as_str()), at);
                provisions
                    .add(("column", code.symbol(parent).name.as_str(), symbol.name.as_str()), at);
            }
            _ => {}
        }
    }
}

pub(super) fn link_model(code: &mut Code, model: SymbolRef, out: &mut Output) {
    let Some(table) = table(code, model) else { return };
    if !code.symbol(model).bases.is_empty() {
        out.model(model);
        out.reference(code.spot_of(model), table, ReferenceKind::Type);
    }
}

/// Ties a schema's column to the migrations that made it.
pub(super) fn link_column(code: &mut Code, column: SymbolRef, out: &mut Output) {
    let Some(table) = code.parent(column).filter(|_| is_in_schema(code, column)) else { return };
    let key = ("column", code.symbol(table).name.as_str(), code.symbol(column).name.as_str());
    for made in code.provided(key).iter().filter(|it| !is_in_schema(code, it.symbol)) {
        out.reference(code.spot_of(column), made.symbol, ReferenceKind::Declaration);
    }
}

/// `title`, `title=`, `title_changed?` and the like.
pub(super) fn attribute(code: &mut Code, model: SymbolRef, name: &str) -> Option<Meaning> {
    let mut stems =
        AFFIXES.iter().filter_map(|(start, end)| name.strip_prefix(start)?.strip_suffix(end));
    let column = stems.find_map(|it| column(code, model, it))?;
    let symbol = code.symbol(column);
    let mut words = code
        .signature(column)
        .split(|it: char| !it.is_alphanumeric())
        .filter(|it| *it != symbol.name);
    // A column of text or JSON may be serialised from any object.
    let gives = match words.find(|it| lists("string datetime", it)) {
        _ if symbol.name != name => Type::UNKNOWN,
        Some("string") => code.outside_type("String", []),
        Some(_) => code.outside_type("Time", []),
        None => Type::UNKNOWN,
    };
    Some(Meaning { symbol: Some(column), gives: Some(gives) })
}

pub(super) fn column(code: &mut Code, model: SymbolRef, name: &str) -> Option<SymbolRef> {
    code.provided(("any column", name)).first()?;
    let table = table(code, model)?;
    column_in(code, table, name)
}

pub(super) fn table_named(code: &Code, near: SymbolRef, name: &str) -> Option<SymbolRef> {
    best_table(code, near, code.provided(("table", name)))
}

/// A schema counts before the migrations.
fn best_table(code: &Code, near: SymbolRef, all: &[Provided]) -> Option<SymbolRef> {
    let in_schema = Vec::from_iter(all.iter().filter(|it| is_in_schema(code, it.symbol)).cloned());
    let all: &[Provided] = if in_schema.is_empty() { all } else { &in_schema };
    Some(nearest(code, near.file, all).first()?.symbol)
}

/// Only where there is no schema do the migrations count.
pub(super) fn column_in(code: &Code, table: SymbolRef, name: &str) -> Option<SymbolRef> {
    let mut all = code.provided(("column", code.symbol(table).name.as_str(), name)).iter();
    Some(all.find(|it| it.symbol.file == table.file || !is_in_schema(code, table))?.symbol)
}

/// A subclass shares the table of its base, unless that is abstract and has none.
pub(super) fn table(code: &mut Code, model: SymbolRef) -> Option<SymbolRef> {
    let mut classes = code.lineage(model);
    classes.retain(|&it| code.symbol(it).kind == SymbolKind::Class);
    if let Some(call) = classes.iter().find_map(|&it| macros(code, it, "table_name=").pop()) {
        return table_named(code, model, word(code, call.nth(0)?)?);
    }
    classes.into_iter().rev().find_map(|class| {
        // `Shop::Order` has the table `orders`, or `shop_orders` if its module gives a prefix.
        let (whole, last) = (&code.symbol(class).qualified_name, &code.symbol(class).name);
        let mut names = [whole].into_iter().chain((whole != last).then_some(last));
        names.find_map(|it| best_table(code, model, code.provided(("table of", letters(it)))))
    })
}

/// A migration declares its tables in a method, and a schema at the top of its file.
fn is_in_schema(code: &Code, at: SymbolRef) -> bool {
    std::iter::successors(Some(at), |&it| code.parent(it)).all(|it| !code.symbol(it).kind.is_type())
}

/// The same for `Shop.LineItem` and `shop_line_item`.
fn letters(name: &str) -> Name {
    name.chars().filter(|it| it.is_alphanumeric()).map(|it| it.to_ascii_lowercase()).collect()
}
