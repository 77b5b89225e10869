//! The types that Prisma generates, such as `User` and `Prisma.UserWhereInput`.

use kg_model::facts::Meaning::Alias;
use kg_model::facts::{Expr, ExprIx, Import, Projection, Usage};
use kg_model::{FileIx, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, In, Meaning, Output, Type, lists};

use super::schema::{NOTATION, column_of, is_model, related, type_named};
use crate::script::columns::Keys;

/// No code can spell this name. Its argument is the model, or the enum.
pub(super) const TYPES: &str = "type @row<Model>";
const ROW: &str = "@row";

/// What follows a model's name in the name of a type whose keys are its columns.
const COLUMN_TYPES: &str = "Where*Input Create*Input Update*Input Unchecked*Input OrderBy*Input \
    Scalar*Input Select Include GetPayload ScalarFieldEnum *CompoundUniqueInput";
/// The same, for a type whose keys are `where`, `select` and the like.
const OPTION_TYPES: &str = "Find*Args Create*Args Update*Args Upsert*Args Delete*Args CountArgs \
    DefaultArgs";
/// How many objects deep a typed literal may hold one of Prisma's, as in `{ params: { where: … } }`.
const MAX_NESTING: usize = 2;

/// A type whose keys belong to a model.
struct Shape {
    model: SymbolRef,
    has_options: bool,
}

pub(super) fn row(code: &mut Code, model: SymbolRef) -> Type {
    code.outside_type(ROW, [Type::instance_of(model)])
}

pub(super) fn bare_name(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    let declared = name.starts_with(char::is_uppercase).then(|| imported(code, at))??;
    Some(Meaning::value(row(code, declared).class()))
}

pub(super) fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    // This is asked for every member that the project does not declare, so the cheap test comes first.
    if code.provided(("prisma column", name)).is_empty() {
        return None;
    }
    let shape = shape_of(code, receiver).filter(|it| !it.has_options)?;
    let column = column_of(code, shape.model, name)?;
    let gives = match related(code, column) {
        Some((model, false)) => row(code, model),
        Some((model, true)) => {
            let row = row(code, model);
            code.outside_type("Array", [row])
        }
        None => scalar(code, column),
    };
    Some(Meaning { symbol: Some(column), gives: Some(gives) })
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    let (facts, file) = (code.facts(), code.file());
    let names_prisma =
        |it: &Import| matches!(&facts[it.source], Expr::Module(path) if path.contains("prisma"));
    let references =
        if facts.imports.iter().any(names_prisma) { &facts.references[..] } else { &[] };
    for reference in references {
        let (at, Usage::Other(kind)) = (In(file, reference.expr), reference.usage) else {
            continue;
        };
        let declared = match &facts[reference.expr] {
            Expr::Name { name, .. } if name.starts_with(char::is_uppercase) => imported(code, at),
            Expr::Member { object, name, .. } if facts.spelled_name(*object) == Some("Prisma") => {
                generated(code, file, name).map(|it| it.model)
            }
            Expr::Member { object, name, .. } if let Expr::Module(module) = &facts[*object] => {
                exported_by(code, file, module, name)
            }
            _ => None,
        };
        // `import { User } from "./prisma-helpers"` may mean the project's own `User`.
        if let Some(declared) = declared.filter(|_| code.target(at).is_none()) {
            out.reference(code.spot(at), declared, kind);
        }
    }
    // A literal has a type where it is declared with one, returned as one, or given as an argument.
    let is_literal = |it: ExprIx| matches!(facts[it], Expr::Object(_) | Expr::Collection { .. });
    for &(declared, value) in facts.initialisers.iter().filter(|it| is_literal(it.1)) {
        if matches!(facts[declared], Expr::Instance(_)) {
            let ty = code.type_of(In(file, declared));
            link_literal(code, out, In(file, value), &ty, MAX_NESTING);
        }
    }
    for (at, expr) in facts.exprs.iter().enumerate() {
        if let &Expr::Expected { call, argument } = expr
            && let Some(call) = code.call(In(file, call))
            && let Some(value) = call.nth(argument as usize).filter(|it| is_literal(it.1))
            && code.target(call.callee).is_some()
        {
            let ty = code.type_of(In(file, ExprIx::new(at)));
            link_literal(code, out, value, &ty, MAX_NESTING);
        }
    }
}

