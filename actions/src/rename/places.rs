//! Judges every place where the name stands. It starts from the text, so that a use which no edge
//! records cannot be missed.

use std::collections::{BTreeMap, BTreeSet};

use kg_languages::spots::{Spot, Within, is_in_fence, spots_of};
use kg_model::facts::Meaning;
use kg_model::occurrence::{Setting, WordHash, is_in_word};
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, FileIx, Place, Position, Role, SymbolKind, SymbolRef,
};
use kg_resolvers::Reach;
use kg_resolvers::survey::{Form, NameSite, Sense};
use kg_resolvers::unexplained::{family_of, occurrences};

use super::group::Group;
use super::plan::{Doubt, Edit, Plan};
use super::refusals::is_set_in_method;
use super::tree::Tree;
use super::{comments, spellings};

const SHORTHAND: &str = "a shorthand key of an object whose type is not known";

pub(super) struct Judge<'a> {
    pub tree: &'a Tree<'a>,
    pub group: &'a Group,
    /// The sites that a compiler or a language server has settled.
    settled: &'a BTreeSet<Place>,
    edges: BTreeMap<Place, Vec<&'a Edge>>,
    sites: BTreeMap<Place, Vec<NameSite>>,
    /// The settings in which no edge explains the word, by line.
    pub unexplained: BTreeMap<(FileIx, u32), Vec<Setting>>,
    pub reaches: Vec<(WordHash, Reach)>,
    pub has_members: bool,
}

/// A spot with the text of its line.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub place: Place,
    pub spot: Spot,
    pub before: &'a str,
    pub after: &'a str,
}

pub(super) enum Verdict {
    Rename,
    /// The edit starts so many characters before the word.
    Change(u32, Edit),
    Leave,
    /// It stays, in a comment or a document.
    Mention,
    Doubt(&'static str),
}

impl<'a> Judge<'a> {
    pub fn new(tree: &'a Tree<'a>, group: &'a Group, settled: &'a BTreeSet<Place>) -> Self {
        let (mut edges, mut sites, mut unexplained) = (
            BTreeMap::<_, Vec<_>>::new(),
            BTreeMap::<_, Vec<_>>::new(),
            BTreeMap::<_, Vec<_>>::new(),
        );
        for &edge in tree
            .edges
            .iter()
            .filter(|it| matches!(it.kind, EdgeKind::Calls | EdgeKind::References(_)))
        {
            edges
                .entry(Place { file: edge.from.file, position: edge.evidence.position })
                .or_default()
                .push(edge);
        }
        let (files, hash) = (&tree.analysis.files, WordHash::of(tree.old));
        for &file in
            tree.texts.keys().filter(|it| files.get(it.index()).and_then(family_of).is_some())
        {
            for site in tree.survey.sites_named(file, tree.old) {
                sites.entry(Place { file, position: site.position }).or_default().push(site);
            }
        }
        for (file, it) in
            occurrences(files, &tree.analysis.texts, tree.links, |word, _, _| word == hash)
        {
            unexplained.entry((file, it.position.line)).or_default().push(it.setting);
        }
        let reaches = group
            .iter()
            .flat_map(|&it| Reach::of(tree.checkout.file(it), &tree.checkout[it]))
            .collect();
        let has_members = group
            .iter()
            .any(|&it| tree.is_member(it) && tree.checkout[it].kind != SymbolKind::Constructor);
        Self { tree, group, settled, edges, sites, unexplained, reaches, has_members }
    }

    pub fn plan(&self) -> Plan {
        let (tree, mut plan) = (self.tree, Plan::default());
        let is_unique = self.is_unique();
        for (&file, source) in &tree.texts {
            let (text, language) =
                (source.text(), tree.analysis.files.get(file.index()).map(|it| it.facts.language));
            for mut spot in spots_of(tree.old, text, language) {
                if tree.tested_documents.contains(tree.path(file))
                    && is_in_fence(text[..spot.offset].rsplit('\n'))
                {
                    spot.within = Within::Example;
                }
                let (before, rest) = text.split_at(spot.offset);
                let after = rest[tree.old.len()..].split('\n').next().unwrap_or_default();
                let word = Word {
                    place: Place { file, position: spot.position },
                    spot,
                    before: before.rsplit('\n').next().unwrap_or_default(),
                    after,
                };
                let verdict = self.by_graph(word, &mut plan).unwrap_or_else(|| match spot.within {
                    Within::Comment | Within::Example => comments::judge(self, word, is_unique),
                    _ => self.by_text(word, &plan),
                });
                self.record(word.place, verdict, &mut plan);
            }
        }
        spellings::add(self, &mut plan);
        plan
    }

