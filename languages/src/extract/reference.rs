//! Recording the uses of names.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Reference, Usage};

use super::extractor::{Extractor, Walk};
use super::tree::Node;

impl<L> Extractor<'_, L>
where
    Self: Walk,
{
    /// Records a use of the name at `at`.
    pub fn refer(&mut self, expr: ExprIx, kind: ReferenceKind, at: Node<'_>) -> ExprIx {
        // Error recovery invents empty names.
        if !at.text().is_empty() {
            let (from, position) = (self.here.symbol, self.position(at));
            let usage = Usage::Other(kind);
            self.facts.references.push(Reference { expr, usage, from, position });
        }
        expr
    }

    pub fn use_name(&mut self, node: Node<'_>, kind: ReferenceKind) -> ExprIx {
        let name = self.name(node);
        self.refer(name, kind, node)
    }

    pub fn use_member(
        &mut self,
        object: ExprIx,
        name: Option<Node<'_>>,
        kind: ReferenceKind,
    ) -> ExprIx {
        let Some(name) = name else { return ExprIx::UNKNOWN };
        let member = self.member(object, name.text());
        self.refer(member, kind, name)
    }

    pub fn use_label(&mut self, owner: ExprIx, node: Node<'_>, kind: ReferenceKind) {
        let name = self.name(node);
        let label = self.add(Expr::Label { owner, name });
        self.refer(label, kind, node);
    }

    /// Says how the name that was just walked as `expr` is really used.
    pub fn reclassify(&mut self, expr: ExprIx, kind: ReferenceKind) {
        if let Some(reference) = self.reference_to(expr).filter(|found| found.usage != Usage::Call)
        {
            reference.usage = Usage::Other(kind);
        }
    }

    /// Adds a second use of the name that `expr` spells, calls or instantiates.
    pub fn also_refer(&mut self, expr: ExprIx, kind: ReferenceKind) {
        let (Expr::Call { callee, .. } | Expr::New { class: callee, .. }) = self.facts[expr] else {
            return self.reclassify(expr, kind);
        };
        if let Some(call) = self.reference_to(expr).cloned() {
            let usage = Usage::Other(kind);
            self.facts.references.push(Reference { expr: callee, usage, ..call });
        }
    }

    /// Runs `walk` for its expression alone, keeping none of the references that it finds.
    pub fn silently<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.facts.references.len();
        let result = walk(self);
        self.facts.references.truncate(known);
        result
    }

    /// Records a call or an instantiation that the syntax at `at` makes without naming it.
    pub fn call_implicitly(&mut self, call: ExprIx, at: Node<'_>) {
        let (from, position) = (self.here.symbol, self.position(at));
        self.facts.implicit_calls.push(Reference {
            expr: call,
            usage: Usage::Call,
            from,
            position,
        });
    }

    /// Records that `lamp.level += 1` runs a getter before it writes.
    pub fn read_implicitly(&mut self, member: ExprIx, at: Node<'_>) {
        let (from, position) = (self.here.symbol, self.position(at));
        let usage = Usage::Other(ReferenceKind::Read);
        self.facts.implicit_calls.push(Reference { expr: member, usage, from, position });
    }

    /// Calls what was just walked as `callee`.
    pub fn call<'t>(&mut self, callee: ExprIx, nodes: impl Iterator<Item = Node<'t>>) -> ExprIx {
        let (call, arguments) = self.arguments(callee, nodes);
        self.facts[call] = Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN };
        call
    }

    /// Instantiates what was just walked as `class`.
    pub fn construct<'t>(
        &mut self,
        class: ExprIx,
        nodes: impl Iterator<Item = Node<'t>>,
    ) -> ExprIx {
        let (call, arguments) = self.arguments(class, nodes);
        self.facts[call] = Expr::New { class, arguments };
        call
    }

    fn arguments<'t>(
        &mut self,
        callee: ExprIx,
        nodes: impl Iterator<Item = Node<'t>>,
    ) -> (ExprIx, Box<[ExprIx]>) {
        // A closure among the arguments needs the call's index before the call is complete.
        let call = self.add(Expr::Unknown);
        // In `make()()`, the name belongs to the inner call.
        if let Some(reference) =
            self.reference_to(callee).filter(|found| found.usage != Usage::Call)
        {
            (reference.expr, reference.usage) = (call, Usage::Call);
        }
        let arguments = nodes.zip(0..).map(|(node, argument)| {
            let mut expected = ExprIx::UNKNOWN;
            if Self::is_contextual(node) {
                expected = self.add(Expr::Expected { call, argument });
            }
            self.value_as(node, expected)
        });
        (call, arguments.collect())
    }

    fn reference_to(&mut self, mut expr: ExprIx) -> Option<&mut Reference> {
        while let Expr::Apply { base, .. } | Expr::Narrow { subject: base, .. } = self.facts[expr] {
            expr = base;
        }
        // Whatever was recorded after it has a later expression.
        let references = self.facts.references.iter_mut().rev();
        references.take_while(|reference| reference.expr >= expr).find(|found| found.expr == expr)
    }
}
