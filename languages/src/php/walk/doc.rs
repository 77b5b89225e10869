//! PHP: the types in PHPDoc comments.

use kg_model::facts::{
    BindingIx, Callable, Expr, ExprIx, Literal, Meaning, Parameter, ParameterKind, Reference,
    Usage, Word,
};
use kg_model::{Name, ReferenceKind};
use rustc_hash::FxHashMap;

use super::Php;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

const MAX_TYPE_NESTING: usize = 8;
/// How far after its tag a type is read.
const MAX_TAG_BYTES: usize = 1000;
/// Tags that name a method for a test runner.
const NAMING_TAGS: &[&str] = &["dataProvider", "depends"];
/// The standard types with a key and a value, of which kg follows the value.
const KEYED_TYPES: &[&str] = &[
    "Traversable",
    "Iterator",
    "IteratorAggregate",
    "Generator",
    "ArrayAccess",
    "ArrayIterator",
    "ArrayObject",
];

/// A comment, or what is left of one.
#[derive(Clone, Copy, Default)]
pub(super) struct Doc<'t> {
    text: &'t str,
    start: u32,
}

impl<'t> Doc<'t> {
    pub fn of(node: Node<'t>) -> Self {
        let mut comments = node.preceding().take_while(|it| it.is_comment());
        comments.find(|it| it.text().starts_with("/**")).map_or_else(Self::default, Self::from)
    }

    pub fn from(comment: Node<'t>) -> Self {
        Self { text: comment.text(), start: comment.start() }
    }

    /// What follows each such tag. Those meant for an analyser, which say more, come last.
    pub fn tags(self, name: &'static str) -> impl Iterator<Item = Self> {
        ["@", "@psalm-", "@phpstan-"].into_iter().flat_map(move |mark| {
            self.text.match_indices('@').filter_map(move |(at, _)| {
                let mut rest = self;
                rest.advance(at);
                rest.text = rest.text.get(..rest.text.floor_char_boundary(MAX_TAG_BYTES))?;
                (rest.take(mark) && rest.word() == name).then_some(rest)
            })
        })
    }

    fn advance(&mut self, bytes: usize) {
        self.text = self.text.get(bytes..).unwrap_or_default();
        self.start += bytes as u32;
    }

    fn skip(&mut self, skipped: &[char]) {
        self.advance(self.text.len() - self.text.trim_start_matches(skipped).len());
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.text.starts_with(token);
        self.advance(if is_next { token.len() } else { 0 });
        is_next
    }

    fn take_spaced(&mut self, token: &str) -> bool {
        self.skip(&[' ', '\t']);
        self.take(token)
    }

    fn word(&mut self) -> &'t str {
        self.skip(&[' ', '\t']);
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '\\' | '-' | '$');
        let word = self.text.split(|c| !is_part(c)).next().unwrap_or_default();
        self.advance(word.len());
        word
    }

    /// The variable after a type, or nothing.
    fn variable(&mut self) -> &'t str {
        self.skip(&[' ', '\t', '&', '.', '=']);
        if self.text.starts_with('$') { self.word() } else { "" }
    }

    /// Moves past the end of the bracket that is open.
    fn close(&mut self) {
        let mut depth = 1;
        let end = self.text.find(|c| {
            depth += i32::from("<({[".contains(c)) - i32::from(">)}]".contains(c));
            depth == 0
        });
        self.advance(end.map_or(self.text.len(), |end| end + 1));
    }
}

