//! The places in one checkout that use symbols and endpoints of another.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use kg_languages::HasSpec;
use kg_languages::packaging::requirement_of;
use kg_languages::semantics::Conformance;
use kg_model::routes::{Url, methods_agree};
use kg_model::{EdgeKind, Evidence, Position, ReferenceKind, Rule, Rung, SymbolKind, SymbolRef};
use kg_reply::Error;
use kg_resolvers::boundary::{ExternalUse, Node, Request, Surface, User, Uses, last_name};

use super::Repository;
use super::joined::Pin;
use crate::api::release_of;
use crate::edges::site::Site;

/// These confidences are declared, and not measured.
const BY_NAME: f64 = 0.9;
const BY_SCIP: f64 = 0.98;
const POSSIBLE: f64 = 0.5;

/// The checkout that is used.
pub(crate) struct Provider<'a> {
    pub repository: &'a Repository,
    pub surface: &'a Surface,
    /// All the others. One of them may serve the same endpoint.
    pub others: &'a [&'a Repository],
}

#[derive(Clone, Debug)]
pub(crate) struct Crossing {
    pub user: User,
    pub kind: EdgeKind,
    pub evidence: Evidence,
    pub target: SymbolRef,
    /// The method that the site names, where the target only overrides it.
    pub via: Option<SymbolRef>,
    /// The key, or the id of the endpoint, by which the two met.
    pub key: Option<String>,
}

