//! Writes the rows of `Endpoint`, and of the edges that start or end at one.

use kg_model::routes::endpoint_ids;
use kg_model::{Links, SourceFile, SymbolRef, node_key};
use parquet::errors::Result;

use super::part::Cell::{self, Bool, Integer, Text};
use super::part::Sink;
use super::rows::evidence;
use super::test_code::is_test;
use crate::schema::{self, Table, is_guess};

pub(super) const TABLES: [&str; 4] = [
    schema::ENDPOINT.name,
    schema::HANDLED_BY.name,
    schema::GUARDED_BY.name,
    schema::REQUESTS.name,
];

pub(super) fn write(
    (files, links): (&[SourceFile], &Links),
    table: &Table,
    key: impl Fn(SymbolRef) -> Cell<'static>,
    out: &mut impl Sink,
) -> Result<()> {
    let ids = endpoint_ids(&links.endpoints, files);
    let mut endpoints =
        ids.iter().zip(&links.endpoints).map(|(id, it)| (Integer(node_key(id)), id, it));
    match table.sure_name {
        name if name == schema::ENDPOINT.name => endpoints.try_for_each(|(own, id, it)| {
            out.row([
                own,
                Text(id),
                Text(&it.method),
                Text(&it.pattern.shown()),
                Text(it.pattern.as_str()),
                Bool(it.pattern.is_complete()),
                Text(&it.name),
                Text(it.framework.name()),
                Bool(is_test(it.declared_in.get(files), &files[it.declared_in.file.index()])),
                Text(files[it.declared_in.file.index()].path.as_str()),
                Integer(it.position.line.into()),
            ])
        }),
        name if name == schema::HANDLED_BY.name => {
            let mut handled = endpoints.filter_map(|(own, _, it)| Some([own, key(it.handler?)]));
            handled.try_for_each(|row| out.row(row))
        }
        name if name == schema::GUARDED_BY.name => endpoints.try_for_each(|(own, _, it)| {
            let mut middleware = it.middleware.iter().zip(1..);
            middleware.try_for_each(|(&guard, place)| out.row([own, key(guard), Integer(place)]))
        }),
        _ => (links.endpoint_uses.iter())
            .filter(|it| is_guess(it.evidence.confidence) == table.holds_guesses())
            .try_for_each(|it| {
                let ends = [key(it.from), Integer(node_key(&ids[it.endpoint]))];
                out.row(ends.into_iter().chain(evidence(&it.evidence)))
            }),
    }
}
