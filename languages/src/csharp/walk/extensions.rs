//! C#: members that extend another type, by a `this` parameter or from an `extension` block.

use kg_model::SymbolIx;
use kg_model::facts::{
    BindingIx, CallableIx, Expr, ExprIx, Meaning, Receiver, ScopeIx, Visibility, protocol,
};

use super::types::spelled;
use super::{CSharp, identifier};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// What the members of an `extension` block share.
pub(super) struct Block {
    receiver: ExprIx,
    generics: Vec<BindingIx>,
    /// The receiver's type as an id has it.
    pub spelling: String,
}

impl Extractor<'_, CSharp> {
    /// `extension(Receiver name) { … }`.
    pub(super) fn extension_block(&mut self, node: Node<'_>) {
        self.in_block(|this| {
            let generics = this.generics(node);
            let parameter = node.child("receiver_parameter");
            let written = parameter.and_then(|it| it.field("type"));
            let receiver = this.ty(written);
            let value = this.add(Expr::Instance(receiver));
            if let Some(name) = parameter.and_then(|it| it.field("name")) {
                this.bind_local(identifier(name), 0, value);
            }
            let spelling = written.map(spelled).unwrap_or_default();
            let outer = this.state.extension.replace(Block { receiver, generics, spelling });
            this.value(node.child("extension_body"));
            this.state.extension = outer;
        });
    }

    /// The class is for `using static`, and the namespace for every other way to see it.
    pub(super) fn bind_extension(&mut self, name: &str, symbol: SymbolIx) {
        let namespace = self.state.namespace.unwrap_or(ScopeIx::FILE);
        let is_private = self.facts[symbol].visibility == Visibility::Private;
        let class = self.here.members.unwrap_or(self.here.scope);
        for scope in std::iter::once(class).chain((!is_private).then_some(namespace)) {
            self.bind_in(scope, &protocol::extension(name), 0, Meaning::Symbol(symbol));
        }
    }

    /// Gives the current symbol the receiver of its block. That of a static member is the type itself.
    pub(super) fn extend(&mut self, callable: CallableIx, block: &Block) {
        let (extends, receiver) = match self.facts[self.here.symbol].is_static {
            true => (self.add(Expr::TypeOf(block.receiver)), Receiver::Implicit),
            false => (block.receiver, Receiver::Explicit),
        };
        let shape = &mut self.facts[callable];
        (shape.extends, shape.receiver) = (Some(extends), receiver);
        shape.generics.splice(0..0, block.generics.iter().copied());
    }
}
