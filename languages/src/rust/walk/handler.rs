//! Rust: the names of inline handlers, by which the routes of one function can be told apart.

use crate::extract::tree::Node;

const REGISTERING: &[&str] =
    &["get", "post", "put", "patch", "delete", "head", "options", "any", "to"];
/// How far the path is looked for, in nodes above the closure and in calls along each chain.
const MAX_DISTANCE: usize = 16;

/// The closure in `.route("/carts", get(|| async {…}))` is called `get /carts`.
pub(super) fn handler_name(closure: Node<'_>) -> Option<String> {
    let call = closure
        .parent()
        .filter(|it| it.is("arguments") && it.first() == Some(closure))?
        .parent()?;
    let function = call.field("function")?;
    let method = function.field("field").or(function.field("name")).unwrap_or(function).text();
    if !REGISTERING.contains(&method) {
        return None;
    }
    let around = std::iter::successors(Some(call), |it| it.parent()).take(MAX_DISTANCE);
    let calls = around.take_while(|it| !it.is("block")).filter(|it| it.is("call_expression"));
    // In `resource("/carts").to(|| …)`, an earlier call of the chain has the path.
    let mut chains = calls.flat_map(|call| {
        std::iter::successors(Some(call), |it| it.field("function")?.field("value"))
            .take(MAX_DISTANCE)
    });
    let path =
        chains.find_map(|it| it.items("arguments").next().filter(|it| it.is("string_literal")));
    Some(format!("{method} {}", path.map_or("", Node::text)))
}
