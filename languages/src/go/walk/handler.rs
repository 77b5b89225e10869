//! Go: the names of inline handlers, by which the routes of one function can be told apart.

use crate::extract::tree::Node;

/// The methods that register a handler, in lower case.
const REGISTERING: &str = "get post put patch delete head options connect trace any match add \
    handle handlefunc handler handlerfunc method methodfunc use noroute notfound";
/// How many calls may stand between the two, as in `Handle("/", auth(http.HandlerFunc(func…)))`.
const MAX_WRAPPERS: usize = 3;

/// The literal in `r.GET("/carts", func(c *gin.Context) {…})` is called `GET /carts`.
pub(super) fn handler_name(literal: Node<'_>) -> Option<String> {
    let last = literal.items("parameters").last()?.field_text("type");
    if !last.ends_with(".Request") && (!last.ends_with(".Context") || last == "context.Context") {
        return None;
    }
    let mut calls =
        std::iter::successors(call_around(literal), |&it| call_around(it)).take(MAX_WRAPPERS + 1);
    calls.find_map(|call| {
        let function = call.field("function").filter(|it| it.text() != "http.HandlerFunc")?;
        let method = function.field_text("field");
        REGISTERING.split(' ').find(|it| it.eq_ignore_ascii_case(method))?;
        let is_path = |it: &Node<'_>| it.end() <= literal.start() && !it.is("func_literal");
        let paths = call.items("arguments").take_while(is_path).enumerate();
        let paths = paths.filter(|(at, it)| {
            *at == 0 && method != "Match" || it.kind().ends_with("string_literal")
        });
        Some(paths.fold(method.to_owned(), |name, (_, path)| name + " " + path.text()))
    })
}

fn call_around(argument: Node<'_>) -> Option<Node<'_>> {
    argument.parent().filter(|it| it.is("argument_list"))?.parent()
}