impl Extractor<'_, Php> {
    pub(super) fn documented(&mut self, doc: Doc<'_>, tag: &'static str) -> Option<ExprIx> {
        Some(self.doc_type(&mut doc.tags(tag).last()?, 0))
    }

    pub(super) fn documented_parameters<'t>(&mut self, doc: Doc<'t>) -> FxHashMap<&'t str, ExprIx> {
        self.typed_variables(doc, "param").into_iter().collect()
    }

    /// The name is empty where the tag has none.
    pub(super) fn typed_variables<'t>(
        &mut self,
        doc: Doc<'t>,
        tag: &'static str,
    ) -> Vec<(&'t str, ExprIx)> {
        let read = |mut rest: Doc<'t>| {
            let before = rest.variable();
            let ty = (before.is_empty() || tag == "var").then(|| self.doc_type(&mut rest, 0))?;
            Some((if before.is_empty() { rest.variable() } else { before }, ty))
        };
        doc.tags(tag).filter_map(read).collect()
    }

    /// `__get` supplies these, so they have a type and no symbol.
    pub(super) fn documented_properties(&mut self, doc: Doc<'_>) {
        for tag in ["property", "property-read"] {
            for (name, ty) in self.typed_variables(doc, tag) {
                let value = self.add(Expr::Instance(ty));
                self.bind_local(name.trim_start_matches('$'), 0, value);
            }
        }
    }

    /// Records as annotations the tags that say where `__call` leads. Each is a keyword: `@mixin` or
    /// `@see` with an instance of the class, or the name of a `@method` with its function.
    pub(super) fn documented_delegates(&mut self, doc: Doc<'_>, class: Node<'_>) {
        let mut tags = Vec::new();
        for (tag, name) in [("mixin", "@mixin"), ("see", "@see")] {
            for mut rest in doc.tags(tag) {
                let ty = self.silently(|this| this.doc_type(&mut rest, 0));
                tags.push((name, self.add(Expr::Instance(ty))));
            }
        }
        for mut rest in doc.tags("method") {
            rest.take_spaced("static ");
            let returns = Some(self.silently(|this| this.doc_type(&mut rest, 0)));
            let (name, kind) = (rest.word(), ParameterKind::Variadic);
            if rest.take("(") {
                let parameters =
                    vec![Parameter { name: Name::default(), ty: None, kind, default: None }];
                let callable = Callable { parameters, returns, ..Callable::default() };
                let callable = self.facts.add_callable(callable);
                tags.push((name, self.add(Expr::Function(callable))));
            }
        }
        for (name, value) in tags {
            let tag = self.keyword(name, class, value);
            self.annotate(self.here.symbol, None, tag, class);
        }
    }

    pub(super) fn templates(&mut self, doc: Doc<'_>) -> Vec<BindingIx> {
        let mut tags: Vec<_> = doc.tags("template").chain(doc.tags("template-covariant")).collect();
        tags.sort_by_key(|tag| tag.start);
        let mut generics = Vec::new();
        for mut tag in tags {
            let name = tag.word();
            if self.bound_in(self.here.scope, name).is_none() {
                let generic = self.bind_generic(name);
                if matches!(tag.word(), "of" | "as") {
                    let bound = self.doc_type(&mut tag, 0);
                    self.constrain(generic, &[bound], None);
                }
                generics.push(generic);
            }
        }
        generics
    }

    /// The generic arguments of bases, by their dotted paths.
    pub(super) fn applied_bases(&mut self, doc: Doc<'_>) -> FxHashMap<String, Box<[ExprIx]>> {
        let tags = ["extends", "implements", "use", "template-extends", "template-implements"];
        let read = |mut rest: Doc<'_>| {
            let path = self.whole_path(rest.word());
            let arguments = rest.take("<").then(|| self.doc_list(&mut rest, 0))?;
            let arguments = followed(&path, &arguments).into();
            Some((path, arguments))
        };
        tags.into_iter().flat_map(|tag| doc.tags(tag)).filter_map(read).collect()
    }

    pub(super) fn words_in_tags(&mut self, doc: Doc<'_>) {
        for mut tag in NAMING_TAGS.iter().flat_map(|tag| doc.tags(tag)) {
            let (text, line) = (tag.word().into(), self.lines.line(tag.start));
            self.facts.words.push(Word { text, line, is_prefix: false });
        }
    }

    /// A type that the language or its analysers name.
    pub(super) fn keyword_type(&mut self, name: &str, arguments: &[ExprIx]) -> Option<ExprIx> {
        let last = arguments.last().copied().unwrap_or(ExprIx::UNKNOWN);
        Some(match name {
            "array" | "list" | "iterable" | "non-empty-array" | "non-empty-list" => {
                self.builtin("array", &[last])
            }
            "class-string" => {
                let instance = self.add(Expr::Instance(last));
                let class = self.add(Expr::TypeOf(instance));
                self.add(Expr::TypeOf(class))
            }
            "null" | "void" | "never" | "false" => self.literal(Literal::Null),
            "string" | "int" | "float" | "bool" => self.builtin(name, &[]),
            "" | "mixed" | "object" | "callable" | "resource" | "true" | "scalar" | "integer"
            | "boolean" | "double" | "numeric" => ExprIx::UNKNOWN,
            _ if name.contains(['-', '$']) || name.starts_with(char::is_numeric) => ExprIx::UNKNOWN,
            _ => return None,
        })
    }

    fn doc_type(&mut self, rest: &mut Doc<'_>, depth: usize) -> ExprIx {
        if depth > MAX_TYPE_NESTING {
            return ExprIx::UNKNOWN;
        }
        let (mut parts, mut is_intersection) = (vec![self.doc_term(rest, depth)], false);
        loop {
            if rest.take_spaced("&") && !rest.text.starts_with(['$', '.']) {
                is_intersection = true;
            } else if !rest.take("|") {
                break;
            }
            parts.push(self.doc_term(rest, depth));
        }
        if is_intersection { self.add(Expr::All(parts.into())) } else { self.either(&parts) }
    }

    fn doc_term(&mut self, rest: &mut Doc<'_>, depth: usize) -> ExprIx {
        rest.take_spaced("?");
        let mut ty = if rest.take("(") {
            let inner = self.doc_type(rest, depth + 1);
            // Anything more makes it a conditional type.
            let is_whole = rest.text.starts_with(')');
            rest.close();
            if is_whole { inner } else { ExprIx::UNKNOWN }
        } else {
            self.doc_named(rest, depth)
        };
        for _ in (0..MAX_TYPE_NESTING).take_while(|_| rest.take("[]")) {
            ty = self.builtin("array", &[ty]);
        }
        ty
    }

    fn doc_named(&mut self, rest: &mut Doc<'_>, depth: usize) -> ExprIx {
        let name = rest.word();
        let last = name.rsplit('\\').next().unwrap_or(name);
        let position = self.lines.position(rest.start - last.len() as u32);
        if rest.take("(") {
            return self.doc_callable(rest, depth);
        }
        if rest.take("::") {
            rest.word();
            rest.take("*");
            return ExprIx::UNKNOWN;
        }
        if rest.take("{") {
            rest.close();
        }
        let arguments = if rest.take("<") { self.doc_list(rest, depth) } else { Vec::new() };
        if let Some(ty) = self.relative_class(name).or_else(|| self.keyword_type(name, &arguments))
        {
            return ty;
        }
        let is_template =
            |it: BindingIx| matches!(self.facts[it].meaning, Meaning::TypeParameter { .. });
        if self.bound(name).is_some_and(is_template) {
            return self.name_at(name, rest.start);
        }
        let path = self.whole_path(name);
        let expr = self.declared_at(&path);
        let (usage, from) = (Usage::Other(ReferenceKind::Type), self.here.symbol);
        self.facts.references.push(Reference { expr, usage, from, position });
        let ty = self.apply(expr, followed(&path, &arguments).into());
        let is_spelled_out =
            name.starts_with('\\') || self.state.imported.contains_key(&name.to_ascii_lowercase());
        if is_spelled_out { ty } else { self.add(Expr::Documented(ty)) }
    }

    fn doc_callable(&mut self, rest: &mut Doc<'_>, depth: usize) -> ExprIx {
        let parameter = |ty| Parameter {
            name: Name::default(),
            ty: Some(ty),
            kind: ParameterKind::Required,
            default: None,
        };
        let parameters = self.doc_list(rest, depth).into_iter().map(parameter).collect();
        let returns = rest.take(":").then(|| self.doc_type(rest, depth + 1));
        let callable =
            self.facts.add_callable(Callable { parameters, returns, ..Callable::default() });
        self.add(Expr::Function(callable))
    }

    /// The types up to the end of the bracket that is open.
    fn doc_list(&mut self, rest: &mut Doc<'_>, depth: usize) -> Vec<ExprIx> {
        let mut types = Vec::new();
        while types.is_empty() || rest.take_spaced(",") {
            rest.skip(&[' ', '\t', '\n', '*']);
            types.push(self.doc_type(rest, depth + 1));
            rest.variable();
        }
        rest.close();
        types
    }
}

fn followed<'a>(path: &str, arguments: &'a [ExprIx]) -> &'a [ExprIx] {
    arguments.get(1..2).filter(|_| KEYED_TYPES.contains(&path)).unwrap_or(arguments)
}
