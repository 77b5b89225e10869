//! The commands that only ask a question. They come from the list in `kg_queries::questions`.

use std::path::PathBuf;

use clap::error::ErrorKind::MissingSubcommand;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use kg_queries::{Question, Registry, across, questions};
use kg_reply::{Flags, Shape};

use super::piped;
use crate::globals::Globals;

const WITH: &str = "with";

/// A question with its arguments.
pub struct Asked(Box<Run>);

type Run = dyn FnOnce(&Globals) -> anyhow::Result<()>;

/// One question of the list, without its type.
struct Listed {
    name: &'static str,
    describe: fn(Command) -> Command,
    parse: fn(&ArgMatches) -> Result<Asked, clap::Error>,
    shape: fn(Flags) -> Shape,
}

#[derive(Default)]
struct List(Vec<Listed>);

/// `None` for a command that is not in the list.
pub fn shape(command: &str, flags: Flags) -> Option<Shape> {
    named(command).map(|question| (question.shape)(flags))
}

impl Asked {
    pub fn run(self, globals: &Globals) -> anyhow::Result<()> {
        (self.0)(globals)
    }
}

impl Registry for List {
    fn command<Q: Question + Args>(&mut self, name: &'static str) {
        let parse = |arguments: &ArgMatches| {
            let question = Q::from_arg_matches(arguments)?;
            let with = arguments.try_get_many::<PathBuf>(WITH).ok().flatten();
            let with = Vec::from_iter(with.into_iter().flatten().cloned());
            Ok(Asked(Box::new(move |globals| match with.is_empty() {
                true => globals.ask(&piped::filled(question)?),
                false => globals.ask_across(&question, &with),
            })))
        };
        let describe = |command| Q::augment_args(command).args(Q::CROSSES.then(with_flag));
        let shape = |flags: Flags| match flags.has(WITH) {
            true => Q::shape(flags).and(across::shape()),
            false => Q::shape(flags),
        };
        self.0.push(Listed { name, describe, parse, shape });
    }
}

impl Subcommand for Asked {
    fn augment_subcommands(kg: Command) -> Command {
        kg.subcommands(all().map(|question| (question.describe)(Command::new(question.name))))
    }

    fn augment_subcommands_for_update(kg: Command) -> Command {
        Self::augment_subcommands(kg)
    }

    fn has_subcommand(name: &str) -> bool {
        named(name).is_some()
    }
}

impl FromArgMatches for Asked {
    fn from_arg_matches(kg: &ArgMatches) -> Result<Self, clap::Error> {
        let found = kg.subcommand().and_then(|(name, arguments)| Some((named(name)?, arguments)));
        let (question, arguments) = found.ok_or_else(|| clap::Error::new(MissingSubcommand))?;
        (question.parse)(arguments)
    }

    fn update_from_arg_matches(&mut self, kg: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(kg).map(|asked| *self = asked)
    }
}

fn with_flag() -> Arg {
    let flag =
        Arg::new(WITH).long(WITH).value_name("DIR").action(ArgAction::Append).help_heading(None);
    flag.value_parser(clap::value_parser!(PathBuf))
        .conflicts_with("explain")
        .help("Follow the answer into this other checkout; repeatable")
}

fn all() -> impl Iterator<Item = Listed> {
    let mut list = List::default();
    questions::register(&mut list);
    list.0.into_iter()
}

fn named(name: &str) -> Option<Listed> {
    all().find(|question| question.name == name)
}
