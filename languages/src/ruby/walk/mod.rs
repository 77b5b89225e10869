//! Ruby: classes, modules and constants.

mod call;
mod expression;
mod flow;
mod literal;
mod macros;
mod method;
mod rails;
mod schema;
mod suite;
mod yard;

use kg_model::facts::{BaseKind, BindingIx, Expr, ExprIx, Meaning, ScopeIx, ScopeKind, Visibility};
use kg_model::{FileFacts, Language, Name, ReferenceKind, SymbolIx, SymbolKind};
use rustc_hash::FxHashMap;

use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::{Node, ParseFailure};

pub(super) const BRANCHES: &[&str] = &[
    "elsif",
    "if",
    "unless",
    "while",
    "until",
    "for",
    "when",
    "in_clause",
    "rescue",
    "conditional",
    "&&",
    "||",
    "and",
    "or",
];

pub(super) const PLACES: &[(&str, &str)] = &[("", "\n"), ("begin\n", "\nend\n"), ("{ ", " }\n")];

/// A class with a longer name is left out, since each of its members repeats that.
const MAX_PATH_BYTES: usize = 512;

#[derive(Default)]
pub(super) struct Ruby {
    body: Body,
    /// The definition of each method that runs, by its scope, its name and whether it is static.
    methods: FxHashMap<(ScopeIx, Name, bool), BindingIx>,
}

/// What holds within one class, method or block.
#[derive(Clone)]
struct Body {
    /// The innermost class or module around it, which holds its constants.
    class: Option<SymbolIx>,
    /// The locals of older scopes are out of sight.
    frame: ScopeIx,
    /// Where `def` puts a method.
    definitions: ScopeIx,
    /// Within `class << self`.
    defines_statics: bool,
    visibility: Visibility,
    /// The method that `super` continues.
    method: Option<SymbolIx>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            class: None,
            frame: ScopeIx::FILE,
            definitions: ScopeIx::FILE,
            defines_statics: false,
            visibility: Visibility::Public,
            method: None,
        }
    }
}

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    read_embedded(language, source, source)
}

/// `code` is `source` with all that is not Ruby blanked.
pub(super) fn read_embedded(
    language: Language,
    source: &str,
    code: &str,
) -> Result<FileFacts, ParseFailure> {
    let tree = crate::extract::parse(super::RUBY, source, code)?;
    let mut walk = Extractor::new(language, &tree, Ruby::default());
    walk.share("");
    walk.open(ScopeKind::Block);
    walk.walk_children(tree.root());
    Ok(walk.finish(&tree))
}

