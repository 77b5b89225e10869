//! What a local or a field that starts out empty holds, going by what later code puts into it.

use kg_model::facts::{BindingIx, Expr, ExprIx, Meaning};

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

    /// Notes that `holder` is given `value`, unless it is a local or `value` cannot be the project's.
    pub fn note_store(&mut self, mut holder: ExprIx, value: ExprIx) {
        while let Expr::Narrow { subject, .. } = self.facts[holder] {
            holder = subject;
        }
        let is_local = |it: BindingIx| matches!(self.facts[it].meaning, Meaning::Local(_));
        let is_shared = match &self.facts[holder] {
            Expr::Name { name, .. } => !self.bound(name).is_some_and(is_local),
            other => matches!(other, Expr::Member { .. }),
        };
        if is_shared && value != ExprIx::UNKNOWN && self.facts[value].literal().is_none() {
            self.facts.stores.push((holder, value));
        }
    }

    /// Notes that `holder` is a collection of `ty` with `item` in it, under `key` if it is a map.
    pub fn note_stored_item(
        &mut self,
        holder: ExprIx,
        ty: &str,
        key: Option<ExprIx>,
        item: ExprIx,
    ) {
        if item != ExprIx::UNKNOWN && self.facts[item].literal().is_none() {
            let entry = key.map_or(item, |key| self.add(Expr::Tuple([key, item].into())));
            let collection = self.collection(ty, &[entry]);
            self.note_store(holder, collection);
        }
    }

    /// Notes what `app.plugins.append(plugin)` or `this.routes.set(path, route)` stores.
    pub fn note_storing_call(&mut self, call: ExprIx, list_type: &str, map_type: &str) {
        let Expr::Call { callee, arguments, .. } = &self.facts[call] else { return };
        let &Expr::Member { object, ref name, .. } = &self.facts[*callee] else { return };
        match (name.as_str(), &arguments[..]) {
            ("set" | "setdefault", &[key, item]) => {
                self.note_stored_item(object, map_type, Some(key), item)
            }
            ("append" | "add" | "push" | "unshift", &[item]) | ("insert", &[_, item]) => {
                self.note_stored_item(object, list_type, None, item)
            }
            ("extend", &[items]) => self.note_store(object, items),
            _ => {}
        }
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
