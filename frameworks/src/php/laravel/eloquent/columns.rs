//! The columns of a model, and the strings and keys that name them or its relations.

use kg_languages::php::naming::{model_of_table, snake};
use kg_model::facts::{Expr, Usage};
use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Meaning, Output, Provisions, Type, lists};

use super::{attribute, model_of, relations, scope_name};
use crate::php::laravel::application::folder_of;
use crate::php::spelling::{chain, class_around, class_at, key_of, method, property, receiver_type};

/// The first argument of these names a column, or has columns as its keys.
const TAKE_COLUMN: &str = "where orWhere whereNot whereIn whereNotIn orWhereIn whereNull whereNotNull orWhereNull \
    orWhereNotNull where*Between whereDate whereYear whereMonth whereDay whereTime whereLike orWhereLike whereJson* \
    firstWhere orderBy orderByDesc latest oldest value sum avg min max increment decrement sortBy sortByDesc keyBy";
/// Every argument of these does.
const TAKE_COLUMNS: &str = "select addSelect groupBy pluck only isDirty wasChanged";
const WRITE_COLUMNS: &str = "create createQuietly createOne forceCreate make update updateQuietly fill forceFill \
    insert state firstOrCreate firstOrNew createOrFirst updateOrCreate";
const TAKE_RELATIONS: &str = "with without withOnly withCount withExists load loadMissing loadCount";
const TAKE_RELATION: &str = "has orHas doesntHave whereHas orWhereHas whereDoesntHave withWhereHas whereRelation \
    withSum withAvg withMin withMax";

/// Provides the columns of a migration. The file `bootstrap/app.php` provides those of the schema that
/// `schema:dump` writes, since frameworks are not asked about SQL.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let folder = folder_of(code, code.file());
    let mut files = vec![code.file()];
    if folder.join("bootstrap/app.php").as_ref() == Some(code.path()) {
        files.extend(folder.join("database/schema").into_iter().flat_map(|it| code.files_in(&it)));
    }
    for file in files {
        for (index, symbol) in code.facts_of(file).symbols.iter().enumerate() {
            let column = SymbolRef { file, symbol: kg_model::SymbolIx::new(index) };
            if let (SymbolKind::Column, Some(owner)) = (symbol.kind, symbol.qualified_name.rsplit('.').nth(1)) {
                let model = if file == code.file() { owner.to_owned() } else { model_of_table(owner) };
                provisions.add(("column", &folder, model, symbol.name.as_str()), column);
            }
        }
    }
}

pub(super) fn named(code: &mut Code, model: SymbolRef, name: &str) -> Option<SymbolRef> {
    let table = property(code, model, "table").map(|it| code.partial_text(it));
    let owner = model_of_table(&table.unwrap_or_else(|| snake(&code.symbol(model).name)));
    code.provided(("column", folder_of(code, model.file), owner, name)).last().map(|it| it.symbol)
}

/// A column that is cast to one of the project's enums has that type.
pub(super) fn meaning(code: &mut Code, model: SymbolRef, name: &str) -> Option<Meaning> {
    let column = named(code, model, name)?;
    let cast = casts(code, model).into_iter().find_map(|it| code.entry(it, name));
    let class = cast.and_then(|it| class_at(code, it)).filter(|&it| code.symbol(it).kind == SymbolKind::Enum);
    Some(Meaning { symbol: Some(column), gives: Some(class.map_or(Type::UNKNOWN, Type::instance_of)) })
}

/// `protected $fillable = ['title']`, and the model's other lists.
pub(super) fn link_lists(code: &mut Code, model: SymbolRef, out: &mut Output) {
    let names = ["fillable", "guarded", "hidden", "visible", "appends", "dates", "attributes", "with", "withCount", "touches"];
    let mut arrays = Vec::from_iter(names.into_iter().filter_map(|it| property(code, model, it)));
    arrays.extend(casts(code, model));
    for array in arrays.into_iter().filter(|it| it.0 == model.file) {
        link_names(code, model, array, ReferenceKind::Value, out);
    }
}

