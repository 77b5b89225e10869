//! Celery and huey: from the code that queues a task to the task.

use kg_model::SymbolRef;
use kg_model::facts::{Expr, ExprIx};
use kg_resolvers::framework::{Code, Framework, In, Output, Provisions, lists};

pub(crate) static CELERY: Framework = Framework {
    name: "celery",
    families: &["python"],
    packages: &["celery"],
    entry_decorators: "shared_task periodic_task",
    provide: provide_names,
    link: |code, out| {
        link_queued(code, out, CELERY_METHODS);
        link_named(code, out);
    },
    ..Framework::BLANK
};

/// A plain call queues a huey task, and needs no rule.
pub(crate) static HUEY: Framework = Framework {
    name: "huey",
    families: &["python"],
    packages: &["huey"],
    entry_decorators: "db_task periodic_task db_periodic_task",
    link: |code, out| link_queued(code, out, "schedule call_local s map"),
    ..Framework::BLANK
};

const CELERY_METHODS: &str = "delay apply_async apply delay_on_commit apply_async_on_commit s si \
    signature map starmap chunks";

/// `send_receipt.delay(order)` runs `send_receipt`. The decorator may be the project's own wrapper.
fn link_queued(code: &mut Code, out: &mut Output, methods: &str) {
    let methods = Vec::from_iter(methods.split(' '));
    for call in code.calls().filter(|it| methods.contains(&it.name)) {
        if let Some(receiver) = call.receiver
            && let Some(task) = code.target(receiver).filter(|&it| is_decorated(code, it))
            && code.target(call.callee).is_none()
        {
            out.call(code.spot(receiver), task);
        }
    }
}

fn is_decorated(code: &Code, function: SymbolRef) -> bool {
    let symbol = code.symbol(function);
    symbol.kind.is_function() && !symbol.is_property && !symbol.decorators.is_empty()
}

fn provide_names(code: &mut Code, provisions: &mut Provisions) {
    for task in code.annotations().filter(|it| lists("task shared_task", it.call.name)) {
        if let Some(name) = task.call.keyword("name").and_then(|it| code.text(it)) {
            provisions.add(("celery task", name.as_str()), task.on);
        }
    }
}

/// For `app.send_task("shop.tasks.restock")`, and the `"task"` of each entry of a schedule.
fn link_named(code: &mut Code, out: &mut Output) {
    let sent = code.calls().filter(|it| matches!(it.name, "send_task" | "signature"));
    let mut names = Vec::from_iter(sent.filter_map(|it| it.argument(0, "name")));
    let facts = code.facts();
    let is_task_key =
        |key: ExprIx| matches!(&facts[key], Expr::Text { text, .. } if text == "task");
    names.extend(facts.exprs.iter().filter_map(|expr| match expr {
        Expr::Tuple(pair) if pair.len() == 2 && is_task_key(pair[0]) => {
            Some(In(code.file(), pair[1]))
        }
        _ => None,
    }));
    for at in names {
        let Some(name) = code.text(at) else { continue };
        let named = code.provided(("celery task", name.as_str())).first().map(|it| it.symbol);
        let task = named.or_else(|| code.symbol_named(&name));
        if let Some(task) = task.filter(|&it| is_decorated(code, it)) {
            out.call(code.spot(at).shifted(name.rfind('.').map_or(0, |dot| dot + 1)), task);
        }
    }
}
