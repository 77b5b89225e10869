//! MediatR: from `Send` and `Publish` to the handlers of the message.

use kg_model::{EdgeKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, Framework, Output, OutsideBase, Provided, Provisions, Type, lists,
};

use super::parameters::parameter_at;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "mediatr",
    families: &["csharp"],
    packages: &["MediatR", "Mediator"],
    bases: &[
        OutsideBase { names: HANDLERS, calls: "Handle *.Handle", finds_subclasses: true },
        OutsideBase {
            names: "IPipelineBehavior`2 IStreamPipelineBehavior`2 IRequestExceptionHandler`3",
            calls: "Handle",
            finds_subclasses: true,
        },
        OutsideBase {
            names: "IRequestPreProcessor`1 IRequestPostProcessor`2",
            calls: "Process",
            finds_subclasses: true,
        },
        OutsideBase {
            names: "IRequest IRequest`1 INotification IStreamRequest`1",
            calls: "",
            finds_subclasses: false,
        },
    ],
    provide,
    link,
    result: Some(response),
    ..Framework::BLANK
};

const HANDLERS: &str = "IRequestHandler`* INotificationHandler`1 IStreamRequestHandler`2 ICommandHandler`* IQueryHandler`2";
const MESSAGES: &str = "IRequest IRequest`1 IBaseRequest INotification object";
const MEDIATORS: &str = "IMediator ISender IPublisher Mediator";

fn provide(code: &mut Code, provisions: &mut Provisions) {
    // `SendAsync(IRequest request) => mediator.Send(request)` sends what its callers give it.
    for call in code.calls().filter(|it| matches!(it.name, "Send" | "Publish")) {
        if let Some(parameter) = call.nth(0).and_then(|it| parameter_at(code, it))
            && parameter.place == Some(0)
            && lists(MESSAGES, parameter.type_name)
            && is_on_mediator(code, &call)
        {
            provisions.add(
                ("message wrapper", code.symbol(parameter.function).name.as_str()),
                parameter.function,
            );
        }
    }
    for method in code.symbols() {
        let symbol = code.symbol(method);
        if symbol.name == "Handle"
            && symbol.kind == SymbolKind::Method
            && code.parent(method).is_some_and(|it| code.derives_from(it, HANDLERS))
            && let Some(message) =
                code.parameter_types(method).first().and_then(|it| code.class_of(it))
        {
            let provided =
                Provided { text: code.path_of(message.file).as_str().into(), ..method.into() };
            provisions.add(("message handler", code.symbol(message).name.as_str()), provided);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    let mut sent = Vec::new();
    for call in code.calls() {
        let Some(given) = call.nth(0).filter(|_| sends(code, &call)) else { continue };
        sent.push(code.follow(given));
        let ty = code.type_of(given);
        let alternatives = ty.alternatives();
        for message in Vec::from_iter(alternatives.iter().filter_map(|it| code.class_of(it))) {
            // A notification also reaches the handlers of its bases.
            let classes =
                if call.name == "Publish" { code.lineage(message) } else { vec![message] };
            for handler in Vec::from_iter(classes.into_iter().flat_map(|it| handlers(code, it))) {
                out.call(code.spot(call.at), handler);
            }
        }
    }
    // `Events.Add(new CartPaid())` is published later, under the type of its base.
    for call in code.calls().filter(|it| it.receiver.is_none() && !sent.contains(&it.at)) {
        if !code.provided(("message handler", call.name)).is_empty()
            && let Some(message) = code.target(call.callee)
        {
            for handler in handlers(code, message) {
                out.edge(code.spot(call.at), handler, EdgeKind::Calls, false);
            }
        }
    }
}

fn sends(code: &mut Code, call: &Call) -> bool {
    if matches!(call.name, "Send" | "Publish" | "CreateStream") && is_on_mediator(code, call) {
        return true;
    }
    let wrappers = code.provided(("message wrapper", call.name));
    let called = wrappers.first().and_then(|_| code.target(call.callee));
    called.is_some_and(|called| {
        wrappers.iter().any(|it| code.parent(it.symbol) == code.parent(called))
    })
}

fn is_on_mediator(code: &mut Code, call: &Call) -> bool {
    let Some(receiver) = call.receiver else { return false };
    let ty = code.type_of(receiver);
    let is_named_so = code
        .facts_of(receiver.0)
        .spelled_name(receiver.1)
        .is_some_and(|it| lists("Mediator mediator _mediator", it));
    code.outside_ancestor(&ty, MEDIATORS).is_some() || is_named_so && code.class_of(&ty).is_none()
}

fn handlers(code: &mut Code, message: SymbolRef) -> Vec<SymbolRef> {
    let all = code.provided(("message handler", code.symbol(message).name.as_str()));
    // Many messages may be called `Command`, each inside a class of its own.
    let path = code.path_of(message.file);
    let mut all =
        Vec::from_iter(all.iter().filter(|it| it.text == path.as_str()).map(|it| it.symbol));
    all.retain(|&it| {
        code.parameter_types(it).first().and_then(|it| code.class_of(it)) == Some(message)
    });
    all
}

/// Sending an `IRequest<Cart>` gives a task of a cart.
fn response(code: &mut Code, call: &Call) -> Option<Type> {
    if call.name != "Send" || !is_on_mediator(code, call) {
        return None;
    }
    let message = code.type_of(call.nth(0)?);
    let response =
        code.outside_ancestor(&message, "IRequest`1 ICommand`1 IQuery`1")?.arguments().pop()?;
    Some(code.outside_type("Task`1", [response]))
}
