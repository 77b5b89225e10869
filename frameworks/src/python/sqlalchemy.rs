//! SQLAlchemy, with SQLModel, Flask-SQLAlchemy and Alembic: models, their relationships and queries.

use kg_languages::modules::shared_folders;
use kg_model::facts::Expr;
use kg_model::{Name, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Framework, In, Meaning, Output, OutsideBase, Provided, Provisions, Type,
    lists,
};

use super::model_fields::{is_model, link_constructor, link_keywords, link_names};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "sqlalchemy",
    families: &["python"],
    packages: &["sqlalchemy", "sqlmodel", "flask_sqlalchemy"],
    types: include_str!("sqlalchemy.types"),
    // A class is mapped by being declared.
    bases: &[OutsideBase { names: MAPPED_BASES, calls: CALLED_METHODS, finds_subclasses: true }],
    provide,
    link,
    member: Some(added_member),
    result: Some(result),
    ..Framework::BLANK
};

pub(crate) static ALEMBIC: Framework = Framework {
    name: "alembic",
    families: &["python"],
    packages: &["alembic"],
    link: link_migration,
    ..Framework::BLANK
};

const MAPPED_BASES: &str = "DeclarativeBase DeclarativeBaseNoMeta @FlaskModel";
const MODELS: &str = "DeclarativeBase DeclarativeBaseNoMeta @FlaskModel SQLModel";
/// Besides those with two underscores. The last four are what Flask-Login asks of any user's class.
const CALLED_METHODS: &str = "_sa_* get_id is_active is_anonymous is_authenticated";
/// How many calls of a chain such as `query(User).join(Post).filter_by(…)` are looked through.
const MAX_CHAIN: usize = 16;

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for class in code.symbols() {
        if !code.symbol(class).bases.is_empty() && code.derives_from(class, MODELS) {
            provisions.add(("mapped class", code.symbol(class).name.as_str()), class);
            provisions.add(("table", table_name(code, class).as_str()), class);
        }
    }
    for call in code.calls().filter(|it| it.name == "relationship") {
        if let Some(name) = backref(code, &call).and_then(|it| code.text(it)) {
            let provided = Provided { expr: Some(call.at), ..code.spot(call.at).from.into() };
            provisions.add(("backref", name.as_str()), provided);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    for table in tables(code) {
        out.model(table);
        out.entry(table);
    }
    for hook in code.annotations().filter(|it| it.call.name == "validates") {
        let Some(class) = code.parent(hook.on) else { continue };
        for name in hook.call.positional() {
            link_names(code, out, name, &Type::instance_of(class), ReferenceKind::Read);
        }
    }
    for call in code.calls() {
        match call.name {
            "relationship" | "Relationship" => _ = link_relationship(code, out, &call),
            "filter_by" | "values" | "update" => _ = link_query(code, out, &call),
            "ForeignKey" => _ = link_foreign_key(code, out, call.nth(0)),
            "Field" => _ = link_foreign_key(code, out, call.keyword("foreign_key")),
            _ => link_constructor(code, out, &call, MAPPED_BASES),
        }
    }
}

/// Alembic runs the files that import its `op`, and calls their steps.
fn link_migration(code: &mut Code, out: &mut Output) {
    let is_step = |&at: &SymbolRef| lists("upgrade* downgrade*", &code.symbol(at).name);
    let mut steps = code.symbols().filter(is_step).peekable();
    if steps.peek().is_some() && code.imports("alembic.op") {
        steps.for_each(|it| out.entry(it));
    }
}

/// This file's classes that have a table.
fn tables(code: &mut Code) -> Vec<SymbolRef> {
    let mut classes =
        Vec::from_iter(code.symbols().filter(|&it| !code.symbol(it).bases.is_empty()));
    classes.retain(|&it| code.derives_from(it, MODELS));
    let exprs = code.facts().exprs.iter().filter(|_| !classes.is_empty());
    // SQLModel maps only a class that says so: `class User(SQLModel, table=True)`.
    let marked = Vec::from_iter(exprs.filter_map(|it| match it {
        Expr::Keyword { name, position, .. } if name == "table" => {
            Some(code.spot_at(code.file(), *position).from)
        }
        _ => None,
    }));
    classes.retain(|&class| {
        let own = Vec::from_iter(code.children(class).into_iter().map(|it| code.symbol(it)));
        let has_columns = own.iter().any(|it| it.kind.is_data() && lists("__table*", &it.name))
            || code.derives_from(class, "@FlaskModel");
        marked.contains(&class) || has_columns && own.iter().all(|it| it.name != "__abstract__")
    });
    classes
}

/// `relationship("Post", back_populates="author")` names a class, and a field of it.
fn link_relationship(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let target = related_class(code, call)?;
    if let Some(name) = call.nth(0).filter(|&it| matches!(code.expr(it), Expr::Text { .. })) {
        out.reference(code.spot(name), target, ReferenceKind::Type);
    }
    let other_side = call.keyword("back_populates")?;
    link_names(code, out, other_side, &Type::instance_of(target), ReferenceKind::Value);
    Some(())
}

/// `ForeignKey("user.id")` names a table and a column of it.
fn link_foreign_key(code: &mut Code, out: &mut Output, given: Option<ExprRef>) -> Option<()> {
    let (text, at) = (code.text(given?)?, code.spot(given?));
    let (table, column) = text.rsplit_once('.')?;
    let candidates = code.provided(("table", table.rsplit('.').next()?));
    let model = meant_by(code, at.from, candidates)?;
    let column = code.member_of(model, column)?;
    out.reference(at.shifted(table.chars().count() + 1), column, ReferenceKind::Value);
    Some(())
}

/// Its own `__tablename__`, or else what SQLModel or Flask-SQLAlchemy makes of the class's name.
fn table_name(code: &mut Code, class: SymbolRef) -> String {
    let own = code.member_of(class, "__tablename__").filter(|&it| code.parent(it) == Some(class));
    let given = own.and_then(|it| code.initialiser(it)).and_then(|it| code.text(it));
    let (name, has_underscores) = (&code.symbol(class).name, !code.derives_from(class, "SQLModel"));
    given.unwrap_or_else(|| {
        name.chars().fold(String::new(), |mut table, it| {
            let starts_word = has_underscores && it.is_uppercase() && !table.is_empty();
            table.extend(starts_word.then_some('_').into_iter().chain(it.to_lowercase()));
            table
        })
    })
}

/// `query.filter_by(name=…)`, `query.update({"name": …})` or `update(User).values(name=…)`.
fn link_query(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    call.nth(0).or(call.keywords().next().map(|it| it.1))?;
    let model = queried(code, call).filter(|it| is_model(code, it, MODELS))?;
    let kind = if call.name == "filter_by" { ReferenceKind::Read } else { ReferenceKind::Write };
    link_keywords(code, out, call, &model, kind);
    link_names(code, out, call.nth(0)?, &model, kind);
    Some(())
}

/// The model whose columns a call's keywords name. For `filter_by`, that is the one joined last.
fn queried(code: &mut Code, call: &Call) -> Option<Type> {
    let mut link = call.receiver;
    for _ in 0..MAX_CHAIN {
        let Some(earlier) = link.map(|it| code.follow(it)).and_then(|it| code.call(it)) else {
            break;
        };
        let is_joined =
            call.name == "filter_by" && lists("join outerjoin select_from", earlier.name);
        if is_joined || lists("update insert delete", earlier.name) {
            let entity = code.type_of(earlier.nth(0)?);
            let joined = entity.alternatives().into_iter().next()?;
            return Some(joined.arguments().pop().unwrap_or(joined))
                .filter(|_| is_joined || entity.is_class());
        }
        link = earlier.receiver;
    }
    let query = code.type_of(call.receiver?).alternatives();
    query.iter().find_map(|it| code.outside_ancestor(it, "Query Select"))?.arguments().pop()
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    match call.name {
        "relationship" => {
            let target = related_class(code, call)?;
            Some(related_value(code, target, call))
        }
        "select" => {
            let entities = Vec::from_iter(call.positional().map(|it| code.type_of(it)));
            let [entity] = &entities[..] else { return None };
            let is_entity = entity.is_class() && is_model(code, entity, MODELS);
            is_entity.then(|| code.outside_type("Select", [entity.instance()]))
        }
        // A session often has no declared type, but then its arguments show what it is.
        "query" | "get" | "exec" | "execute" | "scalars" | "scalar" => {
            let is_whole = call.nth(1).is_some() == (call.name == "get");
            let (first, receiver) = (call.nth(0).filter(|_| is_whole)?, call.receiver?);
            if code.expr(first).literal().is_some() || code.type_of(receiver).is_known() {
                return None;
            }
            let given = code.type_of(first);
            let entity = match lists("query get", call.name) {
                true => Some(given.instance()).filter(|_| given.is_class())?,
                false => code.outside_ancestor(&given, "Select")?.arguments().pop()?,
            };
            is_model(code, &entity, MODELS).then(|| match call.name {
                "get" | "scalar" => entity,
                "query" => code.outside_type("Query", [entity]),
                _ => code.outside_type("Result", [entity]),
            })
        }
        _ => None,
    }
}

/// The member that `relationship("Post", backref="author")` gives to `Post`, or the `query` that
/// `Base.query = session.query_property()` gives to every model.
fn added_member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let class = code.class_of(receiver)?;
    if name == "query" && receiver.is_class() && code.derives_from(class, MAPPED_BASES) {
        return Some(Meaning::value(code.outside_type("Query", [receiver.instance()])));
    }
    code.provided(("backref", name)).iter().find_map(|provided| {
        let call = code.call(provided.expr?)?;
        related_class(code, &call).filter(|it| code.lineage(class).contains(it))?;
        let options = call.keyword("backref").and_then(|it| code.call(it));
        let owner = code.parent(provided.symbol).filter(|&it| code.symbol(it).kind.is_type())?;
        let gives = match options {
            Some(options) => related_value(code, owner, &options),
            None => one_or_many(code, owner),
        };
        Some(Meaning { symbol: Some(provided.symbol), gives: Some(gives) })
    })
}

