//! Writes the rows of `Root`, `Mention`, `ENTRY` and `KEEPS`, and of `MAY_ENTER` and `MAY_KEEP`.

use std::cell::LazyCell;

use kg_model::liveness::{KeepEnd, Liveness};
use kg_model::{SymbolRef, node_key};
use parquet::errors::Result;

use super::part::Cell::{self, Float, Integer, Text};
use super::part::Sink;
use crate::schema::{self, Table, is_guess};

pub(super) const ROOT_NAME: &str = "all";

pub(super) const TABLES: [&str; 4] =
    [schema::ROOT.name, schema::MENTION.name, schema::ENTRY.name, schema::KEEPS.name];

pub(super) fn write(
    liveness: &Liveness,
    (table, ends): (&Table, (&str, &str)),
    key: impl Fn(SymbolRef) -> Cell<'static>,
    out: &mut impl Sink,
) -> Result<()> {
    let root = node_key(ROOT_NAME);
    let ids =
        || liveness.mentions.iter().map(|(family, name)| [family.as_str(), ":", name].concat());
    let mention_keys = LazyCell::new(|| Vec::from_iter(ids().map(|id| node_key(&id))));
    let are_mentions = [ends.0, ends.1].map(|label| label == schema::MENTION.name);
    let is_mention = |end| matches!(end, KeepEnd::Mention(_));
    let end_key = |end| match end {
        KeepEnd::Symbol(symbol) => key(symbol),
        KeepEnd::Mention(at) => Integer(mention_keys[at.index()]),
    };
    let (of_guesses, of_mentions) = (table.holds_guesses(), are_mentions.contains(&true));
    match table.sure_name {
        name if name == schema::ROOT.name => out.row([Integer(root), Text(ROOT_NAME)]),
        name if name == schema::MENTION.name => {
            ids().try_for_each(|id| out.row([Integer(node_key(&id)), Text(&id)]))
        }
        name if name == schema::ENTRY.name => {
            let entries = liveness.entries.iter();
            entries.filter(|(_, reason)| is_guess(reason.confidence()) == of_guesses).try_for_each(
                |&(at, reason)| {
                    out.row([
                        Integer(root),
                        key(at),
                        Text(reason.as_str()),
                        Float(reason.confidence()),
                    ])
                },
            )
        }
        _ => (liveness.keeps.iter())
            .filter(|keep| [keep.from, keep.to].map(is_mention) == are_mentions)
            .filter(|keep| of_mentions || is_guess(keep.reason.confidence()) == of_guesses)
            .try_for_each(|keep| {
                out.row([
                    end_key(keep.from),
                    end_key(keep.to),
                    Text(keep.reason.as_str()),
                    Integer(keep.line.into()),
                    Float(keep.reason.confidence()),
                ])
            }),
    }
}
