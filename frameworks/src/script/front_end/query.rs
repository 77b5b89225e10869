//! TanStack Query: a hook runs the functions among its options, and `mutate` runs the `mutationFn`.

use kg_model::facts::{Expr, Meaning as Bound, Projection};
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Framework, Meaning, Output, Spot, Type, lists};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "tanstack-query",
    families: &["typescript"],
    packages: &[
        "@tanstack/react-query",
        "@tanstack/vue-query",
        "@tanstack/svelte-query",
        "@tanstack/solid-query",
        "react-query",
    ],
    types: "type QueryOrMutation<Options>",
    link,
    member: Some(member),
    result: Some(result),
    ..Framework::BLANK
};

const HOOKS: &str = "useQuery useSuspenseQuery useMutation createQuery createMutation";

fn link(code: &mut Code, out: &mut Output) {
    let (file, facts) = (code.file(), code.facts());
    // The options may be made far from the hook, as in `function options() { return { queryFn } }`.
    let marks = facts.bindings.iter().filter(|it| it.name == "queryFn" || it.name == "mutationFn");
    let mut options = Vec::from_iter(marks.map(|it| it.scope));
    for call in code.calls().filter(|it| matches!(it.name, "mutate" | "mutateAsync")) {
        if let Some(Expr::Object(callbacks)) = call.nth(1).map(|it| code.expr(it)) {
            options.push(*callbacks);
        }
    }
    options.sort();
    for binding in facts.bindings.iter().filter(|it| options.binary_search(&it.scope).is_ok()) {
        if let Bound::Symbol(symbol) = binding.meaning
            && let function = (SymbolRef { file, symbol })
            && let Some(holder) = code.parent(function).filter(|_| facts[symbol].kind.is_function())
        {
            let at = Spot { from: holder, ..code.spot_of(function) };
            out.reference(at, function, ReferenceKind::Value);
        }
    }
}

fn result(code: &mut Code, call: &Call) -> Option<Type> {
    let is_hook = lists(HOOKS, call.name);
    let options =
        call.nth(0).filter(|_| is_hook && super::is_from(code, call, "@tanstack/ react-query"))?;
    let options = code.type_of(options);
    Some(code.outside_type("QueryOrMutation", [options]))
}

fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let option = match name {
        "mutate" | "mutateAsync" => "mutationFn",
        "refetch" | "data" => "queryFn",
        _ => return None,
    };
    code.outside_class_of(receiver).filter(|it| it == "QueryOrMutation")?;
    let options = receiver.arguments().into_iter().next()?;
    let (symbol, function) = code.member(&options, option);
    if name != "data" {
        return symbol.map(Meaning::symbol);
    }
    // `select` makes other data out of what was fetched.
    let (is_selected, fetched) =
        (code.member(&options, "select").0.is_some(), code.result_of(&function));
    let data = code.project(&fetched, Projection::Await);
    (data.is_known() && !is_selected).then(|| Meaning::value(data))
}
