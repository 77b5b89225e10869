//! `KEEPS` for uses that name no one symbol: unresolved names, strings, escapes and reflection.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};

use kg_languages::dead_code::Lookups;
use kg_languages::{HasSpec, families};
use kg_model::facts::{Expr, Usage, Word};
use kg_model::liveness::{EntryReason, Keep, KeepEnd, KeepReason, MentionIx};
use kg_model::occurrence::Setting;
use kg_model::{
    EdgeKind, Family, FileFacts, ImportTarget, ReferenceKind, Rule, SymbolIx, SymbolKind,
    SymbolRef, UnresolvedReason,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::LivenessBuilder;
use super::checkout::CheckoutIndex;
use super::escapes::{Escapes, Members};
use super::namesakes::Namesakes;
use crate::privacy::Privacy;

struct Names<'a> {
    candidates: Namesakes<'a>,
    /// Symbols that are private to their file. A whole name does not keep them here, since the
    /// search for unexplained places handles them more precisely.
    private: FxHashSet<SymbolRef>,
    mentioned: FxHashMap<(Family, &'a str), MentionIx>,
    /// The mention for each prefix, or `None` if no name starts with it.
    mentioned_starts: FxHashMap<(Family, &'a str), Option<MentionIx>>,
}

/// The symbols that compute a name from a known prefix, as in `getattr(self, "visit_" + kind)`.
/// They can reach only names with that prefix.
#[derive(Default)]
struct Computed {
    members: FxHashSet<SymbolRef>,
    modules: FxHashSet<SymbolRef>,
}

impl<'a> LivenessBuilder<'a> {
    pub(super) fn add_mentions(&mut self) {
        let checkout = self.checkout;
        let privacy = Privacy::of(checkout.files, checkout.links);
        let reportable = Vec::from_iter(checkout.symbols().filter(|&at| {
            !matches!(checkout[at].kind, SymbolKind::Field | SymbolKind::Constructor)
                && checkout.family(at).is_resolved()
        }));
        let names = &mut Names {
            private: reportable
                .iter()
                .copied()
                .filter(|&at| privacy.is_private_to_file(at))
                .collect(),
            candidates: Namesakes::new(checkout.files, reportable),
            mentioned: FxHashMap::default(),
            mentioned_starts: FxHashMap::default(),
        };
        self.add_unresolved(names);
        self.add_structural_members(names);
        self.add_reassigned_receivers(names);
        let mut escaped = Escapes::default();
        let computed = self.add_words(names, &mut escaped);
        self.add_escapes(&computed.members, &mut escaped);
        self.add_dynamic_imports(&computed.modules, &mut escaped);
        self.keep_escaped(escaped);
        self.add_other_builds();
    }

    fn mention(
        &mut self,
        names: &mut Names<'a>,
        from: SymbolRef,
        name: &'a str,
        reason: KeepReason,
        line: u32,
    ) {
        let key = (self.checkout.family(from), name);
        let candidates = names.candidates.named(key);
        if candidates == [from] {
            return;
        }
        let open = || candidates.iter().copied().filter(|it| !names.private.contains(it));
        if open().next().is_none() {
            return;
        }
        let mention = *(names.mentioned.entry(key))
            .or_insert_with(|| self.new_mention(key, &Vec::from_iter(open())));
        let (from, to) = (KeepEnd::Symbol(from), KeepEnd::Mention(mention));
        self.liveness.keeps.push(Keep { from, to, reason, line });
    }

    /// Keeps the symbols whose names have this prefix, and returns whether there are any. All users
    /// of a prefix share one `Mention` node, which avoids an edge for each pair of user and symbol.
    fn mention_start(
        &mut self,
        names: &mut Names<'a>,
        from: SymbolRef,
        start: &'a str,
        line: u32,
    ) -> bool {
        let key @ (family, _) = (self.checkout.family(from), start);
        if !names.mentioned_starts.contains_key(&key) {
            let candidates =
                Some(names.candidates.starting_with(family, start)).filter(|it| !it.is_empty());
            let mention =
                candidates.map(|it| self.new_mention((family, &format!("{start}…")), &it));
            names.mentioned_starts.insert(key, mention);
        }
        let Some(mention) = names.mentioned_starts[&key] else { return false };
        let (from, to) = (KeepEnd::Symbol(from), KeepEnd::Mention(mention));
        self.liveness.keeps.push(Keep { from, to, reason: KeepReason::Word, line });
        true
    }

    fn new_mention(
        &mut self,
        (family, name): (Family, &str),
        candidates: &[SymbolRef],
    ) -> MentionIx {
        let mention = MentionIx::new(self.liveness.mentions.len());
        self.liveness.keeps.extend(candidates.iter().map(|&candidate| Keep {
            from: KeepEnd::Mention(mention),
            to: KeepEnd::Symbol(candidate),
            reason: KeepReason::Namesake,
            line: Keep::NO_LINE,
        }));
        self.liveness.mentions.push((family, name.into()));
        mention
    }

    /// An unresolved call keeps symbols of its name alive even if the caller looks dead, because
    /// the caller may itself be reached by an unresolved call.
    fn add_unresolved(&mut self, names: &mut Names<'a>) {
        let checkout = self.checkout;
        let mut callers = FxHashMap::<_, Option<SymbolRef>>::default();
        // In `def run(send): send()`, the call goes to the parameter and not to any symbol named
        // `send`.
        let calls = checkout.links.unresolved.iter();
        for call in calls.filter(|call| call.reason != UnresolvedReason::LocalValue) {
            self.mention(names, call.from, &call.name, KeepReason::Unresolved, call.position.line);
            if !checkout.is_test(call.from) {
                let only = callers
                    .entry((checkout.family(call.from), call.name.as_str()))
                    .or_insert(Some(call.from));
                *only = only.filter(|&only| only == call.from);
            }
        }
        for (key, only_caller) in callers {
            let candidates = names.candidates.named(key).iter().copied();
            for candidate in
                candidates.filter(|it| Some(*it) != only_caller && !names.private.contains(it))
            {
                self.enter(candidate, EntryReason::UnresolvedCall);
            }
        }
        for site in checkout
            .links
            .liveness_facts
            .unbound
            .iter()
            .filter(|it| it.setting != Some(Setting::Key))
        {
            self.mention(names, site.from, &site.name, KeepReason::Unresolved, site.position.line);
        }
    }

    /// Any type of the right shape can be used as a TypeScript interface, a Python protocol or an
    /// unnamed Go interface, without saying so.
    fn add_structural_members(&mut self, names: &mut Names<'a>) {
        let checkout = self.checkout;
        let mut outside_bases = FxHashMap::<_, Vec<_>>::default();
        for (ty, base) in &checkout.links.liveness_facts.outside_bases {
            outside_bases.entry(*ty).or_default().push(base.as_str());
        }
        for at in checkout.symbols() {
            let (symbol, parent) = (at.get(checkout.files), checkout.parent(at));
            let bases = outside_bases.get(&parent).map_or(&[][..], Vec::as_slice);
            let is_structural =
                (checkout.conventions(at).is_structural)(symbol, &checkout[parent], bases);
            if is_structural {
                self.mention(names, at, &symbol.name, KeepReason::Substitute, Keep::NO_LINE);
            }
        }
    }

    /// A field's type is inferred from assignments in its own class. After `job.runner = Other()`
    /// elsewhere, `job.runner.start()` may call any `start`.
    fn add_reassigned_receivers(&mut self, names: &mut Names<'a>) {
        let checkout = self.checkout;
        let member_uses = || {
            let files = checkout.modules().map(|module| (module, &checkout.file(module).facts));
            let untyped = files.filter(|(_, it)| it.language.spec().dialect.has_untyped_fields);
            untyped.flat_map(|(module, facts)| {
                facts.references.iter().filter_map(move |site| {
                    let expr = match facts[site.expr] {
                        Expr::Call { callee, .. } => callee,
                        _ => site.expr,
                    };
                    let Expr::Member { object, name, .. } = &facts[expr] else { return None };
                    Some((SymbolRef { symbol: site.from, ..module }, site, &facts[*object], name))
                })
            })
        };
        let is_own = |from: SymbolRef, object: &Expr| match object {
            Expr::Name { name, .. } => {
                checkout.conventions(from).receiver_names.contains(&name.as_str())
            }
            _ => matches!(object, Expr::This(_)),
        };
        let assigned: FxHashSet<_> = member_uses()
            .filter(|(from, site, object, _)| {
                site.usage == Usage::Other(ReferenceKind::Write)
                    && !is_own(*from, object)
                    && !checkout.is_test(*from)
            })
            .map(|(.., field)| field)
            .collect();
        for (from, site, object, name) in member_uses() {
            if matches!(object, Expr::Member { name: field, .. } if assigned.contains(field)) {
                self.mention(names, from, name, KeepReason::Unresolved, site.position.line);
            }
        }
    }

    fn add_words(&mut self, names: &mut Names<'a>, escaped: &mut Escapes) -> Computed {
        let checkout = self.checkout;
        let modules = dotted_modules(checkout);
        let mut computed = Computed::default();
        for module in checkout.modules() {
            let (facts, conventions) = (&checkout.file(module).facts, checkout.conventions(module));
            if facts.words.is_empty() {
                continue;
            }
            let holders = innermost_by_line(facts);
            let looks_up = match conventions.lookups {
                Lookups::Anywhere => true,
                Lookups::Through(functions) => users_of(facts, functions).next().is_some(),
            };
            for Word { text, line, is_prefix } in &facts.words {
                let holder = holders.get(*line as usize).copied().unwrap_or(SymbolIx::MODULE);
                let from = SymbolRef { symbol: holder, ..module };
                let is_export =
                    |listed: &Vec<_>| holder == SymbolIx::MODULE && listed.contains(text);
                if facts.glob_names.as_ref().is_some_and(is_export) {
                    continue;
                }
                if conventions.dotted_module.is_some() && text.contains('.') {
                    let named = modules.range::<str, _>((Included(text.as_str()), Unbounded));
                    let named = named.take_while(|(path, _)| {
                        *path == text || *is_prefix && path.starts_with(text.as_str())
                    });
                    for &loaded in named.flat_map(|(_, loaded)| loaded) {
                        escaped.add(from, loaded, Members::Exports, *line);
                        computed.modules.insert(from);
                    }
                }
                let mut parts = text.rsplit(['.', ':', '#']);
                let last = parts.next().unwrap_or_default();
                let is_start = *is_prefix && looks_up && last.len() == text.len();
                if is_start && self.mention_start(names, from, last, *line) {
                    computed.members.insert(from);
                }
                // The part before the last may be a class, as in `app.views.Index.get`.
                for name in [last].into_iter().chain(parts.next()) {
                    self.mention(names, from, name, KeepReason::Word, *line);
                }
            }
        }
        computed
    }

    fn add_escapes(&self, computed: &FxHashSet<SymbolRef>, escaped: &mut Escapes) {
        let checkout = self.checkout;
        let mut escapes = checkout.links.liveness_facts.escapes.clone();
        let mut reflectors = FxHashMap::default();
        for module in checkout.modules() {
            let users =
                users_of(&checkout.file(module).facts, checkout.conventions(module).reflectors);
            reflectors.extend(users.map(|(symbol, line)| (SymbolRef { symbol, ..module }, line)));
        }
        for (&from, &line) in &reflectors {
            let mut asks_for_class =
                users_of(&checkout.file(from).facts, checkout.conventions(from).own_class_getters);
            if asks_for_class.any(|(user, _)| user == from.symbol) {
                escapes.extend(checkout.owner(from).map(|owner| (from, owner, line)));
            }
        }
        let uses = checkout.links.edges.iter();
        let uses = uses.filter_map(|edge| Some((edge.from, edge.to, *reflectors.get(&edge.from)?)));
        escapes.extend(uses.filter(|&(_, used, _)| checkout[used].kind.is_type()));
        escapes.sort_unstable();
        escapes.dedup_by_key(|&mut (from, whole, _)| (from, whole));

        for (from, whole, line) in escapes {
            if matches!(checkout[whole].kind, SymbolKind::Module | SymbolKind::Namespace) {
                escaped.add(from, whole, Members::Exports, line);
                if checkout.conventions(whole).modules_expose_all && !computed.contains(&from) {
                    escaped.add(from, whole, Members::TopLevel, line);
                }
            } else if !computed.contains(&from) {
                escaped.add(from, whole, Members::Methods, line);
            }
        }
    }

    fn add_dynamic_imports(&self, computed: &FxHashSet<SymbolRef>, escaped: &mut Escapes) {
        let checkout = self.checkout;
        for import in checkout.links.imports.iter().filter(|import| import.deferred) {
            let from = SymbolRef::module_of(import.from);
            if let ImportTarget::File(file) = &import.to
                && checkout.conventions(from).deferred_imports_escape
            {
                let line = import.evidence.position.line;
                escaped.add(from, SymbolRef::module_of(*file), Members::Exports, line);
            }
        }
        for family in families().filter(|it| !it.spec().dead_code.importers.is_empty()) {
            self.add_computed_imports(family, computed, escaped);
        }
    }

    /// `import_module(name)` may load any module that nothing else imports. One such importer is
    /// enough to keep them all.
    fn add_computed_imports(
        &self,
        family: Family,
        computed: &FxHashSet<SymbolRef>,
        escaped: &mut Escapes,
    ) {
        let checkout = self.checkout;
        let own = || {
            checkout.modules().filter(|&it| checkout.family(it) == family && !checkout.is_test(it))
        };
        let importer = own().find_map(|module| {
            let users = users_of(&checkout.file(module).facts, family.spec().dead_code.importers);
            users
                .map(|(symbol, line)| (SymbolRef { symbol, ..module }, line))
                .find(|it| !computed.contains(&it.0))
        });
        let Some((importer, line)) = importer else { return };
        let loads = checkout.links.edges.iter().filter(|edge| edge.kind == EdgeKind::Loads);
        let loaded: FxHashSet<_> =
            loads.filter(|edge| !checkout.is_test(edge.from)).map(|edge| edge.to).collect();
        let from = SymbolRef::module_of(importer.file);
        for module in own().filter(|module| !loaded.contains(module) && *module != from) {
            escaped.add(from, module, Members::Exports, line);
        }
    }

    /// Names are resolved for the default build only. Code for another build, such as
    /// `#[cfg(windows)]`, is therefore kept if its name is used anywhere.
    fn add_other_builds(&mut self) {
        let checkout = self.checkout;
        let edges = checkout.links.edges.iter();
        let stand_ins = edges.filter(|edge| edge.evidence.rule == Rule::OtherBuild);
        let stand_ins: BTreeSet<_> = stand_ins.map(|edge| edge.to).collect();
        let members = stand_ins.into_iter().flat_map(|ty| checkout.members.of(ty));
        let inactive: BTreeSet<_> =
            checkout.links.liveness_facts.inactive.iter().chain(members).collect();
        if inactive.is_empty() {
            return;
        }
        let name_of = |at: SymbolRef| at.get(checkout.files).name.as_str();
        let mut unused = FxHashMap::<_, FxHashSet<_>>::default();
        for &&at in &inactive {
            unused.entry(checkout.family(at)).or_default().insert(name_of(at));
        }
        for file in checkout.files {
            let Some(unused) = unused.get_mut(&file.facts.language.family()) else { continue };
            let facts = file.facts.peek();
            for name in facts.references.iter().filter_map(|site| facts.last_name(site.expr)) {
                unused.remove(name.trim_end_matches('!'));
            }
        }
        for &at in inactive {
            if !unused[&checkout.family(at)].contains(name_of(at)) {
                self.enter(at, EntryReason::OtherBuild);
            }
        }
    }
}

/// The symbols of a file that use one of `names`, each with the line.
fn users_of(facts: &FileFacts, names: &[&str]) -> std::vec::IntoIter<(SymbolIx, u32)> {
    let mut users = Vec::new();
    if !names.is_empty() {
        let facts = facts.peek();
        let calls = facts.references.iter().filter(|site| site.usage == Usage::Call);
        let calls = calls
            .filter(|site| facts.last_name(site.expr).is_some_and(|name| names.contains(&name)));
        users.extend(calls.map(|site| (site.from, site.position.line)));
    }
    users.into_iter()
}

/// The innermost symbol of each line. A parent comes before its children, so children overwrite it.
pub(crate) fn innermost_by_line(facts: &FileFacts) -> Vec<SymbolIx> {
    let mut holders = vec![SymbolIx::MODULE; facts.lines as usize + 1];
    for (index, symbol) in facts.symbols.iter().enumerate().skip(1) {
        if let Some(lines) = holders.get_mut(symbol.start_line as usize..=symbol.end_line as usize)
        {
            lines.fill(SymbolIx::new(index));
        }
    }
    holders
}

/// Indexes modules by each dotted suffix of their path, since any folder may be an import root:
/// `src/app/jobs.py` is `src.app.jobs`, `app.jobs` and `jobs`.
fn dotted_modules(checkout: &CheckoutIndex<'_>) -> BTreeMap<String, Vec<SymbolRef>> {
    let mut modules = BTreeMap::<_, Vec<_>>::new();
    for module in checkout.modules() {
        let Some(dotted) = checkout.conventions(module).dotted_module else { continue };
        let dotted = dotted(&checkout.file(module).path);
        let starts = dotted.match_indices('.').map(|(dot, _)| dot + 1).chain([0]);
        starts
            .for_each(|start| modules.entry(dotted[start..].to_owned()).or_default().push(module));
    }
    modules
}
