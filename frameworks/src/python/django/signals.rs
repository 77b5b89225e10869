//! Signals, from the code that sends one, or saves a model, to the receivers.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Provided, Provisions, Spot, Type};

use super::classes::{Kind, class_around, kind_of};
use super::data::{flow, models};
use super::values::{items, spelled};

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let decorators = code.annotations().filter(|it| it.call.name == "receiver");
    let mut connections =
        Vec::from_iter(decorators.filter_map(|it| {
            Some((it.call.argument(0, "signal")?, it.on, it.call.keyword("sender")))
        }));
    for call in code.calls().filter(|it| it.name == "connect") {
        if let (Some(signal), Some(receiver)) = (call.receiver, call.argument(0, "receiver"))
            && let Some(receiver) = code.function(receiver)
        {
            connections.push((signal, receiver, call.argument(1, "sender")));
        }
    }
    for (signals, symbol, sender) in connections {
        let provided = Provided { expr: sender, ..symbol.into() };
        // `items` would go on to the call that made a signal, and lose its name.
        let is_list = matches!(code.expr(signals), Expr::Collection { .. } | Expr::Tuple(_));
        for signal in if is_list { items(code, signals) } else { vec![signals] } {
            match code.target(signal) {
                Some(own) => provisions.add(("django signal", own), provided.clone()),
                None => provisions.add(("django signal", spelled(code, signal)), provided.clone()),
            }
        }
    }
}

pub(super) fn link_call(code: &mut Code, call: &Call, out: &mut Output) {
    let Some(receiver) = call.receiver else { return };
    match call.name {
        "send" | "send_robust" | "asend" | "asend_robust" => link_send(code, call, receiver, out),
        "save" | "asave" => link_change(code, call, receiver, ["pre_save", "post_save"], out),
        "delete" | "adelete" => {
            link_change(code, call, receiver, ["pre_delete", "post_delete"], out)
        }
        "create" | "acreate" | "get_or_create" | "update_or_create" | "create_user"
        | "create_superuser" => {
            let Some(rows) = flow::rows_at(code, receiver) else { return };
            let at = code.spot(call.at);
            if let Some(save) = code.class_of(&rows.model).and_then(|it| code.member_of(it, "save"))
            {
                out.call(at, save);
            }
            notify(code, at, &rows.model, ["pre_save", "post_save"], out);
        }
        _ => {}
    }
}

fn link_send(code: &mut Code, call: &Call, signal: ExprRef, out: &mut Output) {
    let receivers = match code.target(signal) {
        Some(own) => code.provided(("django signal", own)),
        None if code.import_path(signal).is_some() => {
            code.provided(("django signal", spelled(code, signal)))
        }
        None => return,
    };
    for receiver in receivers {
        let sent = call.argument(0, "sender").and_then(|it| class_given(code, it));
        let is_sure = match receiver.expr.map(|it| class_given(code, it)) {
            None => true,
            Some(Some(wanted)) if sent == Some(wanted) => true,
            Some(Some(wanted)) if sent.is_some_and(|it| !code.lineage(wanted).contains(&it)) => {
                continue;
            }
            Some(_) => false,
        };
        out.edge(code.spot(call.at), receiver.symbol, EdgeKind::Calls, is_sure);
    }
}

fn class_given(code: &mut Code, sender: ExprRef) -> Option<SymbolRef> {
    let ty = code.type_of(sender);
    code.class_of(&ty)
}

fn link_change(
    code: &mut Code,
    call: &Call,
    changed: ExprRef,
    signals: [&str; 2],
    out: &mut Output,
) {
    if signals.iter().all(|&it| code.provided(("django signal", it)).is_empty()) {
        return;
    }
    let model = match code.expr(changed) {
        Expr::Super(_) => class_around(code, call.at).map_or(Type::UNKNOWN, Type::instance_of),
        _ => flow::rows_at(code, changed).map_or_else(|| code.type_of(changed), |it| it.model),
    };
    notify(code, code.spot(call.at), &model, signals, out);
}

fn notify(code: &mut Code, at: Spot, model: &Type, signals: [&str; 2], out: &mut Output) {
    let is_model = code.class_of(model).is_some_and(|it| kind_of(code, it) == Some(Kind::Model));
    for signal in signals {
        for receiver in code.provided(("django signal", signal)) {
            match receiver.expr.map(|it| models::given(code, it)) {
                Some(Some(sender)) if models::is_same(code, &sender, model) => {
                    out.call(at, receiver.symbol);
                }
                // It hears of every model, and most likely picks its own.
                None if is_model => out.edge(at, receiver.symbol, EdgeKind::Calls, false),
                _ => {}
            }
        }
    }
}
