//! The top rung: asks a running language server where each site leads.
//!
//! A [`Server`] starts on first use and keeps running until it is dropped. Its calls block for at
//! most as long as their [`WaitLimit`] allows.

mod command;
mod connection;
mod definition;
mod documents;
mod fault;
mod hover;
mod inbox;
mod known;
mod lines;
mod pipes;
mod process;
mod readiness;
mod server;
mod session;
mod stamps;
mod wait_limit;

use std::path::Path;

use kg_model::{Family, FileIx, RepoPath, SourceFile};

pub use self::command::ServerCommand;
pub use self::fault::Fault;
pub use self::hover::{Definition, Hover};
pub use self::known::usual_server;
pub use self::server::{DEFAULT_TIMEOUT, Server};
pub use self::wait_limit::WaitLimit;
use crate::ladder::Ladder;

/// The checkout as it is now.
#[derive(Clone, Copy)]
pub struct Sources<'a, 'f> {
    /// The canonical path of the checkout.
    pub root: &'a Path,
    pub ladder: &'a Ladder<'f>,
    /// The text that a file's facts came from, or `None` if it has changed since.
    pub text: &'a dyn Fn(FileIx) -> Option<String>,
}

impl<'f> Sources<'_, 'f> {
    fn files(&self) -> &'f [SourceFile] {
        self.ladder.files()
    }

    fn family(&self, file: FileIx) -> Family {
        self.files()[file.index()].facts.language.family()
    }

    fn find(&self, path: &RepoPath) -> Option<FileIx> {
        self.ladder.file_at(path.as_str())
    }
}