fn link_literal(code: &mut Code, out: &mut Output, value: ExprRef, ty: &Type, nesting: usize) {
    // `Prisma.Enumerable<T>` is one `T`, or an array of them.
    let item = ty
        .arguments()
        .pop()
        .filter(|_| code.outside_class_of(ty).is_some_and(|it| it == "Enumerable"));
    let ty = match code.expr(value) {
        _ if let Some(item) = &item => item,
        Expr::Collection { .. } => &code.project(ty, Projection::Element),
        Expr::Object(_) => ty,
        _ => return,
    };
    match ty.alternatives().iter().find_map(|it| shape_of(code, it)) {
        Some(Shape { model, has_options: true }) => {
            NOTATION.link(code, out, Keys::of_options(value, model));
        }
        Some(Shape { model, .. }) => {
            NOTATION.link(code, out, Keys::of_columns(value, model, ReferenceKind::Value));
        }
        None if nesting > 0 && ty.is_known() => {
            for property in code.properties(value) {
                let Some(inner) = property.value.map(|it| code.follow(it)) else { continue };
                if matches!(code.expr(inner), Expr::Object(_) | Expr::Collection { .. }) {
                    let ty = code.member(ty, property.name).1;
                    link_literal(code, out, inner, &ty, nesting - 1);
                }
            }
        }
        None => {}
    }
}

/// The model or the enum that a name is imported as.
fn imported(code: &Code, at: ExprRef) -> Option<SymbolRef> {
    let facts = code.facts_of(at.0);
    let Alias { target, .. } = facts[code.binding(at)?.1].meaning else { return None };
    let Expr::Member { object, name, .. } = &facts[target] else { return None };
    let Expr::Module(module) = &facts[*object] else { return None };
    exported_by(code, at.0, module, name)
}

/// The client may be generated into any folder, or be passed on by a package of the workspace, so a path
/// that mentions Prisma is enough.
fn exported_by(code: &Code, file: FileIx, module: &str, name: &str) -> Option<SymbolRef> {
    module.contains("prisma").then(|| type_named(code, file, name))?
}

/// Also finds the model of `User & { age: number }`, and of an interface that extends `User`.
fn shape_of(code: &mut Code, ty: &Type) -> Option<Shape> {
    code.ancestry(ty).iter().find_map(|it| match code.outside_class_of(it)?.as_str() {
        ROW => Some(Shape { model: code.class_of(it.arguments().first()?)?, has_options: false }),
        name => generated(code, code.file(), name),
    })
}

/// What a name such as `UserWhereInput` stands for. The longest name of a model counts.
fn generated(code: &Code, file: FileIx, name: &str) -> Option<Shape> {
    if !lists("*Input *Select *Include *GetPayload *FieldEnum *Args", name) {
        return None;
    }
    name.rmatch_indices(char::is_uppercase).find_map(|(at, _)| {
        let (model, rest) = name.split_at(at);
        let has_options = lists(OPTION_TYPES, rest);
        let model =
            (has_options || lists(COLUMN_TYPES, rest)).then(|| type_named(code, file, model))??;
        is_model(code, model).then_some(Shape { model, has_options })
    })
}

fn scalar(code: &mut Code, column: SymbolRef) -> Type {
    let written = code.signature(column).split_whitespace().nth(1).unwrap_or_default();
    let name = match written.trim_end_matches('?') {
        "String" => "string",
        "Int" | "Float" => "number",
        "Boolean" => "boolean",
        "DateTime" => "Date",
        list if list.ends_with(']') => "Array",
        _ => return Type::UNKNOWN,
    };
    code.outside_type(name, [])
}