impl Extractor<'_, Ruby> {
    /// As [`Self::restoring`], for the body's state too.
    fn in_body<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.body.clone();
        let result = self.restoring(walk);
        self.state.body = outer;
        result
    }

    fn class(&mut self, node: Node<'_>, kind: SymbolKind) -> Option<()> {
        let name = node.field("name")?;
        let superclass = node.field("superclass").and_then(Node::first);
        let signature_end = superclass.unwrap_or(name).end();
        let symbol = self.declare_constant(kind, name, node, signature_end)?;
        self.class_body(symbol, superclass, node.field("body"));
        // By a convention that Rails enforces, a class that includes a module gets these too.
        if name.text() == "ClassMethods" && self.facts[self.here.symbol].kind == SymbolKind::Trait {
            self.extend_with(Some(symbol), name);
        }
        Some(())
    }

    fn class_body(
        &mut self,
        symbol: SymbolIx,
        superclass: Option<Node<'_>>,
        body: Option<Node<'_>>,
    ) {
        self.inside(symbol, |this| {
            this.in_body(|this| {
                let fields = superclass.filter(|&it| is_class_maker(it));
                if let Some(superclass) = superclass {
                    this.superclass(superclass);
                }
                let members = this.open_own_members();
                let path = this.facts[symbol].qualified_name.clone();
                this.share(&path);
                this.facts[symbol].is_partial = true;
                this.here.callable = None;
                this.here.this = this.add(Expr::TypeOf(this.here.this));
                let frame = this.open(ScopeKind::Block);
                this.state.body =
                    Body { class: Some(symbol), frame, definitions: members, ..Body::default() };
                fields.into_iter().for_each(|maker| this.struct_fields(maker));
                this.value(body);
                // The module that is included last is searched first, and the superclass after all.
                let bases = &mut this.facts[symbol].bases;
                bases.reverse();
                // The engine searches these from the last.
                let lending =
                    bases.extract_if(.., |it| it.kind == BaseKind::Singleton).collect::<Vec<_>>();
                bases.extend(lending.into_iter().rev());
            })
        });
    }

    fn superclass(&mut self, node: Node<'_>) {
        let is_made = is_class_maker(node);
        let base = match node.field_text("receiver") {
            "Class" if is_made => node.items("arguments").next(),
            "Module" if is_made => None,
            _ if is_made => node.field("receiver"),
            _ => Some(node),
        };
        let Some(base) = base else { return };
        let ty = self.restoring(|this| {
            // In `class Error < Error`, the new class is not there yet.
            if base.text() == this.facts[this.here.symbol].name
                && let Some(outer) = this.here.members.and_then(|it| this.facts[it].parent)
            {
                this.here.scope = outer;
            }
            this.ty(base)
        });
        self.add_base(ty, BaseKind::Extends, base.field("name").unwrap_or(base));
    }

    fn singleton_class(&mut self, node: Node<'_>) {
        let is_own = self.is_own_class(node.field("value"));
        self.in_body(|this| {
            let frame = this.open(ScopeKind::Block);
            this.here.this = ExprIx::UNKNOWN;
            let body = &mut this.state.body;
            (body.frame, body.visibility, body.defines_statics) =
                (frame, Visibility::Public, is_own);
            body.definitions = if is_own { body.definitions } else { frame };
            this.value(node.field("body"));
        });
    }

    /// Whether `node` is the class whose body this is. Anything else is walked.
    fn is_own_class(&mut self, node: Option<Node<'_>>) -> bool {
        let (written, class) = (node.map_or("", Node::text), self.state.body.class);
        let is_own = self.is_in_class_body()
            && class.is_some_and(|it| written == "self" || written == self.facts[it].name);
        if !is_own {
            self.value(node);
        }
        is_own
    }

    /// Whether definitions here become members of the class around them.
    fn is_in_class_body(&self) -> bool {
        self.state.body.method.is_none() && Some(self.state.body.definitions) == self.here.members
    }

    fn constant_assignment(
        &mut self,
        node: Node<'_>,
        name: Node<'_>,
        initialiser: Option<Node<'_>>,
    ) -> Option<()> {
        if let Some(maker) = initialiser.filter(|&it| is_class_maker(it)) {
            let is_module = maker.field_text("receiver") == "Module";
            let kind = if is_module { SymbolKind::Trait } else { SymbolKind::Class };
            let block = maker.field("block");
            let symbol =
                self.declare_constant(kind, name, node, block.map_or(node.end(), Node::start))?;
            self.class_body(symbol, Some(maker), block.and_then(|it| it.field("body")));
            return Some(());
        }
        let end = Declaration::named(name, node)?.with_short_value(initialiser).signature_end;
        let symbol = self.declare_constant(SymbolKind::Constant, name, node, end)?;
        self.facts[symbol].is_static = true;
        self.facts[symbol].value = Some(self.inside(symbol, |this| this.value(initialiser)));
        Some(())
    }

    fn declare_constant(
        &mut self,
        kind: SymbolKind,
        written: Node<'_>,
        node: Node<'_>,
        signature_end: u32,
    ) -> Option<SymbolIx> {
        let declaration = Declaration::named(written.field("name").unwrap_or(written), node)?;
        let declaration = Declaration { signature_end, ..declaration }.starting_at(commented(node));
        self.value(written.field("scope"));
        let path = self.owner_path(written);
        if path.len() > MAX_PATH_BYTES {
            return None;
        }
        let symbol = self.restoring(|this| {
            this.here.scope = this.here.members.unwrap_or(ScopeIx::FILE);
            if written.is("scope_resolution") {
                this.open_namespace(&path);
            }
            this.here.qualifier = path;
            this.declare(kind, declaration)
        });
        self.facts[symbol].visibility = Visibility::Public;
        Some(symbol)
    }

    /// The dotted path of what holds a new constant. In `A::B`, the text alone cannot tell where `A`
    /// is: it is taken to be a module around it that has this name, or else a member of the innermost.
    fn owner_path(&self, written: Node<'_>) -> Name {
        let outer = self.state.body.class.map_or("", |it| self.facts[it].qualified_name.as_str());
        let Some((owner, _)) = written.text().rsplit_once("::") else { return outer.into() };
        let mut parts: Vec<_> = outer.split('.').collect();
        let first = owner.split("::").next().unwrap_or_default();
        let named = parts.iter().rposition(|&it| it == first);
        parts.truncate(if first.is_empty() { 0 } else { named.unwrap_or(parts.len()) });
        parts.extend(owner.split("::"));
        parts.retain(|&it| !it.is_empty() && it != "self");
        parts.join(".").into()
    }

    fn constant(&mut self, node: Node<'_>, kind: ReferenceKind) -> ExprIx {
        let Some(name) = node.field("name") else { return self.use_name(node, kind) };
        let qualifier = match node.field("scope") {
            Some(scope) => self.ty(scope),
            None => self.add(Expr::Namespace(Name::default())),
        };
        let path = self.add(Expr::Path { qualifier, name: name.text().into() });
        self.refer(path, kind, name)
    }

    /// `@name` or `@@name`. `None` where `self` is not known.
    fn variable(&mut self, name: &str) -> Option<(ExprIx, Name)> {
        let is_shared = name.starts_with("@@");
        let members =
            self.here.members.filter(|_| is_shared || self.here.this != ExprIx::UNKNOWN)?;
        // The class has variables of its own, and names that start with `@` are the protocol's.
        let mark = if self.is_self_a_class() && !is_shared { "##" } else { "#" };
        let (object, key) = (self.add(Expr::This(members)), Name::from([mark, name].concat()));
        Some((self.member(object, &key), key))
    }

    fn is_self_a_class(&self) -> bool {
        matches!(self.facts[self.here.this], Expr::TypeOf(_))
    }

    /// The first assignment in each class declares the variable.
    fn assign_variable(&mut self, target: Node<'_>, value: ExprIx) -> Option<()> {
        if self.here.members.is_none() {
            self.rebind(target.text(), target.parent().unwrap_or(target).end(), value);
        }
        let (variable, key) = self.variable(target.text())?;
        let (class, members) = (self.state.body.class?, self.here.members?);
        let field = match self.symbol_in(members, &key) {
            Some(field) => field,
            None => {
                let declaration = Declaration::named(target, target)?;
                let field =
                    self.inside(class, |this| this.declare_unbound(SymbolKind::Field, declaration));
                self.facts[field].is_static = self.is_self_a_class() || key.contains("@@");
                self.facts[field].visibility = Visibility::Restricted;
                self.bind_in(members, &key, 0, Meaning::Symbol(field));
                field
            }
        };
        self.refer(variable, ReferenceKind::Write, target);
        if value != ExprIx::UNKNOWN {
            self.add_possible_value(field, value);
        }
        Some(())
    }
}

fn is_constant(node: Node<'_>) -> bool {
    matches!(node.kind(), "constant" | "scope_resolution")
}

fn is_class_maker(node: Node<'_>) -> bool {
    let called = (node.field_text("receiver"), node.field_text("method"));
    matches!(called, ("Class" | "Module" | "Struct", "new") | ("Data", "define"))
}

/// The node that the comment above a definition stands before.
fn commented(node: Node<'_>) -> Node<'_> {
    let list = node.parent().filter(|it| it.is("argument_list"));
    let call = list.and_then(Node::parent).filter(|it| it.field("receiver").is_none());
    let node = call.unwrap_or(node);
    node.parent().filter(|it| it.is("body_statement") && it.start() == node.start()).unwrap_or(node)
}

/// The text of a symbol, or of a string without interpolation.
fn spelled(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        "simple_symbol" => node.text().strip_prefix(':'),
        "string" | "delimited_symbol" if node.children().nth(1).is_none() => {
            node.child("string_content").map(Node::text)
        }
        _ => None,
    }
}
