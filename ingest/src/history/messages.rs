//! Reads commit messages, for searching them.

use git2::Oid;
use serde::Serialize;

use super::mailmap::Mailmap;
use super::{Gaps, MAX_COMMITS, NoHistory, Repository, root_tree};
use crate::{decode, secrets};

#[derive(Clone, Debug, Serialize)]
pub struct Message {
    pub sha: String,
    /// The day of the commit in UTC, as in `2025-03-01`.
    pub date: String,
    pub author: String,
    pub subject: String,
    pub body: String,
}

impl Repository {
    /// The messages of the commits up to `HEAD` that changed anything below the root, newest first.
    pub fn messages(&self) -> Result<(Vec<Message>, Gaps), NoHistory> {
        let (oids, mut log) = self.walk(i64::MIN, MAX_COMMITS)?;
        let root_in =
            |oid: Oid| root_tree(&self.git, oid, &self.folder).ok().flatten().map(|it| it.id());
        let (mut messages, mailmap) = (Vec::new(), Mailmap::of(&self.state.mailmap));
        for oid in oids {
            let commit = self.git.find_commit(oid)?;
            if self.state.boundary.contains(&oid.into()) {
                log.gaps.shallow_at = log.gaps.shallow_at.max(Some(commit.time().seconds()));
            }
            if self.folder.is_root() || root_in(oid) != commit.parent_id(0).ok().and_then(root_in) {
                let ((subject, body), author) =
                    (split_message(commit.message_bytes()), commit.author());
                messages.push(Message {
                    sha: oid.to_string(),
                    date: time::OffsetDateTime::from_unix_timestamp(commit.time().seconds())
                        .map_or_else(|_| String::new(), |time| time.date().to_string()),
                    author: mailmap
                        .resolve(&shown(author.name_bytes()), &shown(author.email_bytes()))
                        .0,
                    subject,
                    body,
                });
            }
        }
        Ok((messages, log.gaps))
    }
}

/// Splits a message into its first paragraph, on one line, and the rest. A private key may span
/// both, so secrets are masked before the split.
pub(super) fn split_message(message: &[u8]) -> (String, String) {
    let message = shown(message);
    let mut lines = message.trim().lines();
    let subject = lines.by_ref().map(str::trim).take_while(|line| !line.is_empty());
    (Vec::from_iter(subject).join(" "), Vec::from_iter(lines).join("\n").trim().to_owned())
}

/// Decodes a part of a commit and masks its secrets, so that an answer can show it.
pub(super) fn shown(bytes: &[u8]) -> String {
    secrets::mask(&decode(bytes).0).into_owned()
}
