//! TypeORM: the types that repositories, managers and query builders give, and the columns that queries name.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, Output, OutsideBase, Type, lists};

use super::arrays::elements;
use super::columns::{Column, Keys, QueryNotation};
use super::handlers::is_from;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "typeorm",
    families: &["typescript"],
    packages: &["typeorm"],
    types: "type @repository @builder<Entity>",
    bases: &[
        OutsideBase { names: "MigrationInterface", calls: "up down", finds_subclasses: true },
        OutsideBase {
            names: "EntitySubscriberInterface",
            calls: "listenTo before* after*",
            finds_subclasses: false,
        },
    ],
    link,
    result: Some(result),
    ..Framework::BLANK
};

const NOTATION: QueryNotation = QueryNotation {
    operators: "where select relations order",
    writers: "",
    name_lists: "select relations",
    column,
};

const REPOSITORIES: &str = "@repository Repository TreeRepository MongoRepository";
const BUILDERS: &str = "@builder SelectQueryBuilder";

/// What an argument of a method holds.
#[derive(Clone, Copy)]
enum Argument {
    Options,
    Criteria,
    Values,
    Other,
}

#[derive(Clone, Copy)]
enum Gives {
    Entity,
    Entities,
    EntitiesAndCount,
    /// As many entities as it is given, as `save` does.
    Saved,
    Created,
    Builder,
    Other,
}

/// The entity that a call is about, and its arguments after the one that names the entity.
struct Subject {
    entity: SymbolRef,
    arguments: Vec<ExprRef>,
}

fn signature(method: &str) -> Option<(&'static [Argument], Gives)> {
    use Argument::{Criteria, Options, Other, Values};
    Some(match method {
        "findOne" | "findOneOrFail" => (&[Options, Options], Gives::Entity),
        "findOneBy" | "findOneByOrFail" => (&[Criteria], Gives::Entity),
        "find" => (&[Options], Gives::Entities),
        "findBy" => (&[Criteria], Gives::Entities),
        "findAndCount" => (&[Options], Gives::EntitiesAndCount),
        "findAndCountBy" => (&[Criteria], Gives::EntitiesAndCount),
        "count" | "exists" | "exist" => (&[Options], Gives::Other),
        "countBy" | "existsBy" | "delete" | "softDelete" | "restore" => (&[Criteria], Gives::Other),
        "increment" | "decrement" => (&[Criteria], Gives::Other),
        "update" => (&[Criteria, Values], Gives::Other),
        "insert" | "upsert" => (&[Values], Gives::Other),
        "save" | "preload" => (&[Values], Gives::Saved),
        "create" => (&[Values], Gives::Created),
        "merge" => (&[Other, Values], Gives::Created),
        "createQueryBuilder" => (&[], Gives::Builder),
        _ => return None,
    })
}

/// Whether a query builder's method of this name returns the builder.
#[rustfmt::skip]
fn is_builder_step(method: &str) -> bool {
    method.starts_with("leftJoin") || method.starts_with("innerJoin") || matches!(method,
        "where" | "andWhere" | "orWhere" | "whereInIds" | "select" | "addSelect" | "orderBy" | "addOrderBy"
        | "groupBy" | "addGroupBy" | "having" | "andHaving" | "orHaving" | "skip" | "take" | "limit" | "offset"
        | "distinct" | "distinctOn" | "setParameter" | "setParameters" | "setLock" | "cache" | "withDeleted" | "clone")
}

