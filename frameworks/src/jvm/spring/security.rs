//! Spring Security: the project's code that a call of `authenticationManager.authenticate` runs.

use kg_model::EdgeKind;
use kg_resolvers::framework::{Code, Output, Provisions};

use super::application::Application;
use crate::jvm::properties;

/// The interfaces that check a login, with the method that the manager calls.
const CHECKERS: [(&str, &str); 2] =
    [("UserDetailsService", "loadUserByUsername"), ("AuthenticationProvider", "authenticate")];

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for method in code.symbols() {
        let checker = CHECKERS.iter().find(|it| code.symbol(method).name == it.1);
        if let Some((&(base, _), class)) = checker.zip(code.parent(method))
            && code.derives_from(class, base)
            && properties::arity(code, method) == 1
        {
            provisions.add("login checker", method);
        }
    }
}

pub(super) fn link(code: &mut Code, application: &Application, out: &mut Output) {
    for call in code.calls().filter(|it| it.name == "authenticate") {
        let Some(receiver) = call.receiver.map(|it| code.type_of(it)) else { continue };
        if code.outside_class_of(&receiver).is_none_or(|it| it != "AuthenticationManager") {
            continue;
        }
        let all = code.provided("login checker").iter().map(|it| it.symbol);
        let own = Vec::from_iter(all.filter(|&it| application.has(code, it)));
        for &method in &own {
            out.edge(code.spot(call.at), method, EdgeKind::Calls, own.len() == 1);
        }
    }
}