pub(super) fn link_call<'w>(code: &mut Code<'_, 'w>, call: &Call<'w>, out: &mut Output) -> Option<()> {
    let first = call.nth(0).filter(|_| call.receiver.is_some())?;
    let (kind, takes_all) = match call.name {
        name if lists(WRITE_COLUMNS, name) => (ReferenceKind::Write, true),
        name if lists(TAKE_COLUMNS, name) || lists(TAKE_RELATIONS, name) => (ReferenceKind::Read, true),
        name if lists(TAKE_COLUMN, name) || lists(TAKE_RELATION, name) => (ReferenceKind::Read, false),
        _ => return None,
    };
    let ty = receiver_type(code, call);
    let model = model_of(code, &ty).or_else(|| model_of_scope(code, *call))?;
    if code.target(call.callee).is_none() {
        for given in call.positional().filter(|&it| takes_all || it == first) {
            link_names(code, model, given, kind, out);
        }
    }
    Some(())
}

/// A `@property` tag gives `$post->title` a type, so that the engine asks no framework about it.
pub(super) fn link_documented(code: &mut Code, out: &mut Output) {
    for reference in &code.facts().references {
        let at = In(code.file(), reference.expr);
        let (Usage::Other(kind @ (ReferenceKind::Value | ReferenceKind::Write)), Expr::Member { object, name, .. }) =
            (reference.usage, code.expr(at))
        else {
            continue;
        };
        let ty = code.type_of(In(at.0, *object));
        if let Some(model) = code.class_of(&ty)
            && code.target(at).is_none()
            && super::is_model(code, model)
            && let Some(symbol) = attribute(code, model, name).and_then(|it| it.symbol)
        {
            out.reference(code.spot(at), symbol, kind);
        }
    }
}

fn casts(code: &mut Code, model: SymbolRef) -> Vec<ExprRef> {
    let mut arrays = method(code, model, "casts").map(|it| code.results(it)).unwrap_or_default();
    arrays.extend(property(code, model, "casts"));
    arrays
}

/// The model whose scope has this call on its own parameter. A closure there may be given another query.
fn model_of_scope<'w>(code: &mut Code<'_, 'w>, call: Call<'w>) -> Option<SymbolRef> {
    let scope = code.spot(call.at).from;
    scope_name(code, scope)?;
    let start = chain(code, call).pop()?.receiver?;
    let binding = code.binding(start)?;
    let facts = code.facts();
    let own = facts[*code.symbol(scope).callables.last()?].scope;
    class_around(code, call.at).filter(|&it| Some(facts[binding.1].scope) == own && super::is_model(code, it))
}

/// Links each string, or each key, that is written in `given`. `author.posts:id` names two relations.
fn link_names(code: &mut Code, model: SymbolRef, given: ExprRef, kind: ReferenceKind, out: &mut Output) {
    for item in code.items(given).into_iter().filter(|it| it.0 == given.0) {
        let text = match code.expr(item) {
            Expr::Text { text, .. } if kind != ReferenceKind::Write => Some(text.as_str()),
            _ => key_of(code, item),
        };
        let path = text.and_then(|it| it.split([':', ' ']).next()).unwrap_or_default();
        let (mut owner, mut at) = (Some(model), code.spot(item));
        for name in path.split('.') {
            let Some(class) = owner else { break };
            let relation = relations::named(code, class, name);
            let column = named(code, class, name);
            let symbol = column.or_else(|| attribute(code, class, name)?.symbol);
            symbol.into_iter().for_each(|it| out.reference(at, it, kind));
            // In `posts.title`, the first part is the model's own table.
            let is_table = model_of_table(name) == model_of_table(&snake(&code.symbol(class).name));
            owner = relation.map_or(is_table.then_some(class), |it| relations::related(code, it));
            at = at.shifted(name.chars().count() + 1);
        }
    }
}
