//! GORM: its models, the columns that queries name in strings, and the hooks that they run.

mod columns;
mod models;

use kg_model::facts::Expr;
use kg_model::{EdgeKind, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, In, Output, lists};
use rustc_hash::FxHashSet;

use super::packages::qualified;
use crate::locals::{self, MAX_STEPS};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "gorm",
    families: &["go"],
    packages: PACKAGES,
    provide: models::provide,
    link,
    ..Framework::BLANK
};

const PACKAGES: &[&str] = &["gorm.io/gorm", "github.com/jinzhu/gorm"];
/// The methods whose first argument is a record, or a list of them.
const TAKING_RECORDS: &str = "Find First Last Take FirstOrCreate FirstOrInit FindInBatches Create \
    CreateInBatches Save Delete Updates UpdateColumns";
const READING: &str = "Where Or Not Order Group Having Joins InnerJoins Select Omit Distinct Pluck Preload Association";
const WRITING: &str = "Update UpdateColumn Updates UpdateColumns";

fn link(code: &mut Code, out: &mut Output) {
    models::link(code, out);
    let is_query =
        |it: &Call| [TAKING_RECORDS, READING, WRITING].iter().any(|all| lists(all, it.name));
    let mut queries = Vec::new();
    for call in code.calls().filter(|it| it.nth(0).is_some() && is_query(it)) {
        if let Some(chain) = chain(code, call) {
            queries.push((model_of(code, &chain), chain));
        }
    }
    // A clause gets its model from the call that ends the chain, which may be statements later.
    queries.sort_by_key(|it| it.0.is_none());
    let mut done = FxHashSet::default();
    for (model, chain) in queries {
        if let Some(model) = model {
            run_hooks(code, &chain[0], model, out);
        }
        for call in chain
            .iter()
            .filter(|it| it.at.0 == code.file() && done.insert(it.at))
            .collect::<Vec<_>>()
        {
            link_columns(code, call, model, out);
        }
    }
}

/// The call and those before it, back to a `gorm.DB`. `None` if it starts at something else.
fn chain<'w>(code: &mut Code<'_, 'w>, last: Call<'w>) -> Option<Vec<Call<'w>>> {
    code.target(last.callee).is_none().then_some(())?;
    let (mut chain, mut at) = (vec![last], last.receiver?);
    for _ in 0..MAX_STEPS {
        let trail = locals::trail(code, at);
        let before = trail.last().and_then(|&it| code.call(it));
        match before.filter(|it| code.target(it.callee).is_none()) {
            Some(call) if is_gorms(code, call.callee) => {
                chain.push(call);
                return Some(chain);
            }
            Some(call) => {
                at = call.receiver?;
                chain.push(call);
            }
            None => return trail.into_iter().any(|it| is_database(code, it)).then_some(chain),
        }
    }
    None
}

fn is_gorms(code: &Code, at: ExprRef) -> bool {
    qualified(code, at).is_some_and(|it| PACKAGES.contains(&it.0))
}

fn is_database(code: &mut Code, at: ExprRef) -> bool {
    let opened = match *code.expr(at) {
        Expr::Project { of, .. } => code.call(In(at.0, of)),
        _ => None,
    };
    let ty = code.type_of(at);
    opened.is_some_and(|it| is_gorms(code, it.callee)) || code.outside_ancestor(&ty, "DB").is_some()
}

fn model_of(code: &mut Code, chain: &[Call]) -> Option<SymbolRef> {
    let argument = |names| chain.iter().find(|it| lists(names, it.name)).and_then(|it| it.nth(0));
    if let Some(table) = argument("Table") {
        let name = code.text(table)?;
        return models::of_table(code, &name);
    }
    let generic = chain.iter().find(|it| it.name == "G").and_then(|it| it.type_arguments().next());
    models::of_value(
        code,
        generic.or_else(|| argument("Model")).or_else(|| argument(TAKING_RECORDS))?,
    )
}

fn link_columns(code: &mut Code, call: &Call, model: Option<SymbolRef>, out: &mut Output) {
    let (kind, given) = match call.name {
        "Select" | "Omit" | "Distinct" => (ReferenceKind::Read, call.positional().collect()),
        name if lists(WRITING, name) => (ReferenceKind::Write, Vec::from_iter(call.nth(0))),
        name if lists(READING, name) => (ReferenceKind::Read, Vec::from_iter(call.nth(0))),
        // `First(&cart, "owner = ?", id)` has a condition after the record.
        "Find" | "First" | "Last" | "Take" | "Delete" => {
            (ReferenceKind::Read, Vec::from_iter(call.nth(1)))
        }
        _ => return,
    };
    for item in Vec::from_iter(given.into_iter().flat_map(|it| code.items(it))) {
        let string = match code.expr(item) {
            Expr::Tuple(pair) if let [key, _] = pair[..] => In(item.0, key),
            Expr::Keyword { .. } => continue,
            _ => item,
        };
        columns::link(code, string, model, kind, out);
    }
}

fn run_hooks(code: &mut Code, call: &Call, model: SymbolRef, out: &mut Output) {
    const CREATING: &str = "BeforeSave BeforeCreate AfterCreate AfterSave";
    let (sure, possible) = match call.name {
        "Create" | "CreateInBatches" => (CREATING, ""),
        "Save" => ("BeforeSave AfterSave", "BeforeCreate AfterCreate BeforeUpdate AfterUpdate"),
        "Update" | "Updates" => ("BeforeSave BeforeUpdate AfterUpdate AfterSave", ""),
        "Delete" => ("BeforeDelete AfterDelete", ""),
        "FirstOrCreate" => ("AfterFind", CREATING),
        "Find" | "First" | "Last" | "Take" | "FirstOrInit" | "FindInBatches" => ("AfterFind", ""),
        _ => return,
    };
    for (names, is_sure) in [(sure, true), (possible, false)] {
        for hook in
            Vec::from_iter(names.split_whitespace().filter_map(|it| code.member_of(model, it)))
        {
            out.edge(code.spot(call.at), hook, EdgeKind::Calls, is_sure);
        }
    }
}