/// The string of `backref="author"` or of `backref=backref("author")`.
fn backref(code: &Code, relationship: &Call) -> Option<ExprRef> {
    let given = relationship.keyword("backref")?;
    code.call(given).map_or(Some(given), |it| it.nth(0))
}

/// The class that a relationship names, or that its field is declared to hold.
fn related_class(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    let Some(given) = call.argument(0, "argument") else {
        let field = code.spot(call.at).from;
        let declared = Some(field).filter(|&it| code.symbol(it).kind.is_data())?;
        let ty = code.type_of_symbol(declared);
        return code.class_of(&ty.arguments().pop().unwrap_or(ty));
    };
    let Some(path) = code.text(given) else {
        return code.function(given).filter(|&it| code.symbol(it).kind.is_type());
    };
    let candidates = code.provided(("mapped class", path.rsplit('.').next()?));
    meant_by(code, code.spot(call.at).from, candidates)
}

/// Which of several models of one name a field means.
fn meant_by(code: &mut Code, field: SymbolRef, candidates: &[Provided]) -> Option<SymbolRef> {
    let (mut all, from) = (Vec::from_iter(candidates.iter().map(|it| it.symbol)), field.file);
    if all.len() > 1 {
        let own = code.parent(field).and_then(|it| registry(code, it));
        all.retain(|&it| registry(code, it) == own);
    }
    let nearness = |it: &SymbolRef| {
        (it.file == from, shared_folders(code.path_of(it.file), code.path_of(from)))
    };
    let nearest = all.iter().map(nearness).max()?;
    let mut best = all.into_iter().filter(|it| nearness(it) == nearest);
    best.next().filter(|_| best.next().is_none())
}

/// The `Base` of a model. A name means a class with the same one, and not a migration's copy.
fn registry(code: &mut Code, class: SymbolRef) -> Option<SymbolRef> {
    code.lineage(class).into_iter().find_map(|holder| {
        code.symbol(holder).bases.iter().find_map(|base| {
            let (base, is_root) = (In(holder.file, base.ty), |it: Name| it == "DeclarativeBase");
            let ty = code.spelled_type(base);
            code.outside_class_of(&ty)
                .is_some_and(is_root)
                .then(|| code.target(base).unwrap_or(holder))
        })
    })
}

fn related_value(code: &mut Code, class: SymbolRef, options: &Call) -> Type {
    match options.keyword("lazy").and_then(|it| code.text(it)).as_deref() {
        Some("dynamic") => code.outside_type("Query", [Type::instance_of(class)]),
        _ => one_or_many(code, class),
    }
}

/// Only the foreign keys would tell which of the two it is, and each use fits just one.
fn one_or_many(code: &mut Code, class: SymbolRef) -> Type {
    let one = Type::instance_of(class);
    Type::either([one.clone(), code.outside_type("list", [one])])
}
