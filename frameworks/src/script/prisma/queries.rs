//! Calls such as `prisma.user.findMany({ where: { email } })`.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, Type, lists};

use super::schema::{NOTATION, model_of_delegate};
use super::types::row;
use crate::script::columns::Keys;

/// What a client is usually called where its type is not known, as in `$transaction(async tx => …)`.
const CLIENT_NAMES: &str = "prisma* *Prisma $prisma tx trx txn transaction";

#[derive(Clone, Copy, PartialEq)]
enum Gives {
    Row,
    Rows,
    Other,
}

struct Query {
    model: SymbolRef,
    /// The `prisma.user` before the method.
    delegate: ExprRef,
    kind: ReferenceKind,
    gives: Gives,
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let Some(query) = Query::of(code, &call) else { continue };
        out.reference(code.spot(query.delegate), query.model, query.kind);
        if let Some(options) = call.nth(0) {
            NOTATION.link(code, out, Keys::of_options(options, query.model));
        }
    }
}

pub(super) fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let query = Query::of(code, call).filter(|it| it.gives != Gives::Other)?;
    let mut value = row(code, query.model);
    if query.gives == Gives::Rows {
        value = code.outside_type("Array", [value]);
    }
    Some(code.outside_type("Promise", [value]))
}

impl Query {
    fn of(code: &mut Code, call: &Call) -> Option<Self> {
        use ReferenceKind::{Read, Write};
        let (kind, gives) = match call.name {
            "findUnique" | "findUniqueOrThrow" | "findFirst" | "findFirstOrThrow" => {
                (Read, Gives::Row)
            }
            "findMany" | "groupBy" => (Read, Gives::Rows),
            "count" | "aggregate" => (Read, Gives::Other),
            "create" | "update" | "upsert" | "delete" => (Write, Gives::Row),
            "createManyAndReturn" | "updateManyAndReturn" => (Write, Gives::Rows),
            "createMany" | "updateMany" | "deleteMany" => (Write, Gives::Other),
            _ => return None,
        };
        let delegate = call.receiver?;
        let written = match code.expr(delegate) {
            Expr::Name { .. } => code.follow(delegate),
            _ => delegate,
        };
        let Expr::Member { object, name, .. } = code.expr(written) else { return None };
        let model = model_of_delegate(code, written.0, name)?;
        is_client(code, In(written.0, *object)).then_some(Self { model, delegate, kind, gives })
    }
}

fn is_client(code: &mut Code, at: ExprRef) -> bool {
    let ty = code.type_of(at);
    let parts = ty.alternatives();
    if parts.iter().any(|it| code.outside_ancestor(it, "PrismaClient TransactionClient").is_some())
    {
        return true;
    }
    let origin = code.follow(at);
    let is_made =
        code.call(origin).is_some_and(|it| matches!(it.name, "PrismaClient" | "$extends"));
    let name = code.facts_of(at.0).spelled_name(at.1).unwrap_or_default();
    is_made || lists(CLIENT_NAMES, name)
}
