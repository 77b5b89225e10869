//! `$this->authorize('update', $post)` runs `PostPolicy::update`, or what `Gate::define` gave.

use kg_languages::php::naming::camel;
use kg_model::{EdgeKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Provisions, lists};

use crate::php::spelling::{callback, class_at, is_on, method, methods, pairs, property};

const CHECKS: &str =
    "authorize can cannot cant canAny @can @cannot @canany @elsecan @elsecannot @elsecanany";
const GATE_CHECKS: &str = "allows denies check any none inspect";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let mut policies = Vec::new();
    for class in code.symbols() {
        let symbol = code.symbol(class);
        if !symbol.kind.is_type() {
            continue;
        }
        if let Some(model) = symbol.name.strip_suffix("Policy") {
            provisions.add(("policy by name", model), class);
            for ability in
                methods(code, class).into_iter().filter(|&it| code.symbol(it).is_exported())
            {
                provisions.add(("ability", code.symbol(ability).name.as_str()), ability);
            }
        }
        policies.extend(
            property(code, class, "policies").map(|it| pairs(code, it)).unwrap_or_default(),
        );
        let declared = code.annotation(class, "UsePolicy").and_then(|it| it.call.nth(0));
        if let Some(policy) = declared.and_then(|it| class_at(code, it)) {
            provisions.add(("policy", class), policy);
        }
    }
    for call in code.calls().filter(|it| lists("policy define", it.name)) {
        let Some((key, value)) = call.nth(0).zip(call.nth(1)) else { continue };
        match (is_on(code, &call, "Gate"), call.name, code.text(key)) {
            (true, "policy", _) => policies.push((key, value)),
            (true, _, Some(name)) => {
                // A closure is a part of the code that defines it.
                let check = callback(code, value, "__invoke").unwrap_or(code.spot(call.at).from);
                provisions.add(("gate", name), check);
            }
            _ => {}
        }
    }
    for (model, policy) in policies {
        let Some(policy) = class_at(code, policy) else { continue };
        provisions.add(("is a policy", policy), policy);
        class_at(code, model).into_iter().for_each(|it| provisions.add(("policy", it), policy));
    }
}

pub(super) fn is_policy(code: &Code, class: SymbolRef) -> bool {
    code.symbol(class).name.ends_with("Policy")
        && code.path_of(class.file).as_str().contains("Policies/")
        || !code.provided(("is a policy", class)).is_empty()
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        let is_check =
            lists(CHECKS, call.name) || lists(GATE_CHECKS, call.name) && is_on(code, &call, "Gate");
        for ability in call.nth(0).filter(|_| is_check).map(|it| code.items(it)).unwrap_or_default()
        {
            link_check(code, &call, ability, out);
        }
    }
}

fn link_check(code: &mut Code, call: &Call, ability: ExprRef, out: &mut Output) -> Option<()> {
    let name = code.text(ability)?;
    let is_word = ability.0 == code.file() && code.follow(ability) == ability;
    let at = code.spot(if is_word { ability } else { call.at });
    let subject = call.nth(1).and_then(|it| code.items(it).first().copied());
    let model = subject.and_then(|it| class_at(code, it));
    if let Some(policy) = model.and_then(|it| policy_of(code, it))
        && let Some(check) = method(code, policy, &camel(&name))
    {
        out.call(at, check);
        method(code, policy, "before").into_iter().for_each(|it| out.call(at, it));
        return Some(());
    }
    code.provided(("gate", &name)).iter().for_each(|it| out.call(at, it.symbol));
    if subject.is_some() && model.is_none_or(|it| code.symbol(it).kind.is_interface()) {
        for candidate in code.provided(("ability", camel(&name).as_str())) {
            out.edge(at, candidate.symbol, EdgeKind::Calls, false);
        }
    }
    Some(())
}

fn policy_of(code: &mut Code, model: SymbolRef) -> Option<SymbolRef> {
    code.lineage(model).into_iter().find_map(|class| {
        let named = code.provided(("policy by name", code.symbol(class).name.as_str()));
        let only = named.first().filter(|_| named.len() == 1);
        code.provided(("policy", class)).first().or(only).map(|it| it.symbol)
    })
}
