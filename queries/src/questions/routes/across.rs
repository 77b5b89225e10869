//! The routes of several checkouts, each with its clients in the others.

use kg_reply::{Answer, Coverage, Error};

use super::{Client, MAX_CLIENTS_LISTED, Routes, RoutesRequest};
use crate::Question;
use crate::across::{Joined, Part, Provider, Repository};
use crate::edges::site;

pub(super) fn answer(
    request: &RoutesRequest,
    home: &Repository,
    others: &[&Repository],
) -> Result<Joined, Error> {
    let all = Vec::from_iter([home].into_iter().chain(others.iter().copied()));
    let mut answers = Vec::from_iter(all.iter().map(|it| request.answer(&it.context)));
    for server in (0..all.len()).filter(|&it| all[it].context.summary().endpoints > 0) {
        let rest = Vec::from_iter(all.iter().copied().filter(|it| !std::ptr::eq(*it, all[server])));
        let provider =
            Provider { repository: all[server], surface: &*all[server].surface()?, others: &rest };
        for client in (0..all.len())
            .filter(|&it| it != server && !all[it].context.summary().frameworks.is_empty())
        {
            match clients(&provider, all[client]) {
                Ok(clients) => add_clients(&mut answers, (server, client), clients),
                Err(error) => answers[client] = Err(error),
            }
        }
    }
    let mut joined = Joined::new(home, answers.remove(0)?);
    for (other, answer) in others.iter().zip(answers) {
        let part = |answer: Routes| {
            (answer.entries() > 0).then(|| Part {
                repository: other.name.clone(),
                pin: None,
                answer: Box::new(answer),
            })
        };
        joined.add(other, answer.map(part), Coverage::default());
    }
    Ok(joined)
}

fn clients(provider: &Provider, consumer: &Repository) -> Result<Vec<Client>, Error> {
    let requests = provider.requests(consumer, &*consumer.uses()?).into_iter().map(|it| Client {
        site: it.site(),
        provenance: it.evidence.into(),
        endpoint: it.key.unwrap_or_default(),
        repository: Some(consumer.name.clone()),
    });
    let mut clients = Vec::from_iter(requests);
    site::quote(&consumer.context, clients.iter_mut().map(|it| (&mut it.site, "")))?;
    Ok(clients)
}

/// A request that surely reaches another checkout's route is no longer unmatched in its own.
fn add_clients(
    answers: &mut [Result<Routes, Error>],
    (server, client): (usize, usize),
    clients: Vec<Client>,
) {
    if let Ok(own) = &mut answers[client] {
        own.unmatched.retain(|call| {
            !clients
                .iter()
                .any(|it| it.provenance.is_sure() && it.site.place() == call.site.place())
        });
    }
    let Ok(served) = &mut answers[server] else { return };
    for client in clients {
        if let Some(route) =
            served.routes.iter_mut().find(|it| it.endpoint.endpoint == client.endpoint)
        {
            route.clients_total += 1;
            // They come first, since the route's own checkout can list the rest.
            route
                .clients
                .insert(route.clients.partition_point(|it| it.repository.is_some()), client);
            route.clients.truncate(
                MAX_CLIENTS_LISTED.max(route.clients.partition_point(|it| it.repository.is_some())),
            );
        }
    }
}
