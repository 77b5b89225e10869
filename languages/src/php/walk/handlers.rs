//! PHP: the closure of `Route::get('/users', function () { … })` is a symbol called `<GET /users>`,
//! so that the routes of one file can be told apart.

use kg_model::{SymbolIx, SymbolKind};

use super::{Php, plain_string};
use crate::conventions::lists;
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

const METHODS: &str = "get post put patch delete options any match fallback";
const MAX_CHAINED_CALLS: usize = 16;
const MAX_PATH_BYTES: usize = 120;

impl Extractor<'_, Php> {
    /// Names the last argument of `call`, if it is a closure that answers a route.
    pub(super) fn note_handler(&mut self, call: Node<'_>) -> Option<()> {
        let closure = call.items("arguments").last()?.children().last()?;
        let method = call.field_text("name");
        if !matches!(closure.kind(), "anonymous_function" | "arrow_function")
            || !lists(METHODS, method)
        {
            return None;
        }
        let chain =
            std::iter::successors(Some(call), |it| it.field("object").or(it.field("scope")));
        let root = chain.take(MAX_CHAINED_CALLS).last()?.text().rsplit('\\').next()?;
        let path = call.items("arguments").find_map(|it| plain_string(it.children().last()?));
        let mut name = format!("<{}", method.to_ascii_uppercase());
        name.extend(
            path.filter(|it| it.len() <= MAX_PATH_BYTES).into_iter().flat_map(|it| [" ", it]),
        );
        self.state.handler = lists("Route $router", root).then(|| (closure.start(), name + ">"));
        Some(())
    }

    /// Declares `closure`, if [`Self::note_handler`] named it.
    pub(super) fn declare_handler(&mut self, closure: Node<'_>) -> Option<SymbolIx> {
        let (_, name) = self.state.handler.take_if(|it| it.0 == closure.start())?;
        let declaration = Declaration { name: &name, ..Declaration::named(closure, closure)? };
        Some(self.declare_unbound(SymbolKind::Function, declaration))
    }
}
