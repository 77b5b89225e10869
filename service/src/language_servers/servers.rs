//! The servers that the user allowed, and which of them to ask about a language.

use std::path::PathBuf;

use kg_model::Family;
use kg_project::Project;
use kg_resolvers::lsp::{Fault, Server, ServerCommand, Sources, WaitLimit};

use super::options::{Choice, LspOptions};

const DATA_FOLDER: &str = "language-servers";
const MAIN_LANGUAGE_PERCENT: usize = 5;

pub struct Servers {
    /// The servers that the user named come before those that `auto` found.
    all: Vec<Server>,
    options: LspOptions,
    root: PathBuf,
    data_folder: PathBuf,
}

/// Why a language's questions went unanswered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerFailure {
    pub reason: String,
    /// This is `false` if the user chose it, as by naming only another language's server.
    pub is_fault: bool,
}

impl Servers {
    pub fn new(project: &Project, options: &LspOptions) -> Self {
        let data_folder = project.index_folder().join(DATA_FOLDER);
        let named = options.choices.iter().filter_map(|choice| match choice {
            Choice::Command(command) => {
                Some(Server::new(command.clone(), &data_folder, options.timeout()))
            }
            Choice::Auto => None,
        });
        let (all, root) = (named.collect(), project.root().to_owned());
        Self { all, options: options.clone(), root, data_folder }
    }

    /// Gives `work` to each server that may serve `family`, until one gets through it.
    pub fn try_each<T>(
        &mut self,
        family: Family,
        mut work: impl FnMut(&mut Server) -> Result<T, Fault>,
    ) -> Result<T, ServerFailure> {
        let mut reasons = Vec::new();
        for server in self.candidates(family) {
            let fault = match work(server) {
                Ok(done) => return Ok(done),
                Err(fault) => fault,
            };
            reasons.push(format!("{} {fault}", server.command().name()));
            if matches!(fault, Fault::Loading | Fault::OutOfTime | Fault::Cancelled) {
                break;
            }
        }
        let usual = ServerCommand::usual_program(family);
        let is_fault = !reasons.is_empty() || self.is_auto() && !usual.is_empty();
        let reason = match (reasons.is_empty(), self.is_auto()) {
            (false, _) => kg_project::secrets::mask(&reasons.join("; ")).into_owned(),
            _ if usual.is_empty() => {
                format!("no {family} server was given; add --lsp {family}=PROGRAM")
            }
            (true, true) => format!("no {family} server is on PATH; install {usual}"),
            (true, false) => format!("no {family} server was given; add --lsp {usual}"),
        };
        Err(ServerFailure { reason, is_fault })
    }

    /// Starts a server for each of the checkout's main languages. Other servers start when they are
    /// needed.
    pub fn warm(&mut self, sources: Sources<'_, '_>, wait_limit: WaitLimit<'_>) {
        let files = sources.ladder.files();
        let resolved =
            files.iter().filter(|file| file.facts.language.family().is_resolved()).count();
        for family in kg_languages::families().filter(|family| family.is_resolved()) {
            let own = files.iter().filter(|file| file.facts.language.family() == family).count();
            if own * 100 > resolved * MAIN_LANGUAGE_PERCENT
                && let Some(server) = self.candidates(family).into_iter().next()
            {
                server.warm(sources, family, wait_limit);
            }
        }
    }

    /// A server whose language is not known comes last.
    fn candidates(&mut self, family: Family) -> Vec<&mut Server> {
        let serves = |server: &Server| server.command().family() == Some(family);
        if self.is_auto()
            && !self.all.iter().any(serves)
            && let Some(command) = ServerCommand::installed(family, &self.root)
        {
            self.all.push(Server::new(command, &self.data_folder, self.options.timeout()));
        }
        let (mut own, others): (Vec<_>, Vec<_>) = self.all.iter_mut().partition(|it| serves(it));
        own.extend(others.into_iter().filter(|server| server.command().family().is_none()));
        own
    }

    fn is_auto(&self) -> bool {
        self.options.choices.iter().any(|choice| matches!(choice, Choice::Auto))
    }
}