    pub fn is_mine(&self, sense: &Sense) -> bool {
        matches!(sense, Sense::Symbols(all) if all.iter().any(|it| self.group.contains(it)))
    }

    /// Whether the name stands for something from outside anywhere in the checkout.
    pub fn has_outside_namesake(&self) -> bool {
        self.sites
            .values()
            .flatten()
            .any(|it| it.sense == Sense::Outside && it.form == Form::Member)
    }

    fn is_unique(&self) -> bool {
        let is_other = |it: &NameSite| {
            it.sense == Sense::Outside || it.sense == Sense::Local && !self.has_members
        };
        let mut code =
            self.tree.namesakes.iter().filter(|&&it| self.tree.checkout.family(it).is_resolved());
        code.all(|it| self.group.contains(it)) && !self.sites.values().flatten().any(is_other)
    }

    fn record(&self, place: Place, verdict: Verdict, plan: &mut Plan) {
        let plain = Edit::new(self.tree.old, self.tree.new);
        let is_generated = matches!(
            self.tree.analysis.path_and_role(place.file).1,
            Role::Generated | Role::Vendored
        );
        let (back, edit, doubt) = match verdict {
            Verdict::Leave => return,
            Verdict::Mention => return plan.mentions.push(place),
            Verdict::Rename => (0, plain, None),
            Verdict::Change(back, edit) => (back, edit, None),
            Verdict::Doubt(SHORTHAND) => {
                (0, Edit { new: format!("{}: {}", plain.new, plain.old), ..plain }, Some(SHORTHAND))
            }
            Verdict::Doubt(reason) => (0, plain, Some(reason)),
        };
        let place = Place {
            position: Position { col: place.position.col - back, ..place.position },
            ..place
        };
        match doubt.or(is_generated.then_some("a use in generated or vendored code")) {
            Some(reason) => drop(
                plan.doubts.insert(place, Doubt { reason: reason.to_owned(), edit: Some(edit) }),
            ),
            None => drop(plan.edits.insert(place, edit)),
        }
    }

    /// `None` where neither a declaration nor a site stands there.
    fn by_graph(&self, word: Word, plan: &mut Plan) -> Option<Verdict> {
        let tree = self.tree;
        // A name may start with marks, as `$total` and `#size` do.
        let marks =
            word.before.chars().rev().take(2).take_while(|it| "$@#:~`".contains(*it)).count()
                as u32;
        let mut places = (0..=marks).map(|back| Place {
            position: Position { col: word.place.position.col - back, ..word.place.position },
            ..word.place
        });
        let place = places.find(|&it| {
            self.declared_at(it).is_some()
                || self.sites.contains_key(&it)
                || self.edges.contains_key(&it)
        })?;
        let declared = self.declared_at(place);
        if declared.is_some_and(|it| self.group.contains(&it)) {
            return Some(self.declaration(word, place));
        }
        let sites = self.sites.get(&place).map_or(&[][..], Vec::as_slice);
        let edges = self.edges.get(&place).map_or(&[][..], Vec::as_slice);
        let with = |forms: &[Form]| sites.iter().find(|it| forms.contains(&it.form));
        if let (Some(key), Some(value)) =
            (with(&[Form::Key, Form::Member]), with(&[Form::Bare, Form::Import]))
        {
            return Some(self.shorthand(key, value, place));
        }
        if sites.iter().any(|it| it.sense == Sense::Local && it.form == Form::Bare) {
            return Some(self.local(word));
        }
        let (mine, others): (Vec<&Edge>, Vec<_>) =
            edges.iter().partition(|it| self.group.contains(&it.to));
        let is_sure = |it: &&Edge| self.is_sure(it);
        let is_request = tree
            .links
            .endpoint_uses
            .iter()
            .any(|it| (it.from.file, it.evidence.position) == (place.file, place.position));
        Some(match (mine.iter().any(is_sure), others.iter().any(is_sure)) {
            _ if edges.iter().any(|it| self.is_from_samples(it, word)) => {
                Verdict::Doubt("a possible use")
            }
            (true, true) if !is_request => Verdict::Doubt("it also names another symbol"),
            (true, _) => self.sure_use(word, sites.first().map(|it| it.form)),
            _ if self.settled.contains(&place) => {
                plan.overruled.insert((place.file, place.position.line));
                Verdict::Leave
            }
            _ if !mine.is_empty() => Verdict::Doubt("a possible use"),
            (_, true) => Verdict::Leave,
            _ => match sites.first() {
                Some(site) if others.is_empty() && self.is_mine(&site.sense) => {
                    self.sure_use(word, Some(site.form))
                }
                Some(site) if site.sense == Sense::Unknown && self.may_mean(site, place.file) => {
                    Verdict::Doubt(match site.form {
                        Form::Key => "a key of an object whose type is not known",
                        Form::Keyword => "a keyword argument",
                        _ => "an unresolved use",
                    })
                }
                Some(site)
                    if site.sense == Sense::Outside
                        && declared.is_none()
                        && self.admits(place, &[Setting::Code, Setting::Call]) =>
                {
                    Verdict::Doubt("an outside object may stand for it")
                }
                _ => Verdict::Leave,
            },
        })
    }