impl Provider<'_> {
    /// The symbols with these ids that other checkouts can reach.
    pub fn symbols<'i>(&self, ids: impl IntoIterator<Item = &'i str>) -> BTreeSet<SymbolRef> {
        let ids = HashSet::<_>::from_iter(ids);
        self.surface
            .nodes
            .iter()
            .filter(|it| ids.contains(it.1.id.as_str()))
            .map(|it| *it.0)
            .collect()
    }

    pub fn node(&self, at: SymbolRef) -> &Node {
        &self.surface.nodes[&at]
    }

    /// Sorted by place, with the project's own source first.
    pub fn crossings(
        &self,
        wanted: &BTreeSet<SymbolRef>,
        consumer: &Repository,
    ) -> Result<Vec<Crossing>, Error> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let (uses, mut found) = (consumer.uses()?, Vec::new());
        if uses.imported.iter().any(|key| !self.surface.resolve(key).is_empty()) {
            let leads = self.leads(wanted);
            let aliases = self
                .surface
                .exports
                .iter()
                .filter(|it| it.symbol.is_some_and(|it| leads.contains_key(&it)));
            let names = leads.keys().map(|&it| self.node(it).name.trim_end_matches('!'));
            for name in BTreeSet::from_iter(names.chain(aliases.map(|it| last_name(&it.key)))) {
                found.extend(uses.named(name).flat_map(|it| self.by_name(it, &leads)));
            }
            found.extend(wanted.iter().flat_map(|&it| self.by_method_set(it, &uses)));
        }
        for crossing in self.requests(consumer, &uses) {
            let endpoint =
                &self.surface.endpoints.iter().find(|it| Some(&it.0) == crossing.key.as_ref());
            let run = endpoint.iter().flat_map(|it| it.1.handler.iter().chain(&it.1.middleware));
            found.extend(
                run.filter(|it| wanted.contains(it))
                    .map(|&target| Crossing { target, ..crossing.clone() }),
            );
        }
        found.sort_by_cached_key(|it| {
            (
                it.user.is_peripheral,
                it.user.file.clone(),
                it.evidence.position,
                it.target,
                it.via,
                it.kind,
            )
        });
        found.dedup_by(|a, b| {
            (&a.user.id, a.evidence.position, a.target)
                == (&b.user.id, b.evidence.position, b.target)
                && a.is_use() == b.is_use()
        });
        Ok(found)
    }

    /// The requests that fit an endpoint. The target of each is the symbol that declares the route.
    pub fn requests(&self, consumer: &Repository, uses: &Uses) -> Vec<Crossing> {
        let rivals = || {
            self.others
                .iter()
                .filter(|it| !std::ptr::eq(**it, consumer) && it.context.summary().endpoints > 0)
        };
        let each = uses.requests.iter().flat_map(|request| {
            let (endpoints, is_sure) = best_fits(self.surface, request);
            let is_contested =
                || rivals().filter_map(|it| it.surface().ok()).any(|it| best_fits(&it, request).1);
            let confidence =
                if is_sure && !request.is_remote && !is_contested() { BY_NAME } else { POSSIBLE };
            endpoints.into_iter().map(move |at| {
                let (id, endpoint) = &self.surface.endpoints[at];
                let evidence =
                    evidence(request.position, Rule::Framework(endpoint.framework), confidence);
                Crossing {
                    user: request.user.clone(),
                    kind: EdgeKind::Calls,
                    evidence,
                    target: endpoint.declared_in,
                    via: None,
                    key: Some(id.clone()),
                }
            })
        });
        each.collect()
    }

    /// What the consumer asks for of the package that `crossings` lead into.
    pub fn pin(&self, consumer: &Repository, crossings: &[Crossing]) -> Option<Pin> {
        let first = crossings.iter().find(|it| !it.evidence.rule.is_framework())?;
        let read = |of: &Repository, path: &_| {
            of.context.project().read_listed(path).ok().map(String::from)
        };
        let (context, node) = (&self.repository.context, self.node(first.target));
        let release = release_of(context, "HEAD", node, |path| read(self.repository, path));
        let package = release.name?;
        let wanted = requirement_of(node.family, &first.user.file, &package, &mut |path| {
            Ok(read(consumer, path))
        })?;
        let other_version =
            release.version.as_ref().is_some_and(|it| wanted.admits(it) == Some(false));
        Some(Pin { package, version: release.version, requires: wanted.written, other_version })
    }

    /// For each symbol that a use may name, the wanted ones that it leads to.
    fn leads(&self, wanted: &BTreeSet<SymbolRef>) -> BTreeMap<SymbolRef, Vec<SymbolRef>> {
        let mut leads = BTreeMap::<_, Vec<_>>::new();
        for &at in wanted {
            let named =
                if self.node(at).kind.is_type() { vec![at] } else { self.surface.ancestry(at) };
            named.into_iter().for_each(|it| leads.entry(it).or_default().push(at));
        }
        for (&ty, node) in self.surface.nodes.iter().filter(|it| !wanted.contains(it.0)) {
            let constructors = node.members.iter().filter(|it| {
                wanted.contains(it) && self.node(**it).kind == SymbolKind::Constructor
            });
            constructors.for_each(|&it| leads.entry(ty).or_default().push(it));
        }
        leads
    }

    fn by_name(
        &self,
        site: &ExternalUse,
        leads: &BTreeMap<SymbolRef, Vec<SymbolRef>>,
    ) -> Vec<Crossing> {
        let takes = |at: &SymbolRef| {
            self.node(*at)
                .arity
                .zip(site.arguments)
                .is_none_or(|((least, most), given)| (least..=most).contains(&given))
        };
        let mut keys = site.keys.iter().map(|key| (Some(key), self.surface.resolve(key)));
        let (key, mut named) =
            keys.find(|it| !it.1.is_empty()).unwrap_or_else(|| (None, self.guesses(site, leads)));
        if named.iter().any(takes) {
            named.retain(takes);
        }
        let is_scip = site.is_from_scip && key == site.keys.first();
        // The other keys of a bare name are those of glob imports that do not have it.
        let bare = site.keys.first().and_then(|it| it.split_once(':')).map_or("", |it| it.1);
        let is_one_key = site.keys.iter().all(|it| it.ends_with(bare));
        let is_one_symbol = named.len() == 1 || named.iter().all(|&it| !self.node(it).is_overload);
        let (rule, confidence) = match key {
            None => (Rule::NameGuess, POSSIBLE),
            Some(_) if !is_one_symbol || !is_scip && !is_one_key => (Rule::Ambiguous, POSSIBLE),
            Some(_) => (Rule::Import, if is_scip { BY_SCIP } else { BY_NAME }),
        };
        let resolver = if is_scip { Rung::Scip } else { Rung::Syntax };
        let evidence = Evidence { resolver, ..evidence(site.position, rule, confidence) };
        let targets = named
            .iter()
            .flat_map(|at| leads.get(at).into_iter().flatten().map(move |&target| (*at, target)));
        let crossings = targets.filter_map(|(at, target)| {
            let is_made = matches!(
                site.kind,
                EdgeKind::Calls | EdgeKind::References(ReferenceKind::Instantiate)
            );
            let is_type = self.node(at).kind.is_type();
            let via = Some(at).filter(|_| at != target && !is_type);
            let is_meant = at == target
                || if is_type {
                    is_made && takes(&target)
                } else {
                    site.kind != EdgeKind::Overrides
                };
            let kind = if is_type && is_made && at == target {
                EdgeKind::References(ReferenceKind::Instantiate)
            } else {
                site.kind
            };
            is_meant.then(|| Crossing {
                user: site.user.clone(),
                kind,
                evidence,
                target,
                via,
                key: key.cloned(),
            })
        });
        crossings.collect()
    }

    /// The members that a use may mean whose receiver is unknown, or is lost on the way from an export.
    fn guesses(
        &self,
        site: &ExternalUse,
        leads: &BTreeMap<SymbolRef, Vec<SymbolRef>>,
    ) -> Vec<SymbolRef> {
        let is_lost = |key: &String| {
            let (start, owner) = (
                key.split(['(', '?', '[']).next().unwrap_or(key),
                key.rsplit_once('.').map_or("", |it| it.0),
            );
            start != key
                && !self.surface.resolve(start).is_empty()
                && !self.surface.resolve(owner).iter().any(|&it| self.node(it).kind.is_type())
        };
        let may_mean =
            !site.is_from_scip && (site.keys.is_empty() || site.keys.iter().any(is_lost));
        let is_write = site.kind == EdgeKind::References(ReferenceKind::Write);
        let members = leads.keys().copied().filter(|&it| {
            let node = self.node(it);
            may_mean
                && node.name == site.name
                && node.family == site.user.family
                && node.is_public
                && (node.kind == SymbolKind::Field || node.kind == SymbolKind::Method && !is_write)
        });
        members.collect()
    }

    /// Where having the methods is enough to implement an interface.
    fn by_method_set(&self, target: SymbolRef, uses: &Uses) -> Vec<Crossing> {
        let node = self.node(target);
        let conformance =
            kg_languages::main_language(node.family).spec().rules.semantics.members.conformance;
        if conformance != Conformance::MethodSets
            || !node.kind.is_interface() && node.kind != SymbolKind::Method
        {
            return Vec::new();
        }
        let mut interfaces = self.surface.nodes.iter().filter(|it| it.1.kind.is_interface());
        let Some((&interface, _)) =
            interfaces.find(|it| *it.0 == target || it.1.members.contains(&target))
        else {
            return Vec::new();
        };
        let needed = self.surface.members(interface);
        let found = uses.method_sets().iter().filter_map(|set| {
            let method = |name: &str| set.methods.iter().find(|it| last_name(&it.0.name) == name);
            let has = |(name, all): (&&str, &Vec<SymbolRef>)| {
                self.node(all[0]).is_public
                    && method(name).is_some_and(|it| it.1 == self.node(all[0]).arity)
            };
            (!needed.is_empty() && needed.iter().all(has)).then_some(())?;
            let (user, kind) = if interface == target {
                (&set.ty, EdgeKind::Implements)
            } else {
                (&method(&node.name)?.0, EdgeKind::Overrides)
            };
            // The types of the parameters are not compared, so one method says little.
            let is_named = uses.all().any(|it| {
                it.user.file == user.file
                    && it.keys.iter().any(|key| self.surface.resolve(key).contains(&interface))
            });
            let confidence = if needed.len() > 1 || is_named { BY_NAME } else { POSSIBLE };
            let evidence =
                evidence(Position { line: user.line, col: 1 }, Rule::MethodSet, confidence);
            Some(Crossing { user: user.clone(), kind, evidence, target, via: None, key: None })
        });
        found.collect()
    }
}

