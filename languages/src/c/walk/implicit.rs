//! C and C++: the constructors that the library runs, and functions that are stored to be called later.

use kg_model::facts::{Expr, ExprIx, Projection, StoredFunction};

use super::C;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, C<'_>> {
    /// Notes what the call `call`, whose text is `node`, runs besides its callee.
    pub(super) fn note_implied(&mut self, call: ExprIx, node: Node<'_>) -> Option<()> {
        let Expr::Call { callee, ref arguments, .. } = self.facts[call] else { return None };
        let name = self.facts.spelled_name(callee).filter(|_| self.state.is_cpp)?;
        let (made, skipped) = match (name, &self.facts[callee]) {
            ("make_unique" | "make_shared" | "make_optional", Expr::Apply { arguments, .. }) => {
                (*arguments.first()?, 0)
            }
            ("emplace_back" | "emplace_front" | "emplace", &Expr::Member { object, .. }) => {
                // In `items.emplace(items.begin(), 1)`, the first argument is a position.
                let first = node.items("arguments").next().map_or("", Node::text);
                let has_position =
                    name == "emplace" && (first.contains("begin(") || first.contains("end("));
                let held = [Projection::Element, Projection::DerefTwice]
                    .map(|how| self.project(object, how));
                let held = self.add(Expr::First(held.into()));
                (self.add(Expr::TypeOf(held)), usize::from(has_position))
            }
            // Qt's `connect(sender, &Oven::heated, receiver, &Panel::show)`.
            ("connect", _) if let [_, signal, _, slot, ..] = arguments[..] => {
                return self.note_stored(self.addressed(signal)?, None, slot);
            }
            _ => return None,
        };
        let Expr::Call { arguments, .. } = &self.facts[call] else { return None };
        let arguments = arguments.get(skipped..)?.into();
        let construction = self.add(Expr::New { class: made, arguments });
        let at = node.field("function")?;
        self.call_implicitly(construction, at.field("field").or(at.field("name")).unwrap_or(at));
        Some(())
    }

    /// Notes `slot = value`, if the value may be a function. With a `place`, the slot is that field of `slot`.
    pub(super) fn note_stored(
        &mut self,
        slot: ExprIx,
        place: Option<u32>,
        value: ExprIx,
    ) -> Option<()> {
        let function = self.addressed(value).unwrap_or(value);
        let is_name = matches!(self.facts[function], Expr::Name { .. } | Expr::Path { .. });
        (is_name && slot != ExprIx::UNKNOWN)
            .then(|| self.facts.stored_functions.push(StoredFunction { slot, place, function }))
    }

    /// The `f` of C++'s `&f`.
    fn addressed(&self, value: ExprIx) -> Option<ExprIx> {
        match &self.facts[value] {
            Expr::Collection { items, .. } => items.first().copied(),
            _ => None,
        }
    }
}
