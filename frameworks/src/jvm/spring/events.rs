//! Events and messages, from the code that sends them to their listeners.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Output, Provisions, Type, lists};

use super::application::Application;
use super::beans;
use crate::jvm::{annotations, properties};

const LISTENERS: &str = "EventListener TransactionalEventListener ApplicationModuleListener";

/// A message broker's listener, the attribute with its destinations, and the class that sends to them.
const BROKERS: &[(&str, &str, &str)] = &[
    ("KafkaListener", "topics", "KafkaTemplate"),
    ("JmsListener", "destination", "JmsTemplate"),
    ("RabbitListener", "queues", "RabbitTemplate AmqpTemplate"),
];

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for symbol in code.symbols() {
        for event in events_of(code, symbol) {
            let Some(class) = code.class_of(&event) else { continue };
            provisions.add(("listener", class), symbol);
            for base in code.lineage(class).into_iter().skip(1) {
                provisions.add(("listener of a subtype", base), symbol);
            }
        }
    }
    for annotation in code.annotations() {
        let Some((broker, attribute, _)) = BROKERS.iter().find(|it| it.0 == annotation.call.name)
        else {
            continue;
        };
        // On a class, the annotation is for the methods with `@RabbitHandler` or `@KafkaHandler`.
        let mut listeners = code.children(annotation.on);
        listeners.retain(|&it| code.annotation(it, "RabbitHandler KafkaHandler").is_some());
        listeners.extend(Some(annotation.on).filter(|&it| code.symbol(it).kind.is_function()));
        for given in annotations::values(code, &annotation, attribute) {
            let Some(destination) = code.text(given) else { continue };
            listeners.iter().for_each(|&it| provisions.add((broker, &destination), it));
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        match call.name {
            "publishEvent" | "multicastEvent" | "registerEvent" => publish(code, &call, out),
            "send" | "convertAndSend" => send(code, &call, out),
            _ => None,
        };
    }
}

fn publish(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let given = call.nth(0).filter(|_| code.target(call.callee).is_none())?;
    let event = code.type_of(given);
    let class = code.class_of(&event)?;
    let mut listeners = Vec::new();
    for ty in code.lineage(class) {
        listeners.extend(code.provided(("listener", ty)).iter().map(|it| (it.symbol, true)));
    }
    // A value that was not made right here may be of a subtype.
    let origin = code.follow(given);
    let is_made = matches!(code.expr(origin), Expr::New { .. })
        || code.call(origin).is_some_and(|it| code.target(it.callee) == Some(class));
    if !is_made {
        let below = code.provided(("listener of a subtype", class));
        listeners.extend(below.iter().map(|it| (it.symbol, false)));
    }
    let application = Application::of(code, code.file());
    for (listener, is_sure) in listeners {
        let is_heard = application.has(code, listener)
            || Application::may_use(code, listener)
            || !application.is_started_here && code.role_of(listener.file) != Role::Test;
        let wanted = events_of(code, listener);
        if is_heard && wanted.iter().any(|it| beans::has_same_arguments(code, &event, it)) {
            out.edge(code.spot(call.at), listener, EdgeKind::Calls, is_sure);
        }
    }
    Some(())
}

fn send(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let sender = code.type_of(call.receiver?);
    let sender = code.outside_class_of(&sender)?;
    let (broker, ..) = BROKERS.iter().find(|it| lists(it.2, &sender))?;
    // With more arguments, RabbitMQ's first is an exchange, whose bindings choose the queue.
    let count = call.positional().count();
    let names_destination = count == 2 || count > 2 && *broker != "RabbitListener";
    let destination = code.text(call.nth(0).filter(|_| names_destination)?)?;
    let listeners = code.provided((broker, &destination));
    for listener in listeners.iter().map(|it| it.symbol) {
        // Of a class's several handlers, the type of the message chooses one.
        let is_sure = listeners.len() == 1 || code.annotation(listener, broker).is_some();
        if code.role_of(listener.file) != Role::Test {
            out.edge(code.spot(call.at), listener, EdgeKind::Calls, is_sure);
        }
    }
    Some(())
}

/// The types of the events that a method listens for.
fn events_of(code: &mut Code, method: SymbolRef) -> Vec<Type> {
    let symbol = code.symbol(method);
    if symbol.kind != SymbolKind::Method {
        return Vec::new();
    }
    if symbol.name == "onApplicationEvent" && properties::arity(code, method) == 1 {
        return code.parameter_types(method);
    }
    let Some(listener) = annotations::merged(code, method, LISTENERS) else { return Vec::new() };
    match listener.values(code, "value classes") {
        given if given.is_empty() => code.parameter_types(method),
        given => given.into_iter().filter_map(|it| annotations::class_literal(code, it)).collect(),
    }
}
