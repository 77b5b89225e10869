//! Hashes what can change the meaning of a site from outside its own text.

use kg_languages::HasSpec;
use kg_model::facts::{CallableIx, Expr, ExprIx, Meaning, ScopeIx, ScopeKind};
use kg_model::{FileFacts, FileIx, SymbolIx, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Ladder;
use super::spans::CodeSpan;

/// Hashes the declarations that the spans of one file may depend on.
pub(super) struct DependencyHasher<'l, 'a> {
    ladder: &'l Ladder<'a>,
    file: FileIx,
    hasher: ExprHasher<'a>,
    /// A hash of the declarations in the file itself, its imports and its package.
    visible: u64,
}

impl<'l, 'a> DependencyHasher<'l, 'a> {
    pub fn of(ladder: &'l Ladder<'a>, file: FileIx) -> Self {
        let mut visible = ladder.file_links[file.index()].imported.clone();
        visible.push(file);
        visible.extend(ladder.package_of(file));
        let hasher = ExprHasher::new(&ladder.files[file.index()].facts);
        Self { ladder, file, hasher, visible: ladder.declarations_in(visible) }
    }

    /// `reached` lists the files that the span's sites lead to.
    pub fn hash(&mut self, span: &CodeSpan, reached: Vec<FileIx>) -> u64 {
        let references = self.ladder.sites_within(self.file, span).flat_map(|it| &it.references);
        // Hashing the references also covers the locals that the span captures from an enclosing
        // function.
        let captured = self.hasher.hash(0, references.map(|reference| reference.expr).collect());
        let parts = [captured, self.ladder.declarations_in(reached)].map(u64::to_le_bytes);
        xxh3_64_with_seed(parts.as_flattened(), self.visible)
    }
}

impl Ladder<'_> {
    fn declarations_in(&self, mut files: Vec<FileIx>) -> u64 {
        files.sort();
        files.dedup();
        let hashes = files.into_iter().map(|file| {
            *self.declarations[file.index()].get_or_init(|| {
                let file = &self.files[file.index()];
                mix(declarations(&file.facts), file.path.as_str())
            })
        });
        hashes.fold(0, u64::wrapping_add)
    }

    /// The files that see each other's names without an import.
    fn package_of(&self, file: FileIx) -> Vec<FileIx> {
        let own = &self.files[file.index()];
        let family = own.facts.language.family();
        if !family.spec().structure.package_is_folder {
            return Vec::new();
        }
        let folder = &own.path.as_str()[..own.path.as_str().len() - own.path.file_name().len()];
        let first = self.files.partition_point(|other| other.path.as_str() < folder);
        let below = self.files.iter().enumerate().skip(first).map_while(|(at, other)| {
            Some((FileIx::new(at), other, other.path.as_str().strip_prefix(folder)?))
        });
        let beside = below.filter(|(_, other, rest)| {
            !rest.contains('/') && other.facts.language.family() == family
        });
        beside.map(|(file, ..)| file).collect()
    }
}

/// Hashes a file's declarations. The hashes are summed, so that reordering declarations changes
/// nothing. A body counts only where the return type is inferred from it, as in
/// `def make(): return Cart()`.
fn declarations(facts: &FileFacts) -> u64 {
    let mut hasher = ExprHasher::new(facts);
    let mut parts = vec![mix(facts.inactive.into(), facts.package.as_deref().unwrap_or_default())];
    let symbols = facts.symbols.iter().enumerate();
    for (at, symbol) in symbols.filter(|(_, symbol)| symbol.kind != SymbolKind::Module) {
        let masked = facts.masked_heads.binary_search_by_key(&at, |(symbol, _)| symbol.index());
        let head = masked
            .map_or_else(|_| facts.head_hash(SymbolIx::new(at)), |at| facts.masked_heads[at].1);
        let mut exprs: Vec<_> = symbol.bases.iter().map(|it| it.ty).chain(symbol.value).collect();
        symbol.callables.iter().for_each(|&callable| push_callable(facts, callable, &mut exprs));
        parts.push(hasher.hash(head, exprs));
    }
    for binding in &facts.bindings {
        if let Meaning::Local(value) | Meaning::Alias { target: value, .. } = binding.meaning
            && matches!(facts[binding.scope].kind, ScopeKind::Module | ScopeKind::Members)
        {
            parts.push(hasher.hash(mix(0, &binding.name), vec![value]));
        }
    }
    let extended =
        facts.extensions.iter().flat_map(|it| it.interface.into_iter().chain([it.target]));
    let others =
        facts.globs.iter().map(|glob| glob.source).chain(facts.module_value).chain(extended);
    parts.extend(others.map(|expr| hasher.hash(0, vec![expr])));
    parts.extend(facts.glob_names.iter().flatten().map(|name| mix(0, name)));
    parts.into_iter().fold(0, u64::wrapping_add)
}

