//! From the sender to the handler: events, the messages of microservices, and CQRS.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Provided, Provisions};

use super::decorators::{class_behind, key_of, written};
use crate::script::arrays::elements;
use crate::script::handlers::nearest;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for listener in written(code, "OnEvent") {
        for event in listener.call.nth(0).map_or_else(Vec::new, |it| elements(code, it)) {
            match key_of(code, event) {
                Some(name) if name.contains('*') => {
                    let provided = Provided { text: name.into(), ..listener.on.into() };
                    provisions.add("nest wildcard listener", provided);
                }
                Some(name) => provisions.add(("nest listener", name), listener.on),
                None => {}
            }
        }
    }
    for handler in written(code, "MessagePattern EventPattern") {
        if let Some(pattern) = handler.call.nth(0).and_then(|it| pattern_of(code, it)) {
            provisions.add(("nest message", pattern), handler.on);
        }
    }
    for handler in written(code, "CommandHandler QueryHandler EventsHandler") {
        let name = if handler.call.name == "EventsHandler" { "handle" } else { "execute" };
        let Some(method) = code.member_of(handler.on, name) else { continue };
        for message in handler.call.positional().filter_map(|it| class_behind(code, it)) {
            provisions.add(("nest handler", name, message), method);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let handlers = match call.name {
            "emit" | "emitAsync" | "send" => by_name(code, &call),
            "execute" => by_class(code, &call, "execute"),
            "publish" | "publishAll" | "apply" => by_class(code, &call, "handle"),
            _ => continue,
        };
        for handler in handlers.into_iter().flatten() {
            out.edge(code.spot(call.at), handler, EdgeKind::Calls, true);
        }
    }
}

fn by_name(code: &mut Code, call: &Call) -> Option<Vec<SymbolRef>> {
    let (sender, given) = (code.type_of(call.receiver?), call.nth(0)?);
    if code.outside_ancestor(&sender, "ClientProxy ClientKafka* ClientRMQ ClientNats").is_some() {
        let pattern = pattern_of(code, given)?;
        return Some(code.provided(("nest message", pattern)).iter().map(|it| it.symbol).collect());
    }
    code.outside_ancestor(&sender, "EventEmitter2")?;
    let name = key_of(code, given)?;
    let wildcards =
        code.provided("nest wildcard listener").iter().filter(|it| fits(&it.text, &name));
    let all = code.provided(("nest listener", &name)).iter().chain(wildcards);
    // An event stays within its process, so the listeners of another package do not hear it.
    let package = code.folder_using("@nestjs/event-emitter");
    let is_heard =
        |it: &SymbolRef| package.is_none_or(|folder| code.path_of(it.file).is_within(folder));
    Some(all.map(|it| it.symbol).filter(is_heard).collect())
}

/// The handlers for `bus.execute(new Rename(…))`.
fn by_class(code: &mut Code, call: &Call, method: &str) -> Option<Vec<SymbolRef>> {
    let sender = code.type_of(call.receiver?);
    code.outside_ancestor(&sender, "*CommandBus *QueryBus *EventBus AggregateRoot")?;
    let mut handlers = Vec::new();
    for given in elements(code, call.nth(0)?) {
        let Some(message) = class_behind(code, given) else { continue };
        let all = code.provided(("nest handler", method, message)).iter().map(|it| it.symbol);
        match method {
            "execute" => handlers.extend(nearest(code, code.file(), all, |it| it.file)),
            _ => handlers.extend(all),
        }
    }
    Some(handlers)
}

/// A message's pattern is a string, or an object such as `{ cmd: "sum" }`.
fn pattern_of(code: &mut Code, at: ExprRef) -> Option<String> {
    let end = code.follow(at);
    if !matches!(code.expr(end), Expr::Object(_)) {
        return key_of(code, at);
    }
    let entries = code.entries(end);
    let part = |(name, value)| Some(format!("{name}={}", key_of(code, value)?));
    let mut parts = entries.into_iter().map(part).collect::<Option<Vec<_>>>()?;
    parts.sort();
    Some(parts.join(" "))
}

/// In `order.*` the star stands for one part of a name, and in `order.**` for all that follow.
fn fits(pattern: &str, name: &str) -> bool {
    let mut parts = name.split('.');
    for wanted in pattern.split('.') {
        if wanted == "**" {
            return true;
        }
        if !parts.next().is_some_and(|part| wanted == "*" || wanted == part) {
            return false;
        }
    }
    parts.next().is_none()
}
