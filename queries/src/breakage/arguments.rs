//! Calls whose arguments fitted their function before an edit, by their number and their keywords,
//! and no longer do. Types are not compared.

use kg_languages::HasSpec;
use kg_languages::api::{Declared, Passing};
use kg_languages::semantics::Typing;
use kg_model::facts::{Callable, Expr, ParameterKind, Projection, Receiver};
use kg_model::{Edge, EdgeKind, FileFacts, ReferenceKind, Rule, SourceFile, SymbolRef};
use kg_reply::listing::clipped;

use super::names;
use super::pair::{Pair, Site};

const MAX_SIGNATURE_CHARS: usize = 120;

struct Arguments<'a> {
    positional: usize,
    keywords: Vec<&'a str>,
}

/// The signature that the call at `site` no longer fits.
pub(super) fn no_longer_fitted(pair: &Pair, edge: &Edge, site: Site) -> Option<String> {
    if edge.kind != EdgeKind::Calls || !pair.is_edited(edge.to.file) {
        return None;
    }
    let (old, old_files, files) = (edge.to, &pair.before.files, &pair.after.files);
    let callees = callees(pair, edge, site)?;
    let is_comparable = |it: &SymbolRef| {
        let symbol = it.get(files);
        symbol.kind.is_function()
            && !symbol.is_property
            && !symbol.callables.is_empty()
            && checks_arguments(pair.new_facts(it.file))
    };
    // A decorator may supply arguments, or take others.
    let first =
        *callees.first().filter(|it| it.get(files).decorators == old.get(old_files).decorators)?;
    if !callees.iter().all(is_comparable) {
        return None;
    }
    let before = Arguments::at(pair.old(edge.from.file), (edge.from.file, edge.evidence.position))?;
    let now = Arguments::at(pair.new_facts(site.0), site)?;
    // A call through the type, as in `Cart.total(cart)`, may pass the receiver first.
    let may_pass_receiver = matches!(edge.evidence.rule, Rule::Static | Rule::Import | Rule::Scope);
    let receivers = 0..=usize::from(may_pass_receiver);
    let fitted = Vec::from_iter(receivers.filter(|&it| before.fit(old_files, old, it)));
    let still_fits = |&receivers: &usize| callees.iter().any(|&it| now.fit(files, it, receivers));
    let signature = &pair.new_facts(first.file).description(first.symbol).signature;
    (!fitted.is_empty() && !fitted.iter().any(still_fits))
        .then(|| clipped(signature, MAX_SIGNATURE_CHARS))
}

/// All that the call may mean now, with their overloads and whatever may give them defaults.
fn callees(pair: &Pair, edge: &Edge, site: Site) -> Option<Vec<SymbolRef>> {
    let files = &pair.after.files;
    let linked = pair.edges_at(site).filter(|it| it.kind == EdgeKind::Calls);
    let namesakes = linked.flat_map(|it| pair.named(it.to.file, &it.to.get(files).qualified_name));
    let mut found = Vec::from_iter(namesakes);
    // Where arguments choose among overloads, a call that fits none has no edge.
    if found.is_empty() {
        let owners = names::owner(pair, edge.to).map(|it| pair.symbols_now(it)).unwrap_or_default();
        let may_inherit = owners.iter().any(|it| !it.get(files).bases.is_empty());
        let is_chosen = pair.new_facts(site.0).language.spec().rules.semantics.overloads.set;
        if may_inherit || !is_chosen.are_functions() || names::has_new_meaning(pair, edge, site) {
            return None;
        }
        found = pair.symbols_now(edge.to);
    }
    let inherits_defaults = !typing(pair.new_facts(site.0)).is_dynamic();
    let gives_defaults = |it: &&Edge| match it.kind {
        EdgeKind::References(ReferenceKind::Declaration) => true,
        kind => kind == EdgeKind::Overrides && inherits_defaults,
    };
    let others = found.iter().flat_map(|&callee| {
        let edges = pair.edges_on_line((callee.file, callee.get(files).position));
        edges.filter(move |it| it.from == callee).filter(gives_defaults).map(|it| it.to)
    });
    let others = Vec::from_iter(others);
    Some([found, others].concat())
}

/// Where objects are open, functions take any number of arguments too.
fn checks_arguments(facts: &FileFacts) -> bool {
    facts.language.family().is_resolved() && !facts.language.spec().dialect.has_open_objects
}

fn typing(facts: &FileFacts) -> Typing {
    facts.language.spec().rules.semantics.uses.typing
}

impl<'a> Arguments<'a> {
    /// `None` where the number of arguments cannot be read off the call.
    fn at(facts: &'a FileFacts, site: Site) -> Option<Self> {
        let call = names::reference_at(facts, site).filter(|_| checks_arguments(facts))?.expr;
        let (Expr::Call { arguments, .. } | Expr::New { arguments, .. }) = &facts[call] else {
            return None;
        };
        let may_be_markup = facts.language.spec().dialect.has_implicit_factory
            && facts.last_name(call).is_some_and(|it| it.starts_with(char::is_uppercase));
        let mut found = Self { positional: 0, keywords: Vec::new() };
        for &argument in arguments {
            match &facts[argument] {
                Expr::Keyword { name, .. } => found.keywords.push(name),
                Expr::Project { how: Projection::Element, .. } => return None,
                // These may be `**options`, or a block that no parameter has to take.
                Expr::Unknown | Expr::Function(_) if typing(facts).is_dynamic() => return None,
                _ => found.positional += 1,
            }
        }
        (!may_be_markup).then_some(found)
    }

    /// `receivers` is 1 if the first argument is the receiver.
    fn fit(&self, files: &[SourceFile], function: SymbolRef, receivers: usize) -> bool {
        let (facts, symbol) = (&*files[function.file.index()].facts, function.get(files));
        let signature = &facts.description(function.symbol).signature;
        let declared = Declared { symbol, signature, before: "", after: "" };
        let fits = |callable: &Callable| {
            let receivers = if callable.receiver == Receiver::Implicit { 0 } else { receivers };
            let given = self.positional.checked_sub(receivers);
            given.is_some_and(|given| self.fill(given, callable, &declared, facts))
        };
        symbol.callables.iter().any(|&it| fits(&facts[it]))
    }

    /// It only counts, since a trailing closure may skip parameters that have defaults.
    fn fill(&self, given: usize, callable: &Callable, of: &Declared, facts: &FileFacts) -> bool {
        let (mut least, mut most, mut named, mut takes_any_name) = (0, 0_usize, 0, false);
        for parameter in &callable.parameters {
            let passing = (facts.language.family().spec().api.passing)(of, parameter);
            let is_named = self.keywords.contains(&parameter.name.as_str());
            match (parameter.kind, passing) {
                (ParameterKind::Variadic, _) => {
                    takes_any_name |= passing != Passing::ByPosition;
                    most = if passing == Passing::ByName { most } else { usize::MAX };
                }
                (_, Passing::ByName | Passing::Either) if is_named => named += 1,
                (ParameterKind::Required, Passing::ByName) => return false,
                (_, Passing::ByName) => {}
                (kind, _) => {
                    least += usize::from(kind == ParameterKind::Required);
                    most = most.saturating_add(1);
                }
            }
        }
        // The one language with facades also ignores arguments that a function does not declare.
        let ignores_extra = typing(facts) == Typing::DynamicWithFacades;
        given >= least
            && (given <= most || ignores_extra)
            && (takes_any_name || named == self.keywords.len())
    }
}
