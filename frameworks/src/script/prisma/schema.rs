//! The models and enums of the schemas, by name.

use kg_model::{FileIx, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Provisions};

use crate::script::columns::QueryNotation;
use crate::script::handlers::nearest;

pub(super) const NOTATION: QueryNotation = QueryNotation {
    operators: "where select include omit data orderBy cursor distinct by having create update \
        upsert createMany updateMany delete deleteMany connect connectOrCreate disconnect set AND OR \
        NOT some every none is isNot _count _sum _avg _min _max",
    writers: "data create update",
    name_lists: "distinct by",
    column: |code, model, name| {
        let column = column_of(code, model, name)?;
        Some((column, related(code, column).map(|it| it.0)))
    },
};

pub(super) fn is_schema(code: &Code) -> bool {
    code.path().extension() == Some("prisma")
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    if !is_schema(code) {
        return;
    }
    for declared in code.children(code.module()) {
        let name = code.symbol(declared).name.as_str();
        provisions.add(("prisma type", name), declared);
        for member in code.children(declared) {
            provisions.add(("prisma column", code.symbol(member).name.as_str()), member);
        }
        // The client calls the model `AccountBalance` `accountBalance`.
        if let Some((first, rest)) = name.split_at_checked(1).filter(|_| is_model(code, declared)) {
            provisions.add(("prisma delegate", first.to_lowercase() + rest), declared);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    code.symbols().filter(|&it| is_model(code, it)).for_each(|it| out.model(it));
}

/// The model or the enum of this name, in the schema nearest to `file`.
pub(super) fn type_named(code: &Code, file: FileIx, name: &str) -> Option<SymbolRef> {
    nearest_of(code, file, ("prisma type", name))
}

/// The model that `prisma.NAME` stands for.
pub(super) fn model_of_delegate(code: &Code, file: FileIx, name: &str) -> Option<SymbolRef> {
    nearest_of(code, file, ("prisma delegate", name))
}

/// A column of a model, or a value of an enum.
pub(super) fn column_of(code: &Code, holder: SymbolRef, name: &str) -> Option<SymbolRef> {
    let mut all = code.provided(("prisma column", name)).iter().map(|it| it.symbol);
    all.find(|it| it.file == holder.file && code.parent(*it) == Some(holder))
}

/// The model that a column such as `posts Post[]` leads to, and whether it is a list.
pub(super) fn related(code: &Code, column: SymbolRef) -> Option<(SymbolRef, bool)> {
    let written = code.signature(column).split_whitespace().nth(1)?;
    let model = type_named(code, column.file, written.trim_end_matches(['[', ']', '?']))?;
    is_model(code, model).then(|| (model, written.ends_with(']')))
}

pub(super) fn is_model(code: &Code, symbol: SymbolRef) -> bool {
    code.symbol(symbol).kind == SymbolKind::Table
}

fn nearest_of(code: &Code, file: FileIx, key: (&str, &str)) -> Option<SymbolRef> {
    let all = code.provided(key).iter().map(|it| it.symbol);
    nearest(code, file, all, |it| it.file).first().copied()
}