/// Hashes the names in expressions, and in the locals that those use. Positions and the values of
/// literals are left out, since no type depends on them.
struct ExprHasher<'a> {
    facts: &'a FileFacts,
    locals: FxHashMap<(ScopeIx, &'a str), Vec<ExprIx>>,
}

impl<'a> ExprHasher<'a> {
    fn new(facts: &'a FileFacts) -> Self {
        let mut locals = FxHashMap::<_, Vec<_>>::default();
        for binding in &facts.bindings {
            if let Meaning::Local(value) | Meaning::Alias { target: value, .. } = binding.meaning {
                locals.entry((binding.scope, binding.name.as_str())).or_default().push(value);
            }
        }
        Self { facts, locals }
    }

    fn hash(&mut self, mut hash: u64, mut pending: Vec<ExprIx>) -> u64 {
        let facts = self.facts;
        let (mut seen, mut followed) = (FxHashSet::default(), FxHashSet::default());
        while let Some(expr) = pending.pop() {
            if !seen.insert(expr) {
                continue;
            }
            hash = mix(hash, push_parts(facts, expr, &mut pending));
            let Expr::Name { name, scope, .. } = &facts[expr] else { continue };
            let scopes = std::iter::successors(Some(*scope), |&scope| facts[scope].parent);
            let nearest = scopes.filter_map(|it| self.locals.get_key_value(&(it, name))).next();
            if let Some((key, values)) = nearest
                && followed.insert(key)
            {
                pending.extend(values);
            }
        }
        hash
    }
}

/// Adds the sub-expressions of `expr` to `parts`, and returns the name in `expr` itself, if it has
/// one.
fn push_parts<'a>(facts: &'a FileFacts, expr: ExprIx, parts: &mut Vec<ExprIx>) -> &'a str {
    let mut push = |first: &[ExprIx], rest: &[ExprIx], name: &'a str| {
        parts.extend(first.iter().chain(rest));
        name
    };
    match &facts[expr] {
        Expr::Unknown | Expr::This(_) | Expr::Super(_) | Expr::Object(_) => "",
        Expr::Literal(literal) => literal.as_str(),
        Expr::Text { .. } | Expr::Template(_) => kg_model::facts::Literal::String.as_str(),
        Expr::Symbol(symbol) => &facts[*symbol].qualified_name,
        Expr::ModuleFile { name, path, .. } => path.as_deref().unwrap_or(name),
        Expr::Name { name, .. }
        | Expr::Module(name)
        | Expr::Namespace(name)
        | Expr::Builtin(name) => name,
        Expr::Member { object: of, name, .. }
        | Expr::Path { qualifier: of, name }
        | Expr::Keyword { value: of, name, .. }
        | Expr::Lookup { ty: of, name } => push(&[*of], &[], name),
        Expr::Call { callee: head, arguments, .. }
        | Expr::New { class: head, arguments }
        | Expr::Apply { base: head, arguments } => push(&[*head], arguments, ""),
        Expr::Instance(of)
        | Expr::TypeOf(of)
        | Expr::Constant(of)
        | Expr::Documented(of)
        | Expr::Project { of, .. }
        | Expr::Expected { call: of, .. }
        | Expr::ParameterOf { function: of, .. } => push(&[*of], &[], ""),
        Expr::Destructure { subject, shape, field } => push(&[*subject, *shape], &[], field),
        Expr::Label { owner: one, name: other }
        | Expr::Refine { value: one, by: other }
        | Expr::Narrow { subject: one, ty: other, .. } => push(&[*one, *other], &[], ""),
        Expr::Either(items)
        | Expr::First(items)
        | Expr::All(items)
        | Expr::Tuple(items)
        | Expr::Operation(items) => push(items, &[], ""),
        Expr::Collection { ty, items } => push(items, &[], ty),
        Expr::Function(callable) => {
            push_callable(facts, *callable, parts);
            ""
        }
    }
}

fn push_callable(facts: &FileFacts, callable: CallableIx, parts: &mut Vec<ExprIx>) {
    let callable = &facts[callable];
    parts.extend(callable.parameters.iter().filter_map(|parameter| parameter.ty));
    match callable.returns {
        Some(declared) => parts.push(declared),
        None => parts.extend(&callable.results),
    }
}

fn mix(hash: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), hash)
}
