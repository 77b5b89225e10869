//! What the framework runs for an object that it is handed: a job, an event, a command, a notification
//! or a form request.

use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, Provided, Provisions, Spot, lists};

use super::liveness::{FORM_REQUEST, MAILABLE, NOTIFICATION, RESOURCE, RULE};
use crate::php::spelling::{
    callback, class_at, is_function, is_new, is_on, methods, pairs, property, receiver_class,
    static_scope,
};

const DISPATCHERS: &str = "dispatch dispatchSync dispatchNow dispatchIf dispatchUnless \
    dispatchAfterResponse dispatch_sync dispatch_now event broadcast";
const HANDLERS: &str = "handle __invoke";
/// Outside bases, each with the methods that run soon after an object is made.
const RUN_FOR_OBJECT: &[(&str, &str)] = &[
    ("Notification", NOTIFICATION),
    ("Mailable", MAILABLE),
    ("JsonResource ResourceCollection", RESOURCE),
    ("Rule ValidationRule InvokableRule ImplicitRule", RULE),
];

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let mut listeners = Vec::new();
    for class in code.symbols() {
        if !code.symbol(class).kind.is_type() {
            continue;
        }
        if code.path().as_str().contains("Listeners/") {
            listeners.extend(discovered_in(code, class));
        }
        let listed = property(code, class, "listen").map(|it| pairs(code, it));
        for (event, all) in listed.unwrap_or_default() {
            for listener in code.items(all) {
                listeners.extend(class_at(code, event).zip(callback(code, listener, HANDLERS)));
            }
        }
        let signature =
            property(code, class, "signature").or_else(|| property(code, class, "name"));
        if let Some(signature) = signature.filter(|_| code.derives_from(class, "Command")) {
            provisions.add(("command", command_in(code, signature)), class);
        }
    }
    let is_test = code.role() == Role::Test;
    for call in code.calls().filter(|it| it.name == "listen" && !is_test) {
        let Some((events, listener)) = call.nth(0).zip(call.nth(1)) else { continue };
        for event in code.items(events) {
            listeners.extend(class_at(code, event).zip(callback(code, listener, HANDLERS)));
        }
    }
    for (event, listener) in listeners {
        provisions.add(("listener", event), listener);
        provisions.add(("listens", listener.file), listener);
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    code.provided(("listens", code.file())).iter().for_each(|it| out.entry(it.symbol));
    for call in code.calls() {
        if is_new(code, &call) || lists("make collection", call.name) {
            link_object(code, &call, out);
        } else if lists(DISPATCHERS, call.name) || lists("chain batch job push later", call.name) {
            link_dispatch(code, &call, out);
        } else if lists("call callSilent callSilently queue command artisan seed", call.name) {
            link_command(code, &call, out);
        }
    }
    code.symbols().for_each(|it| link_form_requests(code, it, out));
}

/// In a folder `Listeners`, the type of a handler's parameter says which event it is for.
fn discovered_in(code: &mut Code, class: SymbolRef) -> Vec<(SymbolRef, SymbolRef)> {
    let mut found = Vec::new();
    for handler in methods(code, class) {
        if code.symbol(handler).is_exported()
            && lists("handle* __invoke", &code.symbol(handler).name)
        {
            let events = code.parameter_types(handler).first().map(|it| it.alternatives());
            found.extend(
                events.iter().flatten().filter_map(|it| Some((code.class_of(it)?, handler))),
            );
        }
    }
    found
}

/// `mail:send {user}` is the command `mail:send`.
fn command_in(code: &mut Code, line: ExprRef) -> String {
    code.partial_text(line).split_whitespace().next().unwrap_or_default().to_owned()
}

fn link_object(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let class = match is_new(code, call) {
        true => class_at(code, call.at)?,
        false => static_scope(code, call).and_then(|_| receiver_class(code, call))?,
    };
    let (_, run) = RUN_FOR_OBJECT.iter().find(|it| code.derives_from(class, it.0))?;
    run_each(code, class, run, code.spot(call.at), out);
    Some(())
}

/// `Ship::dispatch($order)`, `dispatch(new Ship($order))` or `Bus::chain([new Ship($order)])`.
fn link_dispatch(code: &mut Code, call: &Call, out: &mut Output) {
    let is_dispatcher = lists(DISPATCHERS, call.name);
    if !is_dispatcher && call.name != "job" && !is_on(code, call, "Bus Queue")
        || code.target(call.callee).is_some()
    {
        return;
    }
    let at = code.spot(call.at);
    let own = static_scope(code, call).and_then(|_| receiver_class(code, call));
    let mut classes = Vec::from_iter(own);
    match own {
        Some(class) => run_each(code, class, "__construct", at, out),
        None => {
            let given = call.nth(usize::from(call.name == "later")).map(|it| code.items(it));
            classes.extend(given.into_iter().flatten().filter_map(|it| class_at(code, it)));
        }
    }
    for class in classes {
        // A listener hears of an event's own class and of its interfaces, but not of its parents.
        let mut heard = code.lineage(class);
        heard.retain(|&it| it == class || code.symbol(it).kind.is_interface());
        for Provided { symbol, .. } in heard.iter().flat_map(|it| code.provided(("listener", it))) {
            out.call(at, *symbol);
        }
        let is_event = lists("event broadcast", call.name) || is_on(code, call, "Event");
        let run =
            if is_event { "broadcast*" } else { "handle __invoke middleware failed broadcast*" };
        run_each(code, class, run, at, out);
    }
}

/// `Artisan::call('mail:send')`, `$schedule->command(Send::class)` or a seeder's `$this->call([…])`.
fn link_command(code: &mut Code, call: &Call, out: &mut Output) {
    if is_function(code, call) && !lists("artisan seed", call.name) {
        return;
    }
    for given in call.nth(0).map(|it| code.items(it)).unwrap_or_default() {
        let name = command_in(code, given);
        let named = code.provided(("command", name)).first().map(|it| it.symbol);
        let Some(class) = class_at(code, given).or(named) else { continue };
        if code.derives_from(class, "Command Seeder") {
            let word = code.spot(given);
            let at = if word.from.file == code.file() { word } else { code.spot(call.at) };
            run_each(code, class, "handle run __invoke", at, out);
        }
    }
}

/// The container validates a form request before it gives one to a controller's action.
fn link_form_requests(code: &mut Code, function: SymbolRef, out: &mut Output) {
    let symbol = code.symbol(function);
    let Some(&callable) = symbol.callables.last() else { return };
    let is_action = symbol.name.starts_with('<')
        || symbol.is_exported() && !symbol.is_static && symbol.name != "__construct";
    for ty in code.facts()[callable].parameters.iter().filter_map(|it| it.ty).filter(|_| is_action)
    {
        let written = In(function.file, ty);
        let ty = code.spelled_type(written);
        if let Some(request) = code.class_of(&ty).filter(|&it| code.derives_from(it, "FormRequest"))
        {
            let word = code.spot(written);
            let at = if word.from == function { word } else { code.spot_of(function) };
            run_each(code, request, FORM_REQUEST, at, out);
        }
    }
}

fn run_each(code: &mut Code, class: SymbolRef, names: &str, at: Spot, out: &mut Output) {
    for method in methods(code, class) {
        if lists(names, &code.symbol(method).name) && method != at.from {
            out.call(at, method);
        }
    }
}
