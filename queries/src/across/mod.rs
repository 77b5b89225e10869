//! Asks a question of one checkout, and follows its answer into others. Each has its own index, and
//! they meet by the [keys](kg_resolvers::boundary) of exports and by endpoints.

mod crossings;
mod joined;
mod keys;
mod listing;

use std::sync::Arc;

use kg_reply::{Error, ErrorKind, Format};
use kg_resolvers::boundary::{Surface, Uses};

pub(crate) use self::crossings::{Crossing, Provider};
pub use self::joined::{Joined, shape};
pub(crate) use self::joined::{Part, Pin};
pub use self::keys::KeyTable;
pub(crate) use self::listing::{Relation, uses_of};
use crate::{Context, Question};

/// A checkout, with the name that results give it.
pub struct Repository {
    pub name: String,
    pub context: Context,
}

/// Another checkout as the user named it, or why it cannot be asked.
pub type Opened = (String, Result<Context, Error>);

/// The target may be in any of the checkouts. `own` is tried first.
pub fn ask<Q: Question>(
    question: &Q,
    own: Context,
    others: Vec<Opened>,
    format: Format,
) -> Result<String, Error> {
    let (mut all, mut missing) =
        (vec![Repository { name: own.repository_name(), context: own }], Vec::new());
    for (typed, opened) in others {
        match opened {
            Ok(context) if all.iter().any(|it| it.context.root() == context.root()) => {}
            Ok(context) => {
                let name = Some(context.repository_name())
                    .filter(|name| all.iter().all(|it| it.name != *name));
                all.push(Repository { name: name.unwrap_or(typed), context });
            }
            Err(error) => missing.push((typed, error)),
        }
    }
    let mut unknown = None;
    for home in &all {
        let others = Vec::from_iter(all.iter().filter(|it| !std::ptr::eq(*it, home)));
        match question.answer_across(home, &others) {
            Err(error) if error.kind() == ErrorKind::UnknownTarget => {
                _ = unknown.get_or_insert(error)
            }
            joined => {
                let mut joined = joined?;
                missing.iter().for_each(|(name, error)| joined.miss(name, error));
                return home.context.reply_to(question, &joined, format);
            }
        }
    }
    let unknown = unknown.expect("there is a first checkout");
    Err(missing
        .iter()
        .map(|(name, error)| joined::absence(name, error))
        .fold(unknown, Error::with_caveat))
}

impl Repository {
    pub(crate) fn surface(&self) -> Result<Arc<Surface>, Error> {
        Ok(self.context.project().surface(self.context.snapshot()?)?)
    }

    pub(crate) fn uses(&self) -> Result<Arc<Uses>, Error> {
        Ok(self.context.project().external_uses(self.context.snapshot()?)?)
    }
}