fn link(code: &mut Code, out: &mut Output) {
    for annotation in
        code.annotations().filter(|it| lists("Entity ViewEntity ChildEntity", it.call.name))
    {
        if is_from(code, annotation.call.callee, "typeorm") {
            out.model(annotation.on);
        }
    }
    for call in code.calls() {
        if is_builder_step(call.name) {
            link_clause(code, out, &call);
        }
        let Some((roles, _)) = signature(call.name) else { continue };
        let Some(Subject { entity, arguments }) = subject(code, &call) else { continue };
        for (role, given) in roles.iter().zip(arguments) {
            let keys = match role {
                Argument::Options => Keys::of_options(given, entity),
                Argument::Criteria => Keys::of_columns(given, entity, ReferenceKind::Read),
                Argument::Values => Keys::of_columns(given, entity, ReferenceKind::Write),
                Argument::Other => continue,
            };
            NOTATION.link(code, out, keys);
        }
    }
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let promise = |code: &mut Code, value| code.outside_type("Promise", [value]);
    let list = |code: &mut Code, entity| code.outside_type("Array", [Type::instance_of(entity)]);
    if matches!(call.name, "getRepository" | "getTreeRepository") {
        let entity = class_named(code, call.nth(0)?)?;
        // The project's own `getRepository` counts if it is declared to return one of TypeORM's.
        if let Some(own) = code.target(call.callee) {
            let function = code.type_of_symbol(own);
            let declared = code.result_of(&function);
            code.outside_class_of(&declared).filter(|it| lists(REPOSITORIES, it))?;
        }
        return Some(code.outside_type("@repository", [Type::instance_of(entity)]));
    }
    let (entity, gives, given) = match call.name {
        "getOne" | "getOneOrFail" => {
            (entity_of(code, call.receiver?, BUILDERS)?, Gives::Entity, None)
        }
        "getMany" => (entity_of(code, call.receiver?, BUILDERS)?, Gives::Entities, None),
        "getManyAndCount" => {
            (entity_of(code, call.receiver?, BUILDERS)?, Gives::EntitiesAndCount, None)
        }
        name if let Some((_, gives)) = signature(name) => {
            let subject = subject(code, call)?;
            (subject.entity, gives, subject.arguments.first().copied())
        }
        name if is_builder_step(name) => {
            (entity_of(code, call.receiver?, BUILDERS)?, Gives::Builder, None)
        }
        _ => return None,
    };
    let as_given = |code: &mut Code| {
        let ty = given.map_or(Type::UNKNOWN, |it| code.type_of(it));
        match code.outside_class_of(&ty).is_some_and(|it| it == "Array") {
            true => list(code, entity),
            false => Type::instance_of(entity),
        }
    };
    let value = match gives {
        Gives::Entity => Type::instance_of(entity),
        Gives::Entities => list(code, entity),
        Gives::EntitiesAndCount => {
            let entities = list(code, entity);
            code.outside_type("Array", [entities])
        }
        Gives::Saved => as_given(code),
        Gives::Created => return Some(as_given(code)),
        Gives::Builder => return Some(code.outside_type("@builder", [Type::instance_of(entity)])),
        Gives::Other => return None,
    };
    Some(promise(code, value))
}

/// For `users.find(…)`, `manager.find(User, …)` and `User.find(…)`.
fn subject(code: &mut Code, call: &Call) -> Option<Subject> {
    let receiver = call.receiver.filter(|_| code.target(call.callee).is_none())?;
    let mut arguments = Vec::from_iter(call.positional());
    let active_record = |code: &mut Code| {
        class_named(code, receiver).filter(|&it| code.derives_from(it, "BaseEntity"))
    };
    let entity =
        entity_of(code, receiver, REPOSITORIES).or_else(|| active_record(code)).or_else(|| {
            let first = class_named(code, *arguments.first()?).filter(|&it| is_entity(code, it))?;
            // The manager of a transaction has no known type, so the entity's class alone shows it.
            arguments.remove(0);
            Some(first)
        })?;
    Some(Subject { entity, arguments })
}

/// Links the `email` of `.where("user.email = :email")`, where `user` is the alias that the chain starts with.
fn link_clause(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    const MAX_STEPS: usize = 64;
    let entity = entity_of(code, call.receiver?, BUILDERS)?;
    let given = call.nth(0)?;
    NOTATION.link(code, out, Keys::of_columns(given, entity, ReferenceKind::Read));
    let mut start = *call;
    for _ in 0..MAX_STEPS {
        if start.name == "createQueryBuilder" {
            break;
        }
        let before = code.follow(start.receiver?);
        start = code.call(before)?;
    }
    let alias = start.positional().find_map(|it| code.text(it))? + ".";
    for clause in elements(code, given) {
        let Expr::Text { text, .. } = code.expr(clause) else { continue };
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        for (at, _) in text
            .match_indices(&alias)
            .filter(|it| !text[..it.0].ends_with(is_word) && !text.contains('\n'))
        {
            let (before, rest) = text.split_at(at + alias.len());
            if let Some((found, _)) = column(code, entity, rest.split(|it| !is_word(it)).next()?) {
                out.reference(
                    code.spot(clause).shifted(before.chars().count()),
                    found,
                    ReferenceKind::Read,
                );
            }
        }
    }
    Some(())
}

/// The `User` of a value that is a `Repository<User>`, or another of `holders`.
fn entity_of(code: &mut Code, at: ExprRef, holders: &str) -> Option<SymbolRef> {
    let ty = code.type_of(at);
    let holder = code.outside_ancestor(&ty, holders)?;
    code.class_of(holder.arguments().first()?)
}

fn class_named(code: &mut Code, at: ExprRef) -> Option<SymbolRef> {
    code.target(at).filter(|&it| code.symbol(it).kind == SymbolKind::Class)
}

fn is_entity(code: &Code, class: SymbolRef) -> bool {
    code.annotation(class, "Entity ViewEntity ChildEntity").is_some()
}

fn column(code: &mut Code, entity: SymbolRef, name: &str) -> Option<Column> {
    let field =
        code.member_of(entity, name).filter(|&it| code.symbol(it).kind == SymbolKind::Field)?;
    let ty = code.type_of_symbol(field);
    let related = code.class_of(&ty).or_else(|| code.class_of(ty.arguments().first()?));
    Some((field, related.filter(|&it| code.symbol(it).kind == SymbolKind::Class)))
}