    /// Other callers may pass other types, which matters only if another type has the name.
    pub fn is_sure(&self, edge: &Edge) -> bool {
        let rule = edge.evidence.rule;
        let is_settled = edge.evidence.resolver != kg_model::Rung::Syntax;
        matches!(rule, kg_model::Rule::Union | kg_model::Rule::OtherBuild)
            || edge.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
                && (is_settled
                    || !rule.rests_on_names() && (!rule.rests_on_arguments() || self.is_alone()))
    }

    /// Whether nothing but the group has the name.
    fn is_alone(&self) -> bool {
        self.tree.namesakes.iter().all(|it| self.group.contains(it)) && !self.has_outside_namesake()
    }

    /// Whether the receiver is a parameter that has its types from the values which a test's decorator
    /// lists. kg may not have understood all of them, so it could be of another type with this name.
    fn is_from_samples(&self, edge: &Edge, word: Word) -> bool {
        let (checkout, test) = (&self.tree.checkout, &self.tree.checkout[edge.from]);
        let facts = &checkout.file(edge.from).facts;
        let mut parameters = test.callables.iter().flat_map(|&it| &facts[it].parameters);
        let is_listed = |name: &str| self.tree.declared(edge.from, |it| it.before.contains(name));
        self.has_members
            && edge.evidence.resolver == kg_model::Rung::Syntax
            && checkout.is_test(edge.from)
            && parameters.any(|it| {
                it.ty.is_none() && word.qualifier() == Some(&it.name) && is_listed(&it.name)
            })
            && !self.is_alone()
    }

    fn declared_at(&self, Place { file, position }: Place) -> Option<SymbolRef> {
        let facts = &self.tree.analysis.files.get(file.index())?.facts;
        let mut own = self.tree.namesakes.iter().copied().filter(|it| it.file == file);
        own.find(|it| {
            facts[it.symbol].position == position
                || facts.redeclarations.contains(&(position, it.symbol))
        })
    }

    /// In `const { total } = cart`, one word declares a symbol and reads a member.
    fn declaration(&self, word: Word, place: Place) -> Verdict {
        let reads_other = self
            .sites
            .get(&place)
            .into_iter()
            .flatten()
            .any(|it| it.form == Form::Member && !self.is_mine(&it.sense));
        match reads_other && is_bare_in_braces(word) {
            true => Verdict::Change(
                0,
                Edit::new(self.tree.old, format!("{}: {}", self.tree.old, self.tree.new)),
            ),
            false => Verdict::Rename,
        }
    }

