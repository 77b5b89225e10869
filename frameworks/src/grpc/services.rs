//! The services that `.proto` files declare, and which of several with one name a file means.

use std::cmp::Reverse;

use kg_languages::modules::shared_folders;
use kg_model::facts::Expr;
use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Provisions};

/// The declarations that a name may mean.
pub(super) struct Service {
    /// The copies of the service, the one that the file most likely uses first.
    pub copies: Vec<SymbolRef>,
    /// False if nothing tells it from a service of that name in another package.
    pub is_sure: bool,
}

pub(super) fn is_proto(code: &Code) -> bool {
    code.path().extension() == Some("proto")
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for service in declared(code) {
        provisions.add("grpc", code.module());
        provisions.add(("grpc service", plain(&code.symbol(service).name)), service);
        for rpc in code.children(service) {
            provisions.add(("grpc method", plain(&code.symbol(rpc).name)), rpc);
        }
    }
}

/// Each `rpc` of a copy refers to that of the original, so a change there reaches the users of all.
pub(super) fn link_copies(code: &mut Code, out: &mut Output) {
    for service in declared(code) {
        let namesakes = code.provided(("grpc service", plain(&code.symbol(service).name))).iter();
        let copies =
            namesakes.map(|it| it.symbol).filter(|&it| package(code, it) == package(code, service));
        let Some(original) = copies.min_by_key(|&it| depth(code, it)).filter(|&it| it != service)
        else {
            continue;
        };
        for own in code.children(service) {
            if let Some(rpc) = rpc_named(code, original, &code.symbol(own).name) {
                out.reference(code.spot_of(own), rpc, ReferenceKind::Declaration);
            }
        }
    }
}

/// Whether any service has an `rpc` that is called so in some language.
pub(super) fn has_rpc(code: &Code, name: &str) -> bool {
    !code.provided(("grpc method", plain(name))).is_empty()
}

pub(super) fn rpc_named(code: &Code, service: SymbolRef, name: &str) -> Option<SymbolRef> {
    let wanted = plain(name);
    code.children(service).into_iter().find(|&it| plain(&code.symbol(it).name) == wanted)
}

impl Service {
    /// The service `S` of a name like `S` followed by one of `endings`. An empty ending is `S` itself.
    pub fn in_name(code: &Code, name: &str, endings: &[&str]) -> Option<Self> {
        endings.iter().find_map(|ending| Self::named(code, name.strip_suffix(ending)?))
    }

    pub fn named(code: &Code, name: &str) -> Option<Self> {
        let mut all =
            Vec::from_iter(code.provided(("grpc service", plain(name))).iter().map(|it| it.symbol));
        let nearness = |it: SymbolRef| shared_folders(code.path(), code.path_of(it.file));
        let nearest = all.iter().map(|&it| nearness(it)).max()?;
        // A copy is the file's own only if it is nearer than every other.
        let has_own = all.iter().filter(|&&it| nearness(it) == nearest).count() == 1;
        let fit = |it: SymbolRef| {
            (named_parts(code, package(code, it)), has_own && nearness(it) == nearest)
        };
        all.sort_by_cached_key(|&it| (Reverse(fit(it)), depth(code, it)));
        let best = all[0];
        let (copies, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|&it| package(code, it) == package(code, best));
        let rivals = Vec::from_iter(others.into_iter().filter(|&it| fit(it) == fit(best)));
        Some(Self { is_sure: rivals.is_empty(), copies: [copies, rivals].concat() })
    }

    pub fn implement(&self, code: &Code, name: &str, method: SymbolRef, out: &mut Output) {
        for rpc in self.copies.iter().filter_map(|&it| rpc_named(code, it, name)) {
            out.edge(code.spot_of(method), rpc, EdgeKind::Overrides, self.is_sure);
            out.entry(method);
        }
    }
}

/// `GetCart`, `getCart` and `get_cart` give the same.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|&it| it != '_').map(|it| it.to_ascii_lowercase()).collect()
}

fn declared(code: &Code) -> Vec<SymbolRef> {
    if !is_proto(code) {
        return Vec::new();
    }
    code.symbols().filter(|&it| code.symbol(it).kind == SymbolKind::Interface).collect()
}

fn package<'w>(code: &Code<'_, 'w>, service: SymbolRef) -> &'w str {
    code.facts_of(service.file).shared_scopes.last().map_or("", |it| &it.1)
}

fn depth(code: &Code, symbol: SymbolRef) -> usize {
    code.path_of(symbol.file).as_str().matches('/').count()
}

/// How many parts of a package such as `shop.v2` this file's imports spell.
fn named_parts(code: &Code, package: &str) -> usize {
    let facts = code.facts();
    let mut words = Vec::new();
    for import in &facts.imports {
        let before = |&at: &_| match facts[at] {
            Expr::Member { object: it, .. } | Expr::Path { qualifier: it, .. } => Some(it),
            _ => None,
        };
        for part in std::iter::successors(Some(import.source), before) {
            match &facts[part] {
                Expr::Module(path) | Expr::Namespace(path) => words.extend(path.split(['/', '.'])),
                _ => words.extend(facts.spelled_name(part)),
            }
        }
    }
    package.split('.').filter(|part| words.iter().any(|it| it.eq_ignore_ascii_case(part))).count()
}
