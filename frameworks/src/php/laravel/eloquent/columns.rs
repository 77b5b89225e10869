//! The columns of a model, and the strings and keys that name them or its relations.

use kg_languages::php::naming::{model_of_table, snake};
use kg_model::facts::{self, Expr, ScopeKind, Usage};
use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, In, Meaning, Output, Provided, Provisions, Type, lists,
};

use super::{attribute, model_of, relations, scope_name};
use crate::php::laravel::application::folder_of;
use crate::php::spelling::{
    chain, class_around, class_at, key_of, method, property, receiver_type,
};

/// The first argument of these names a column, or has columns as its keys.
const TAKE_COLUMN: &str = "where orWhere whereNot whereIn whereNotIn orWhereIn whereNull \
    whereNotNull orWhereNull orWhereNotNull where*Between whereDate whereYear whereMonth \
    whereDay whereTime whereLike orWhereLike whereJson* firstWhere orderBy orderByDesc latest \
    oldest value sum avg min max increment decrement sortBy sortByDesc keyBy";
/// Every argument of these does.
const TAKE_COLUMNS: &str = "select addSelect groupBy pluck only isDirty wasChanged";
const WRITE_COLUMNS: &str = "create createQuietly createOne forceCreate make update \
    updateQuietly fill forceFill insert state firstOrCreate firstOrNew createOrFirst \
    updateOrCreate";
const TAKE_RELATIONS: &str =
    "with without withOnly withCount withExists load loadMissing loadCount";
const TAKE_RELATION: &str = "has orHas doesntHave whereHas orWhereHas whereDoesntHave \
    withWhereHas whereRelation withSum withAvg withMin withMax";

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
            if let (SymbolKind::Column, Some(owner)) =
                (symbol.kind, symbol.qualified_name.rsplit('.').nth(1))
            {
                let model =
                    if file == code.file() { owner.to_owned() } else { model_of_table(owner) };
                provisions.add(
                    ("column", symbol.name.as_str()),
                    Provided { text: model.into(), ..column.into() },
                );
            }
        }
    }
    for field in code.symbols().filter(|&it| code.symbol(it).name == "table") {
        if let Some((class, table)) = code.parent(field).zip(code.initialiser(field)) {
            provisions.add(("table", class), table);
        }
    }
    let facts = code.facts();
    for binding in facts.bindings.iter().filter(|it| facts[it.scope].kind == ScopeKind::Members) {
        if matches!(binding.meaning, facts::Meaning::Local(_)) {
            let class = SymbolRef { file: code.file(), symbol: facts[binding.scope].owner };
            provisions.add(("documented property", binding.name.as_str()), class);
        }
    }
}

pub(super) fn named(code: &mut Code, model: SymbolRef, name: &str) -> Option<SymbolRef> {
    let namesakes = Some(code.provided(("column", name))).filter(|it| !it.is_empty())?;
    let table =
        code.lineage(model).into_iter().find_map(|it| code.provided(("table", it)).first()?.expr);
    let table = table.map(|it| code.partial_text(it));
    let owner = model_of_table(&table.unwrap_or_else(|| snake(&code.symbol(model).name)));
    let is_own = |it: &&Provided| {
        it.text == owner && folder_of(code, it.symbol.file) == folder_of(code, model.file)
    };
    namesakes.iter().rfind(is_own).map(|it| it.symbol)
}

/// A column that is cast to one of the project's enums has that type.
pub(super) fn meaning(code: &mut Code, model: SymbolRef, name: &str) -> Option<Meaning> {
    let column = named(code, model, name)?;
    let cast = casts(code, model).into_iter().find_map(|it| code.entry(it, name));
    let class = cast
        .and_then(|it| class_at(code, it))
        .filter(|&it| code.symbol(it).kind == SymbolKind::Enum);
    Some(Meaning {
        symbol: Some(column),
        gives: Some(class.map_or(Type::UNKNOWN, Type::instance_of)),
    })
}

/// `protected $fillable = ['title']`, and the model's other lists.
pub(super) fn link_lists(code: &mut Code, model: SymbolRef, out: &mut Output) {
    let names = [
        "fillable",
        "guarded",
        "hidden",
        "visible",
        "appends",
        "dates",
        "attributes",
        "with",
        "withCount",
        "touches",
    ];
    let mut arrays = Vec::from_iter(names.into_iter().filter_map(|it| property(code, model, it)));
    arrays.extend(casts(code, model));
    for array in arrays.into_iter().filter(|it| it.0 == model.file) {
        link_names(code, model, array, ReferenceKind::Value, out);
    }
}

pub(super) fn link_call<'w>(
    code: &mut Code<'_, 'w>,
    call: &Call<'w>,
    out: &mut Output,
) -> Option<()> {
    let first = call.nth(0).filter(|_| call.receiver.is_some())?;
    let (kind, takes_all) = match call.name {
        name if lists(WRITE_COLUMNS, name) => (ReferenceKind::Write, true),
        name if lists(TAKE_COLUMNS, name) || lists(TAKE_RELATIONS, name) => {
            (ReferenceKind::Read, true)
        }
        name if lists(TAKE_COLUMN, name) || lists(TAKE_RELATION, name) => {
            (ReferenceKind::Read, false)
        }
        name => {
            let column = snake(name.strip_prefix("where")?);
            let ty = receiver_type(code, call);
            let column = model_of(code, &ty).and_then(|it| named(code, it, &column))?;
            out.reference(code.spot(call.at), column, ReferenceKind::Read);
            return Some(());
        }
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

/// A `@property` tag gives `$post->title` a type, and then the engine may ask no framework about it.
pub(super) fn link_documented(code: &mut Code, out: &mut Output) {
    for reference in &code.facts().references {
        let at = In(code.file(), reference.expr);
        let (
            Usage::Other(kind @ (ReferenceKind::Value | ReferenceKind::Write)),
            Expr::Member { object, name, .. },
        ) = (reference.usage, code.expr(at))
        else {
            continue;
        };
        if code.provided(("documented property", name.as_str())).is_empty() {
            continue;
        }
        let ty = code.type_of(In(at.0, *object));
        if let Some(model) = code.class_of(&ty)
            && is_documented(code, model, name)
            && super::is_model(code, model)
            && let Some(symbol) = attribute(code, model, name).and_then(|it| it.symbol)
        {
            let is_read =
                kind == ReferenceKind::Value && code.symbol(symbol).kind == SymbolKind::Column;
            out.reference(code.spot(at), symbol, if is_read { ReferenceKind::Read } else { kind });
        }
    }
}

pub(super) fn is_documented(code: &mut Code, model: SymbolRef, name: &str) -> bool {
    let classes = code.provided(("documented property", name));
    !classes.is_empty()
        && code.lineage(model).iter().any(|it| classes.iter().any(|class| class.symbol == *it))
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
    class_around(code, call.at)
        .filter(|&it| Some(facts[binding.1].scope) == own && super::is_model(code, it))
}

/// Links each string, or each key, that is written in `given`. `author.posts:id` names two relations.
fn link_names(
    code: &mut Code,
    model: SymbolRef,
    given: ExprRef,
    kind: ReferenceKind,
    out: &mut Output,
) {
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
