//! What a local that starts out empty holds, going by what later code puts into it.

use kg_model::facts::{Expr, ExprIx, Meaning};

use super::extractor::{Extractor, Walk};

/// How many later uses may add to what a local holds.
const MAX_REFINEMENTS: usize = 3;
const INSERTING_METHODS: &[&str] = &["push", "push_back", "append", "add", "insert", "set"];

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// After `pets = []; pets.append(Dog())`, `pets` is a list of `Dog`.
    pub fn note_insertion(&mut self, call: ExprIx, list_type: &str) {
        let Expr::Call { callee, arguments, .. } = &self.facts[call] else { return };
        let Expr::Member { object, name, .. } = &self.facts[*callee] else { return };
        let Expr::Name { name: local, .. } = &self.facts[*object] else { return };
        if !INSERTING_METHODS.contains(&name.as_str()) || arguments.is_empty() {
            return;
        }
        let (local, arguments) = (local.clone(), arguments.clone());
        let item = if let [only] = *arguments { only } else { self.add(Expr::Tuple(arguments)) };
        let by = self.collection(list_type, &[item]);
        self.refine_local(&local, by);
    }

    /// A local that was declared without a value, or with an empty one, holds what it is given later:
    /// `let pet; pet = new Dog();`.
    pub fn note_assignment(&mut self, name: &str, value: ExprIx) {
        match self.bound(name) {
            Some(local) if self.facts[local].meaning == Meaning::Local(ExprIx::UNKNOWN) => {
                self.facts[local].meaning = Meaning::Local(value);
            }
            _ => self.refine_local(name, value),
        }
    }

    /// Fills what is unknown about a local that started out empty from `by`.
    fn refine_local(&mut self, name: &str, by: ExprIx) {
        let Some(binding) = self.bound(name) else { return };
        let Meaning::Local(value) = self.facts[binding].meaning else { return };
        let inner = |&value: &ExprIx| match self.facts[value] {
            Expr::Refine { value, .. } => Some(value),
            _ => None,
        };
        let layers: Vec<_> = std::iter::successors(Some(value), inner).collect();
        let may_be_empty = match &self.facts[layers[layers.len() - 1]] {
            Expr::Collection { items, .. } => items.is_empty(),
            Expr::Call { arguments, .. } | Expr::New { arguments, .. } => arguments.len() <= 1,
            Expr::Name { name, .. } => name == "None",
            _ => false,
        };
        if may_be_empty && layers.len() <= MAX_REFINEMENTS {
            self.facts[binding].meaning = Meaning::Local(self.add(Expr::Refine { value, by }));
        }
    }
}