impl Crossing {
    /// Its source is not read yet.
    pub fn site(&self) -> Site {
        let User { id, name, file, line, is_peripheral, .. } = &self.user;
        let mut site = Site::new(id, name, file, self.evidence.position, *line);
        site.is_peripheral = *is_peripheral;
        site
    }

    pub fn is_use(&self) -> bool {
        matches!(self.kind, EdgeKind::Calls | EdgeKind::References(_))
    }
}

/// The endpoints that a server would choose among, and whether it is surely one handler's.
fn best_fits(surface: &Surface, request: &Request) -> (Vec<usize>, bool) {
    let url = Url::parse(&request.path);
    let all = surface
        .endpoints
        .iter()
        .map(|it| &it.1)
        .enumerate()
        .filter(|it| methods_agree(&it.1.method, &request.method));
    let fits = Vec::from_iter(all.filter_map(|(at, it)| {
        Some((
            at,
            it.pattern
                .fit(&url)
                .filter(|fit| fit.is_sure() || it.pattern.last_literal().is_some())?,
        ))
    }));
    let Some(best) = fits.iter().map(|it| it.1).max().filter(|_| !url.is_unknown()) else {
        return (Vec::new(), false);
    };
    let found = Vec::from_iter(fits.iter().filter(|it| it.1 == best).map(|it| it.0));
    let handler = |&at: &usize| surface.endpoints[at].1.handler;
    let is_one = found.iter().all(|it| handler(it) == handler(&found[0]));
    (found, is_one && best.is_sure())
}

fn evidence(position: Position, rule: Rule, confidence: f64) -> Evidence {
    Evidence { position, resolver: Rung::Syntax, rule, confidence, measured: false }
}
