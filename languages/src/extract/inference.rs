//! What later code shows about a value: a test of its type, or what is put into it.

use std::ops::Range;

use kg_model::facts::{Binding, Expr, ExprIx, Meaning};

use super::extractor::{Extractor, Walk};
use super::tree::Node;

/// How much of a condition is searched for tests of a type.
pub(crate) const MAX_CONDITION_TERMS: usize = 16;
/// How many tests of members, such as `self.node`, are remembered.
const MAX_NARROWED_MEMBERS: usize = 16;
/// How many later uses may add to what a local holds.
const MAX_REFINEMENTS: usize = 3;
const INSERTING_METHODS: &[&str] = &["push", "push_back", "append", "add", "insert", "set"];

pub(crate) struct NarrowedMember {
    spelling: Box<str>,
    range: Range<u32>,
    ty: ExprIx,
    holds: bool,
}

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// Records whether `subject`, a name or a member, is a `ty` while the code in `range` runs.
    pub fn narrow(&mut self, subject: Node<'_>, ty: ExprIx, holds: bool, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        if subject.first().is_some() {
            self.narrowed.retain(|test| test.range.end > subject.start());
            if self.narrowed.len() == MAX_NARROWED_MEMBERS {
                self.narrowed.remove(0);
            }
            return self.narrowed.push(NarrowedMember {
                spelling: subject.text().into(),
                range,
                ty,
                holds,
            });
        }
        let name = subject.text().into();
        let subject = self.name(subject);
        let meaning = Meaning::Local(self.add(Expr::Narrow { subject, ty, holds }));
        let (scope, from, until) = (self.here.scope, range.start, range.end);
        self.facts.add_binding(Binding { name, scope, from, until, dormant: false, meaning });
    }

    /// The value of the member at `node`, with what tests around it have shown.
    pub fn narrowed(&mut self, node: Node<'_>, subject: ExprIx) -> ExprIx {
        let applies = |test: &&NarrowedMember| {
            test.range.contains(&node.start()) && *test.spelling == *node.text()
        };
        match self.narrowed.iter().rfind(applies) {
            Some(&NarrowedMember { ty, holds, .. }) => {
                self.add(Expr::Narrow { subject, ty, holds })
            }
            None => subject,
        }
    }

    /// If `call` puts something into a local that started out empty, the local holds such things.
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

    /// A local that was declared without a value, or with an empty one, holds what it is given.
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
