//! Ruby: calls, and what `self` is in the blocks that they take.

use kg_model::ReferenceKind;
use kg_model::facts::{BaseKind, Expr, ExprIx, Projection, ScopeKind};

use super::suite::test_closure;
use super::{Ruby, is_class_maker, is_constant, spelled};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// They run their block with another `self`.
const EVALUATORS: &[&str] = &[
    "instance_eval",
    "instance_exec",
    "class_eval",
    "class_exec",
    "module_eval",
    "module_exec",
    "define_method",
    "define_singleton_method",
    "refine",
];
/// In a class's body, any other method may keep its block for later.
const ITERATORS: &[&str] = &[
    "each",
    "each_pair",
    "each_key",
    "each_value",
    "each_with_index",
    "each_with_object",
    "map",
    "flat_map",
    "select",
    "reject",
    "inject",
    "tap",
    "times",
];
/// Minitest and Rails run their block in an instance of the class.
const TEST_BLOCKS: &[&str] = &["test", "setup", "teardown"];

impl Extractor<'_, Ruby> {
    pub(super) fn identifier(&mut self, node: Node<'_>) -> ExprIx {
        if self.local_since(self.state.body.frame, node.text()).is_some() {
            return self.name(node);
        }
        let is_special = matches!(node.text(), "it" | "_1" | "_2" | "__FILE__" | "__LINE__");
        if is_special { ExprIx::UNKNOWN } else { self.bare_call(node, node) }
    }

    pub(super) fn method_call(&mut self, node: Node<'_>) -> ExprIx {
        let method = node.field("method");
        let Some(receiver) = node.field("receiver") else {
            return method.map_or(ExprIx::UNKNOWN, |method| self.bare_call(method, node));
        };
        let object = self.value(receiver);
        self.heredocs_within(node);
        let callee = match (method.map_or("call", Node::text), method) {
            ("class", _) => return self.class_of(object),
            ("new", Some(at)) => {
                let is_named = is_constant(receiver) && !is_class_maker(node);
                return self.creation(object, is_named, at, node);
            }
            ("extend", _) if self.extends_includer(node) => return ExprIx::UNKNOWN,
            (name, at) => {
                let member = self.member(object, name);
                self.refer(
                    member,
                    ReferenceKind::Value,
                    at.or(node.field("operator")).unwrap_or(node),
                )
            }
        };
        self.call(callee, parts(node))
    }

    /// A method of `self`, or else one of the top level.
    pub(super) fn own_method(&mut self, name: &str, at: Node<'_>) -> ExprIx {
        let mut callee = self.name_at(name, at.start());
        if self.here.this != ExprIx::UNKNOWN {
            callee = self.add(Expr::Label { owner: self.here.this, name: callee });
        }
        self.refer(callee, ReferenceKind::Value, at)
    }

    /// Walks the block of a call, or a lambda.
    pub(super) fn given_block(&mut self, block: Node<'_>, expected: ExprIx) -> ExprIx {
        let call = block.parent().filter(|it| it.is("call") && !block.is("lambda"));
        let name = call.map_or("", |it| it.field_text("method"));
        let has_receiver = call.is_some_and(|it| it.field("receiver").is_some());
        if let Some(callback) = self.callback_block(block) {
            return callback;
        }
        let is_declarative = self.state.body.method.is_none()
            && (self.here.this == ExprIx::UNKNOWN || self.is_self_a_class());
        let keeps_self = match is_declarative {
            _ if EVALUATORS.contains(&name) || call.is_some_and(is_class_maker) => false,
            true => has_receiver && ITERATORS.contains(&name),
            false => true,
        };
        if keeps_self {
            return self.block(block, expected);
        }
        self.in_body(|this| {
            let is_instance = (name == "define_method" || TEST_BLOCKS.contains(&name))
                && !has_receiver
                && this.is_self_a_class()
                && this.is_in_class_body();
            let members = this.here.members.filter(|_| is_instance);
            this.here.this = members.map_or(ExprIx::UNKNOWN, |it| this.add(Expr::This(it)));
            this.state.body.definitions = this.open(ScopeKind::Block);
            (this.state.body.method, this.state.body.defines_statics) = (None, false);
            if let (Some(call), "describe" | "context") = (call, name) {
                this.described_class(call);
            }
            // Inside a method, `test` and `context` are more likely the project's own.
            match call.and_then(|it| test_closure(it, block)).filter(|_| is_declarative) {
                Some(test) => {
                    this.test_closure(test, block.field("body"), |it| it.block(block, expected))
                }
                None if let Some(task) = call.and_then(rake_task) => {
                    this.named_closure(&task, block, |it| it.block(block, expected))
                }
                None => this.block(block, expected),
            }
        })
    }

    fn bare_call(&mut self, method: Node<'_>, call: Node<'_>) -> ExprIx {
        let name = method.text();
        if self.class_macro(name, call) {
            return ExprIx::UNKNOWN;
        }
        self.schema_statement(name, call);
        let callee = match name {
            "super" => self.super_method(method),
            "new" if self.is_self_a_class() => {
                return self.creation(self.here.this, false, method, call);
            }
            "raise" | "fail" => return self.raise(call),
            "require" | "require_relative" | "load" | "autoload"
                if self.require(name, call).is_some() =>
            {
                return ExprIx::UNKNOWN;
            }
            _ => self.own_method(name, method),
        };
        let result = self.call(callee, parts(call));
        if matches!(name, "let" | "let!" | "subject") && self.here.this == ExprIx::UNKNOWN {
            self.example_value(call, result);
        }
        result
    }

    /// `is_named` says that `class` is a constant, whose use was just recorded.
    fn creation(&mut self, class: ExprIx, is_named: bool, at: Node<'_>, call: Node<'_>) -> ExprIx {
        let class = match self.facts[class] {
            _ if is_named => class,
            Expr::Name { .. } if !is_class_maker(call) => {
                self.refer(class, ReferenceKind::Value, at)
            }
            Expr::TypeOf(instance) if matches!(self.facts[instance], Expr::This(_)) => {
                let class = self.add(Expr::TypeOf(instance));
                self.refer(class, ReferenceKind::Value, at)
            }
            _ => {
                let callee = self.member(class, "new");
                self.refer(callee, ReferenceKind::Value, at);
                return self.call(callee, parts(call));
            }
        };
        self.construct(class, parts(call))
    }

    fn class_of(&mut self, object: ExprIx) -> ExprIx {
        match self.facts[object] {
            Expr::TypeOf(_) => ExprIx::UNKNOWN,
            _ => self.add(Expr::TypeOf(object)),
        }
    }

    fn raise(&mut self, call: Node<'_>) -> ExprIx {
        let mut arguments = parts(call);
        let Some(first) = arguments.next() else { return ExprIx::UNKNOWN };
        let mut raised = self.value(first);
        if is_constant(first) {
            raised = self.construct(raised, std::iter::empty());
        }
        if matches!(self.facts[raised], Expr::New { .. }) {
            self.also_refer(raised, ReferenceKind::Raise);
        }
        self.values(arguments);
        ExprIx::UNKNOWN
    }

    /// In `self.included(base)`, `base.extend(M)` gives the methods of `M` to whoever includes this.
    fn extends_includer(&mut self, call: Node<'_>) -> bool {
        let is_in_hook = self.state.body.method.is_some_and(|it| self.facts[it].name == "included");
        let module = call.items("arguments").next().filter(|&it| is_constant(it));
        let (true, Some(module), Some(class)) = (is_in_hook, module, self.state.body.class) else {
            return false;
        };
        let types = self.types(call.items("arguments"));
        self.inside(class, |this| {
            types.iter().for_each(|&ty| this.add_base(ty, BaseKind::Singleton, module));
        });
        true
    }

    /// What RSpec calls the class that a group describes.
    fn described_class(&mut self, call: Node<'_>) {
        if let Some(written) = call.items("arguments").next().filter(|&it| is_constant(it)) {
            let class = self.silently(|this| this.value(written));
            self.bind_local("described_class", 0, class);
        }
    }

    /// RSpec's `let(:name) { value }` is like a local of its group.
    fn example_value(&mut self, call: Node<'_>, result: ExprIx) {
        let Expr::Call { arguments, .. } = &self.facts[result] else { return };
        let (Some(&block), Some(_)) = (arguments.last(), call.field("block")) else { return };
        let value = self.project(block, Projection::Result);
        self.bind_local(
            call.items("arguments").next().and_then(spelled).unwrap_or("subject"),
            0,
            value,
        );
    }
}

/// `task db:seed` for a `task :seed` inside `namespace :db`.
fn rake_task(call: Node<'_>) -> Option<String> {
    const MAX_LEVELS: usize = 32;
    fn name_in<'t>(call: Node<'t>, method: &str) -> Option<&'t str> {
        let is_its = call.field_text("method") == method && call.field("receiver").is_none();
        let first = call.items("arguments").next().filter(|_| is_its)?;
        let key = first.field("key").filter(|_| first.is("pair")).unwrap_or(first);
        spelled(key).or(key.is("hash_key_symbol").then(|| key.text()))
    }
    let own = name_in(call, "task")?;
    let around = std::iter::successors(call.parent(), |it| it.parent()).take(MAX_LEVELS);
    let mut names =
        Vec::from_iter([own].into_iter().chain(around.filter_map(|it| name_in(it, "namespace"))));
    names.reverse();
    Some(format!("task {}", names.join(":")))
}

/// The arguments of a call, and then its block.
pub(super) fn parts(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.items("arguments").chain(call.field("block"))
}