    fn sure_use(&self, word: Word, form: Option<Form>) -> Verdict {
        let Tree { old, new, .. } = *self.tree;
        let is_pattern = || {
            let mut bindings = self.tree.analysis.files[word.place.file.index()]
                .facts
                .bindings
                .iter()
                .filter(|it| it.name == old);
            let is_import = !self.has_members
                && bindings.clone().any(|it| matches!(it.meaning, Meaning::Alias { .. }));
            !is_import && is_bare_in_braces(word) && bindings.any(|it| !matches!(it.meaning, Meaning::Symbol(symbol) if self.group.contains(&SymbolRef { file: word.place.file, symbol })))
        };
        match form {
            Some(Form::Member) if is_pattern() => {
                let modifiers = &word.before[without_modifiers(word.before).len()..];
                let pattern = format!("{}{old}", modifiers.trim_start());
                Verdict::Change(
                    (pattern.len() - old.len()) as u32,
                    Edit::new(&pattern, format!("{new}: {pattern}")),
                )
            }
            Some(Form::Member) | None => {
                Verdict::Change(0, Edit { is_tentative: true, ..Edit::new(old, new) })
            }
            _ => Verdict::Rename,
        }
    }

    /// In `{ total }`, one word is a key and a value.
    fn shorthand(&self, key: &NameSite, value: &NameSite, place: Place) -> Verdict {
        let Tree { old, new, .. } = *self.tree;
        match (self.is_mine(&key.sense), self.is_mine(&value.sense)) {
            (true, true) => Verdict::Rename,
            (false, true) if value.form == Form::Import => Verdict::Rename,
            (false, true) => Verdict::Change(0, Edit::new(old, format!("{old}: {new}"))),
            (true, false) => Verdict::Change(0, Edit::new(old, format!("{new}: {old}"))),
            _ if key.sense == Sense::Unknown && self.may_mean(key, place.file) => {
                Verdict::Doubt(SHORTHAND)
            }
            _ => Verdict::Leave,
        }
    }

    /// A parameter may declare a field too, as in `constructor(private size: number)`.
    pub(super) fn local(&self, word: Word) -> Verdict {
        let checkout = &self.tree.checkout;
        let declares_field = |&field: &SymbolRef| {
            let (symbols, line) =
                (&checkout.file(field).facts.symbols, checkout[field].position.line);
            let mut constructors = symbols.iter().filter(|it| {
                it.kind == SymbolKind::Constructor && it.parent == checkout[field].parent
            });
            checkout[field].kind == SymbolKind::Field
                && field.file == word.place.file
                && !is_set_in_method(self.tree, field)
                && constructors.any(|it| {
                    it.position < checkout[field].position
                        && line <= it.position.line + u32::from(it.wrapped_lines)
                        && (it.start_line..=it.end_line).contains(&word.place.position.line)
                })
        };
        if self.group.iter().any(declares_field) { Verdict::Rename } else { Verdict::Leave }
    }
}

impl<'a> Word<'a> {
    /// The word before a `.` or a `::` that leads to it. It is empty after a bracket.
    pub fn qualifier(&self) -> Option<&'a str> {
        let before = self
            .before
            .strip_suffix("::")
            .or(self.before.strip_suffix('.').filter(|it| !it.ends_with('.')))?;
        before.rsplit(|it| !is_in_word(it)).next()
    }

    /// Whether it stands among other words, as in a message, and not in a list of names or in code.
    pub fn is_in_sentence(&self) -> bool {
        let (before, after) = (self.before, self.after.trim_start_matches([':', ',']));
        let follows_word = before.strip_suffix(' ').is_some_and(|it| it.ends_with(is_in_word));
        let leads_to_word = after.strip_prefix(' ').is_some_and(|it| it.starts_with(is_in_word));
        let is_list = after.contains("split") || before.contains("%w") || before.contains("%i");
        (follows_word && after.starts_with(['"', '\'', ' '])
            || leads_to_word && before.ends_with(['"', '\'', ' ']))
            && !is_list
            && ![before, after].iter().any(|it| it.contains("import ") || it.contains("{{"))
    }
}

/// As in the patterns `{ total, count = 0 }` and `Cart { ref total, .. }`.
fn is_bare_in_braces(word: Word) -> bool {
    let (before, after) = (without_modifiers(word.before), word.after.trim_start());
    (before.is_empty() || before.ends_with(['{', ',']))
        && (after.is_empty() || after.starts_with([',', '}', '=', '/']))
}

fn without_modifiers(before: &str) -> &str {
    let before = before.trim_end();
    let rest = before
        .strip_suffix("mut")
        .or(before.strip_suffix("ref"))
        .filter(|it| !it.ends_with(is_in_word));
    rest.map_or(before, without_modifiers)
}
