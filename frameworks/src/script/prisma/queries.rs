//! Calls such as `prisma.user.findMany({ where: { email } })`.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, Type, lists};

use super::schema::{NOTATION, column_of, model_of_delegate, related};
use super::types::row;
use crate::script::columns::Keys;

/// What a client is usually called where its type is not known, as in `$transaction(async tx => …)`.
const CLIENT_NAMES: &str = "prisma* *Prisma $prisma tx trx txn transaction";
/// How many relations one chain of calls may follow.
const MAX_RELATIONS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Gives {
    Row,
    Rows,
    Other,
}

struct Query {
    model: SymbolRef,
    /// The `prisma.user` before the method, or the call of a relation.
    delegate: ExprRef,
    /// What `delegate` names: the model, or the relation's column.
    named: SymbolRef,
    kind: ReferenceKind,
    gives: Gives,
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let Some(query) = Query::of(code, &call) else { continue };
        out.reference(code.spot(query.delegate), query.named, query.kind);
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
            _ => return Self::of_relation(code, call),
        };
        let delegate = call.receiver?;
        let written = match code.expr(delegate) {
            Expr::Name { .. } => code.follow(delegate),
            _ => delegate,
        };
        let Expr::Member { object, name, .. } = code.expr(written) else { return None };
        let model = model_of_delegate(code, written.0, name)?;
        let query = Self { model, delegate, named: model, kind, gives };
        is_client(code, In(written.0, *object)).then_some(query)
    }

    /// The last call of `prisma.user.findUnique(…).posts({ where })`.
    fn of_relation(code: &mut Code, call: &Call) -> Option<Self> {
        let mut chain = std::iter::successors(Some(*call), |it| code.call(it.receiver?));
        let (before, is_short) = (chain.nth(1)?, chain.nth(MAX_RELATIONS).is_none());
        if !is_short || code.provided(("prisma column", call.name)).is_empty() {
            return None;
        }
        let owner = Self::of(code, &before).filter(|it| it.gives == Gives::Row)?;
        let named = column_of(code, owner.model, call.name)?;
        let (model, is_list) = related(code, named)?;
        let gives = if is_list { Gives::Rows } else { Gives::Row };
        Some(Self { model, delegate: call.at, named, kind: ReferenceKind::Read, gives })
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
