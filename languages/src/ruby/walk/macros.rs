//! Ruby: the calls that declare something, such as `include`, `attr_reader` and `require`.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, Visibility};
use kg_model::{ReferenceKind, SymbolIx};

use super::{Ruby, commented, is_constant, spelled};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Ruby> {
    /// Whether the call of `name` without a receiver was one of them.
    pub(super) fn class_macro(&mut self, name: &str, call: Node<'_>) -> bool {
        if !self.is_in_class_body() {
            return false;
        }
        let (is_static, mut arguments) = (self.state.body.defines_statics, call.items("arguments"));
        match name {
            "include" | "prepend" if !is_static => self.mixins(call, BaseKind::Implements),
            "include" | "prepend" | "extend" => self.mixins(call, BaseKind::Singleton),
            "attr" | "attr_reader" | "attr_writer" | "attr_accessor" => {
                arguments.for_each(|it| _ = self.attribute(name, it, call));
            }
            "public" => self.restrict(call, Visibility::Public, is_static),
            "protected" => self.restrict(call, Visibility::Restricted, is_static),
            "private" => self.restrict(call, Visibility::Private, is_static),
            "private_class_method" => self.restrict(call, Visibility::Private, true),
            "module_function" => {
                self.extend_with(self.state.body.class, call);
                self.restrict(call, Visibility::Public, false);
            }
            "alias_method" => {
                return self.method_alias(arguments.next(), arguments.next(), call).is_some();
            }
            "define_method" => return self.define_method(call).is_some(),
            "delegate" | "def_delegators" => return self.delegation(name, call).is_some(),
            _ => return !is_static && self.rails_macro(name, call).is_some(),
        }
        true
    }

    pub(super) fn require(&mut self, name: &str, call: Node<'_>) -> Option<()> {
        let argument = call.items("arguments").nth(usize::from(name == "autoload"))?;
        let path = match (name, spelled(argument)) {
            ("require_relative", path) => format!("./{}", path?),
            (_, Some(path)) => path.into(),
            _ => format!("./{}", beside_this_file(argument)?),
        };
        let module = self.add(Expr::Module(path.into()));
        self.import(module, argument, false, name == "autoload" || self.here.callable.is_some());
        Some(())
    }

    pub(super) fn struct_fields(&mut self, maker: Node<'_>) {
        let name = match maker.field_text("receiver") {
            "Struct" => "attr_accessor",
            "Data" => "attr_reader",
            _ => return,
        };
        for field in maker.items("arguments") {
            self.attribute(name, field, field);
        }
    }

    /// Lends a module's methods to the current class or module itself.
    pub(super) fn extend_with(&mut self, module: Option<SymbolIx>, at: Node<'_>) {
        let Some(module) = module else { return };
        let module = self.add(Expr::Symbol(module));
        self.add_base(module, BaseKind::Singleton, at);
    }

    pub(super) fn method_alias(
        &mut self,
        new: Option<Node<'_>>,
        old: Option<Node<'_>>,
        node: Node<'_>,
    ) -> Option<()> {
        let text =
            |it| if node.is("alias") { spelled(it).or(Some(it.text())) } else { spelled(it) };
        let (new, old) = (new.filter(|it| !it.is("global_variable"))?, old?);
        let (name, target) = (text(new)?, text(old)?);
        let symbol = self.declare_made(name, new, node, "alias")?;
        self.in_method(symbol, |this| {
            let callee = this.own_method(target, old);
            this.call(callee, std::iter::empty())
        });
        Some(())
    }

    fn mixins(&mut self, call: Node<'_>, kind: BaseKind) {
        let modules: Vec<_> = call.items("arguments").collect();
        // The first of one call's arguments is searched first, and bases are reversed at the end.
        for module in modules.into_iter().rev() {
            if module.is("self") {
                self.extend_with(self.state.body.class, module);
            } else {
                let ty = self.ty(module);
                let ty = if is_constant(module) { ty } else { ExprIx::UNKNOWN };
                self.add_base(ty, kind, module.field("name").unwrap_or(module));
            }
        }
    }

    fn attribute(&mut self, maker: &str, written: Node<'_>, call: Node<'_>) -> Option<()> {
        let Some(name) = spelled(written) else {
            self.value(written);
            return None;
        };
        let accessors = [
            (maker != "attr_writer", name.to_owned(), ReferenceKind::Read),
            (
                matches!(maker, "attr_writer" | "attr_accessor"),
                format!("{name}="),
                ReferenceKind::Write,
            ),
        ];
        for (_, accessor, usage) in accessors.into_iter().filter(|(is_made, ..)| *is_made) {
            let symbol = self.declare_made(&accessor, written, call, maker)?;
            self.in_method(symbol, |this| match this.variable(&format!("@{name}")) {
                Some((variable, _)) => this.refer(variable, usage, written),
                None => ExprIx::UNKNOWN,
            });
        }
        Some(())
    }

    fn define_method(&mut self, call: Node<'_>) -> Option<()> {
        let (written, block) = (call.items("arguments").next()?, call.field("block")?);
        let name = spelled(written)?;
        let declaration = Declaration { name, ..Declaration::named(written, call)? };
        let symbol =
            self.declare_method(declaration.starting_at(commented(call)).up_to(Some(block)));
        self.in_method(symbol, |this| {
            this.parameters(block, ExprIx::UNKNOWN);
            this.value(block.field("body"))
        });
        Some(())
    }

    /// `delegate :a, :b, to: :target` and `def_delegators :target, :a, :b`.
    fn delegation(&mut self, maker: &str, call: Node<'_>) -> Option<()> {
        let is_delegate = maker == "delegate";
        let target =
            if is_delegate { option(call, "to")? } else { call.items("arguments").next()? };
        let held = spelled(target)?;
        let prefix = match option(call, "prefix").filter(|it| !it.is("false")) {
            Some(given) if given.is("true") => format!("{held}_"),
            Some(given) => format!("{}_", spelled(given)?),
            None => String::new(),
        };
        for written in call.items("arguments").skip(usize::from(!is_delegate)) {
            let Some(name) = spelled(written) else {
                self.value(written);
                continue;
            };
            let symbol = self.declare_made(&format!("{prefix}{name}"), written, call, maker)?;
            self.in_method(symbol, |this| {
                let object = if held.starts_with('@') {
                    let variable = this.variable(held).map_or(ExprIx::UNKNOWN, |(it, _)| it);
                    this.refer(variable, ReferenceKind::Value, target)
                } else {
                    let getter = this.own_method(held, target);
                    this.call(getter, std::iter::empty())
                };
                let callee = this.member(object, name);
                this.refer(callee, ReferenceKind::Value, written);
                this.call(callee, std::iter::empty())
            });
        }
        Some(())
    }

    /// A method without a `def`, which has its maker as a decorator.
    fn declare_made(
        &mut self,
        name: &str,
        written: Node<'_>,
        call: Node<'_>,
        maker: &str,
    ) -> Option<SymbolIx> {
        let declaration = Declaration { name, ..Declaration::named(written, written)? };
        let symbol = self.declare_method(declaration.starting_at(commented(call)));
        self.facts.description_mut(symbol).signature = format!("{maker} {}", written.text());
        self.facts[symbol].decorators.push(maker.into());
        Some(symbol)
    }

    /// `private`, `private def name` or `private :name`.
    fn restrict(&mut self, call: Node<'_>, visibility: Visibility, is_static: bool) {
        let outer = std::mem::replace(&mut self.state.body.visibility, visibility);
        for argument in call.items("arguments") {
            let name = spelled(argument).unwrap_or_else(|| {
                self.value(argument);
                argument.field_text("name")
            });
            let key = (self.state.body.definitions, name.into(), is_static);
            if let Some(&binding) = self.state.methods.get(&key)
                && let Meaning::Symbol(method) = self.facts[binding].meaning
            {
                self.facts[method].visibility = visibility;
            }
        }
        if call.field("arguments").is_some() {
            self.state.body.visibility = outer;
        }
    }
}

/// The value of `key: value` or `:key => value` among the arguments.
pub(super) fn option<'t>(call: Node<'t>, key: &str) -> Option<Node<'t>> {
    let mut arguments = call.items("arguments");
    arguments.find(|it| it.field_text("key").trim_start_matches(':') == key)?.field("value")
}

/// `File.expand_path("x", __dir__)` and its like, as a path from this file's folder.
fn beside_this_file(call: Node<'_>) -> Option<String> {
    let mut arguments = call.items("arguments").filter(|_| call.field_text("receiver") == "File");
    let (first, second) = (arguments.next()?, arguments.next()?);
    let (start, path) = match call.field_text("method") {
        "expand_path" => (second, first),
        "join" if arguments.next().is_none() => (first, second),
        _ => return None,
    };
    match start.text() {
        "__dir__" | "File.dirname(__FILE__)" => spelled(path).map(String::from),
        "__FILE__" => spelled(path)?.strip_prefix("../").map(String::from),
        _ => None,
    }
}
