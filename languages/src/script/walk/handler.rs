//! JavaScript and TypeScript: closures that answer requests. Each gets a symbol, such as
//! `<GET /users>`, so that the routes of one file can be told apart.

use kg_model::SymbolKind;
use kg_model::facts::{Expr, ExprIx};

use super::function::{is_function, parameter_name, unwrapped};
use super::{Script, key_text};
use crate::conventions::lists;
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

const METHODS: &str = "get post put patch delete head options all";
/// What the first parameter of a handler is usually called.
const REQUEST_NAMES: &str = "req request c ctx context";
/// What the first parameter of a client's callback is usually called, as in `http.get("/a", res => …)`.
const ANSWER_NAMES: &str = "err error e res response data result";
/// How far a chain such as `router.route("/a").get(…).post(…)` is searched for its path.
const MAX_CHAINED_CALLS: usize = 16;
const MAX_PATH_BYTES: usize = 120;

impl Extractor<'_, Script> {
    /// Names the closures among the arguments of a call such as `app.get("/users", (req, res) => …)`.
    pub(super) fn note_handlers(&mut self, call: Node<'_>) -> Option<()> {
        if let Some((closure, name)) = self.wrapped_handler(call) {
            self.state.handler_names.insert(closure.start(), format!("<{name}>"));
        }
        let method = call.field("function")?.field("property")?.text();
        if let Some((closure, name)) = keyed_procedure(call, method) {
            self.state.handler_names.insert(closure.start(), format!("<{method} {name}>"));
        }
        let is_route = lists(METHODS, method);
        if !is_route && !matches!(method, "use" | "addHook" | "openapi") {
            return None;
        }
        let path = if is_route { chained_path(call) } else { own_path(call) };
        let is_url = is_route && path.is_some_and(|it| it.starts_with(['/', '*']));
        let word = if is_route { method.to_ascii_uppercase() } else { method.to_owned() };
        let label = path.map_or(word.clone(), |path| format!("{word} {path}"));
        let mut arguments = call.items("arguments").peekable();
        while let Some(argument) = arguments.next() {
            let Some(closure) = closure_in(argument) else { continue };
            let first = nth_parameter(closure, 0);
            if lists(REQUEST_NAMES, first) || is_url && !lists(ANSWER_NAMES, first) {
                let order = if arguments.peek().is_some() { "before " } else { "" };
                self.state.handler_names.insert(closure.start(), format!("<{order}{label}>"));
            }
        }
        Some(())
    }

    /// Declares the closure `node`, if [`Self::note_handlers`] named it.
    pub(super) fn inline_handler(&mut self, node: Node<'_>, expected: ExprIx) -> Option<ExprIx> {
        let name = self.state.handler_names.remove(&node.start())?;
        // The start of `c => …` is where a compiler declares the parameter, so the symbol stands elsewhere.
        let keyword = node.all_children().find(|it| matches!(it.text(), "=>" | "function"))?;
        let declaration = Declaration { name: &name, ..Declaration::named(keyword, node)? };
        let symbol = self.define(SymbolKind::Function, declaration, node, expected);
        Some(self.add(Expr::Symbol(symbol)))
    }

    /// The closure and the name in `exports.list = catching((req, res) => …)`. A constant at the top of a
    /// file needs none, since it is a symbol that holds its closure.
    fn wrapped_handler<'t>(&self, call: Node<'t>) -> Option<(Node<'t>, &'t str)> {
        let wrapper = call.field("function").filter(|it| it.is("identifier"))?;
        let closure = closure_in(call).filter(|_| wrapper.text() != "createServer")?;
        let holder = call.parent()?;
        let name = match holder.kind() {
            "pair" => holder.field("key")?,
            "assignment_expression" => holder.field("left")?.field("property")?,
            "variable_declarator" if self.here.callable.is_some() => holder.field("name")?,
            _ => return None,
        };
        let is_handler = lists("req request", nth_parameter(closure, 0))
            && lists("res response reply", nth_parameter(closure, 1));
        is_handler.then(|| (closure, key_text(name)))
    }
}

/// The closure and the key in `list: procedure.input(…).query(() => …)`.
fn keyed_procedure<'t>(call: Node<'t>, method: &str) -> Option<(Node<'t>, &'t str)> {
    if !matches!(method, "query" | "mutation" | "subscription") {
        return None;
    }
    let key = call.parent().filter(|it| it.is("pair"))?.field("key")?;
    let closure = call.items("arguments").next().filter(|&it| is_function(it))?;
    Some((closure, key_text(key)))
}

/// The closure that an argument is, or that it wraps, as `catching(async (req, res) => …)` does.
fn closure_in(argument: Node<'_>) -> Option<Node<'_>> {
    let argument = unwrapped(argument);
    let is_wrapper = argument.is("call_expression") && argument.items("arguments").count() == 1;
    let inner = if is_wrapper { argument.items("arguments").next()? } else { argument };
    Some(inner).filter(|&it| is_function(it))
}

/// Its name, without the `_` that marks it as unused.
fn nth_parameter(closure: Node<'_>, place: usize) -> &str {
    let found =
        closure.field("parameter").into_iter().chain(closure.items("parameters")).nth(place);
    found.map_or("", |it| parameter_name(it.field("pattern").unwrap_or(it))).trim_start_matches('_')
}

fn chained_path(call: Node<'_>) -> Option<&str> {
    let chain = std::iter::successors(Some(call), |it| {
        it.field("function")?.field("object").filter(|it| it.is("call_expression"))
    });
    chain.take(MAX_CHAINED_CALLS).find_map(own_path)
}

fn own_path(call: Node<'_>) -> Option<&str> {
    let first = call.items("arguments").next()?;
    let is_short = first.text().len() <= MAX_PATH_BYTES && !first.text().contains('\n');
    let is_string = matches!(first.kind(), "string" | "template_string");
    (is_string && is_short).then(|| first.text().trim_matches(['"', '\'', '`']))
}
