//! `POST /users/7`, or the id of an endpoint → its handler.

use kg_model::node_key;
use kg_reply::{Candidate, Error, ErrorKind};
use serde_json::json;

use super::{MAX_CANDIDATES, Target};
use crate::edges::endpoints::Endpoint;
use crate::{Context, shipped};

/// `None` if the text is no route.
pub(super) fn resolve(context: &Context, typed: &str) -> Result<Option<Target>, Error> {
    let Some(found) = Endpoint::meant_by(context, typed)? else { return Ok(None) };
    let Some(first) = found.first() else {
        return Err(Error::new(ErrorKind::UnknownTarget, format!("no endpoint fits `{typed}`"))
            .with_advice("`routes` lists them, and takes a part of a path"));
    };
    if found.iter().any(|it| (&it.file, it.line) != (&first.file, first.line)) {
        let candidate = |it: &Endpoint| Candidate {
            id: it.endpoint.clone(),
            file: it.file.to_string(),
            line: it.line,
        };
        let message = format!("`{typed}` is ambiguous: it fits {} endpoints", found.len());
        return Err(Error::new(ErrorKind::AmbiguousTarget, message)
            .with_advice("ask again with one of these ids:")
            .with_candidates(found.iter().take(MAX_CANDIDATES).map(candidate).collect()));
    }
    let Some(handler) = &first.id else {
        let (title, place) = (first.title(), format!("{}:{}", first.file, first.line));
        return Err(Error::new(
            ErrorKind::UnknownTarget,
            format!("{title} has no handler in the project"),
        )
        .with_advice(format!("it is declared at {place}, and `routes` lists its clients")));
    };
    if typed != first.title() && typed != first.endpoint {
        context.note_reading(format!("`{typed}` was taken as {}", first.title()));
    }
    let mut symbols = context.rows(shipped::SYMBOL, json!({"keys": [node_key(handler)]}))?;
    Ok(symbols.pop().map(Target::Symbol))
}
