//! Which structs are GORM's models, and what their tables and columns are called.

use kg_model::facts::Expr;
use kg_model::{Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, In, Output, Provisions};

use super::is_gorms;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for model in declared(code) {
        provisions.add("gorm model", model);
        provisions.add(("gorm table", table_of(code, model)), model);
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    declared(code).into_iter().for_each(|it| out.model(it));
}

/// The struct that the value is, or is a slice of.
pub(super) fn of_value(code: &mut Code, at: ExprRef) -> Option<SymbolRef> {
    let ty = code.type_of(at);
    let class = code.class_of(&ty).or_else(|| code.class_of(ty.arguments().first()?));
    class.filter(|&it| code.symbol(it).kind == SymbolKind::Struct)
}

pub(super) fn of_table(code: &Code, table: &str) -> Option<SymbolRef> {
    only(code.provided(("gorm table", plain(table))).iter().map(|it| it.symbol))
}

/// The only field of any model that has this column.
pub(super) fn only_field(code: &mut Code, column: &str) -> Option<SymbolRef> {
    only(code.provided("gorm model").iter().filter_map(|it| field(code, it.symbol, column)))
}

/// The field that is called `name`, or whose column is.
pub(super) fn field(code: &mut Code, model: SymbolRef, name: &str) -> Option<SymbolRef> {
    let (wanted, classes) = (plain(name), code.lineage(model));
    classes.into_iter().flat_map(|it| code.children(it)).find(|&field| {
        let own = &code.symbol(field).name;
        let renamed =
            tag(code, field).and_then(|it| it.split(';').find_map(|it| it.strip_prefix("column:")));
        code.symbol(field).is_exported() && (own == name || plain(renamed.unwrap_or(own)) == wanted)
    })
}

/// The structs of this file that have GORM's tags or embed its `Model`, and those that it migrates.
fn declared(code: &mut Code) -> Vec<SymbolRef> {
    if code.role() == Role::Test {
        return Vec::new();
    }
    let tagged = code
        .annotations()
        .filter(|it| tag(code, it.on).is_some())
        .filter_map(|it| code.parent(it.on));
    let embeds = |&it: &SymbolRef| {
        let mut bases = code.symbol(it).bases.iter();
        bases.any(|base| {
            is_gorms(code, In(it.file, base.ty))
                && code.facts().spelled_name(base.ty) == Some("Model")
        })
    };
    let mut models = Vec::from_iter(tagged.chain(code.symbols().filter(embeds)));
    for given in code.calls().filter(|it| it.name == "AutoMigrate").flat_map(|it| it.positional()) {
        let items = if of_value(code, given).is_some() { vec![given] } else { code.items(given) };
        models.extend(items.into_iter().filter_map(|it| of_value(code, it)));
    }
    models.sort();
    models.dedup();
    models
}

/// What stands in `gorm:"…"`.
fn tag<'w>(code: &Code<'_, 'w>, field: SymbolRef) -> Option<&'w str> {
    let Expr::Text { text, .. } = code.expr(code.annotations_of(field).next()?.call.at) else {
        return None;
    };
    text.split_once("gorm:\"")?.1.split('"').next()
}

/// What `TableName` returns, or else the regular plural of the struct's name.
fn table_of(code: &mut Code, model: SymbolRef) -> String {
    let result = code.member_of(model, "TableName").and_then(|it| code.results(it).pop());
    if let Some(name) = result.and_then(|it| code.text(it)) {
        return plain(&name);
    }
    let name = plain(&code.symbol(model).name);
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ss", "us", "x", "ch", "sh"].iter().any(|it| name.ends_with(it)) => name + "es",
        _ if name.ends_with('s') => name,
        _ => name + "s",
    }
}

/// `UserID` and `user_id` give the same.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

fn only(mut all: impl Iterator<Item = SymbolRef>) -> Option<SymbolRef> {
    let first = all.next()?;
    all.all(|it| it == first).then_some(first)
}
