//! Spring Data: the fields that a repository's methods use, and the classes that implement its fragments.

use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Provisions, Type, lists};

use crate::jvm::{annotations, jpa, properties};

pub(super) const REPOSITORIES: &str = "Repository CrudRepository ListCrudRepository \
    PagingAndSortingRepository ListPagingAndSortingRepository JpaRepository MongoRepository \
    ElasticsearchRepository Neo4jRepository CassandraRepository JpaSpecificationExecutor \
    ReactiveCrudRepository ReactiveSortingRepository R2dbcRepository ReactiveMongoRepository \
    CoroutineCrudRepository CoroutineSortingRepository";
/// Their methods, which a repository may declare again.
pub(super) const INHERITED: &str = "save saveAll saveAndFlush saveAllAndFlush insert flush findById \
    findAll findAllById findOne findBy exists existsById count delete deleteById deleteAll \
    deleteAllById deleteInBatch deleteAllInBatch deleteAllByIdInBatch getOne getById getReferenceById \
    searchSimilar update";

const VERBS: &[&str] =
    &["find", "read", "get", "query", "search", "stream", "count", "exists", "delete", "remove"];
/// The words of a method's name that are no part of a property's.
const KEYWORDS: &str = "And Or Order By Asc Desc Is Equals Not Null In Between Less Greater Than Equal \
    Before After Like Starting Starts Ending Ends With Containing Contains Empty True False Near Within \
    Regex Matches Exists Ignore Ignoring Case All";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for class in code.symbols().filter(|&it| code.symbol(it).kind == SymbolKind::Class) {
        if let Some(name) = code.symbol(class).name.strip_suffix("Impl") {
            provisions.add(("fragment", name), class);
        }
    }
}

pub(super) fn link(code: &mut Code, ty: SymbolRef, out: &mut Output) {
    let symbol = code.symbol(ty);
    let is_stored = code.annotation(ty, "Document Table Node RedisHash").is_some_and(|it| {
        code.import_path(it.call.callee)
            .is_some_and(|it| it.starts_with("org.springframework.data."))
    });
    if is_stored {
        out.model(ty);
    }
    if !symbol.kind.is_interface() || symbol.bases.is_empty() {
        return;
    }
    let Some(base) = code.outside_ancestor(&Type::instance_of(ty), REPOSITORIES) else { return };
    let entity = base.arguments().first().and_then(|it| code.class_of(it));
    for method in code
        .children(ty)
        .into_iter()
        .filter(|&it| code.symbol(it).kind.is_function())
        .collect::<Vec<_>>()
    {
        match (code.annotation(method, "Query NativeQuery"), entity) {
            (Some(query), _) => {
                let is_native =
                    query.call.name != "Query" || query.call.keyword("nativeQuery").is_some();
                for given in
                    annotations::values(code, &query, "value").into_iter().filter(|_| !is_native)
                {
                    jpa::link_query(code, given, query.spot, out);
                }
            }
            (None, Some(entity)) => {
                for field in fields_in_name(code, entity, &code.symbol(method).name) {
                    out.reference(code.spot_of(method), field, ReferenceKind::Read);
                }
            }
            (None, None) => {}
        }
    }
    link_fragments(code, ty, out);
}

/// Spring Data finds `LoanAuditImpl` by its name, for a repository that is or extends `LoanAudit`.
fn link_fragments(code: &mut Code, repository: SymbolRef, out: &mut Output) {
    for fragment in code.lineage(repository) {
        let folder = code.path_of(fragment.file).folder();
        for class in code.provided(("fragment", code.symbol(fragment).name.as_str())) {
            let class = class.symbol;
            let implements = code.lineage(class).contains(&fragment);
            if !implements && !code.path_of(class.file).is_within(&folder) {
                continue;
            }
            out.reference(code.spot_of(repository), class, ReferenceKind::Value);
            // One that is named after the repository need not implement it.
            for method in code.children(fragment).into_iter().filter(|_| !implements) {
                for own in properties::methods(code, class, &code.symbol(method).name) {
                    out.call(code.spot_of(method), own);
                }
            }
        }
    }
}

/// The fields that a name such as `findByOwnerLastNameAndAgeLessThanOrderByName` uses.
fn fields_in_name(code: &mut Code, entity: SymbolRef, name: &str) -> Vec<SymbolRef> {
    let words = camel_words(name);
    let start = words.iter().position(|&it| it == "By").filter(|_| VERBS.contains(&words[0]));
    let mut rest = start.map_or(&[][..], |at| &words[at + 1..]);
    let (mut fields, mut holder) = (Vec::new(), Some(entity));
    while let Some(&first) = rest.first() {
        let is_keyword = lists(KEYWORDS, first);
        let starts_anew = matches!(rest, ["And" | "Or" | "Asc" | "Desc", ..] | ["Order", "By", ..]);
        // The longest name wins, so that `lastName` is not read as `last.name`.
        let found = holder.filter(|&it| !starts_anew || it == entity).and_then(|class| {
            (1..=rest.len()).rev().find_map(|length| {
                let name = properties::decapitalised(&rest[..length].concat());
                let is_ordering = length == 1 && starts_anew;
                Some((properties::field(code, class, &name).filter(|_| !is_ordering)?, length))
            })
        });
        let taken = match found {
            Some((field, length)) => {
                fields.push(field);
                holder = jpa::class_held_by(code, field);
                length
            }
            None if starts_anew => {
                holder = Some(entity);
                1 + usize::from(first == "Order")
            }
            None => {
                holder = holder.filter(|_| first == "_" || is_keyword);
                1
            }
        };
        rest = &rest[taken..];
    }
    fields
}

/// Splits before each capital, and around `_`.
fn camel_words(name: &str) -> Vec<&str> {
    let starts = name
        .char_indices()
        .filter(|&(at, it)| at == 0 || it.is_uppercase() || it == '_' || name[..at].ends_with('_'));
    let bounds = Vec::from_iter(starts.map(|it| it.0).chain([name.len()]));
    bounds.windows(2).map(|it| &name[it[0]..it[1]]).collect()
}
