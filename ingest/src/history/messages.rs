//! What the commits say of themselves.

use git2::Oid;
use serde::Serialize;

use super::{Gaps, NoHistory, Repository, root_tree};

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
    /// Of the commits behind `HEAD` that changed anything below the root, the newest first.
    pub fn messages(&self) -> Result<(Vec<Message>, Gaps), NoHistory> {
        let (oids, mut log) = self.walk(i64::MIN)?;
        let root_in =
            |oid: Oid| root_tree(&self.git, oid, &self.folder).ok().flatten().map(|it| it.id());
        let text =
            |bytes: Option<&[u8]>| String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned();
        let (mut messages, mailmap) = (Vec::new(), self.git.mailmap()?);
        for oid in oids {
            let commit = self.git.find_commit(oid)?;
            if self.state.boundary.contains(&oid.into()) {
                log.gaps.shallow_at = log.gaps.shallow_at.max(Some(commit.time().seconds()));
            }
            if self.folder.is_root() || root_in(oid) != commit.parent_id(0).ok().and_then(root_in) {
                messages.push(Message {
                    sha: oid.to_string(),
                    date: time::OffsetDateTime::from_unix_timestamp(commit.time().seconds())
                        .map_or_else(|_| String::new(), |time| time.date().to_string()),
                    author: text(Some(commit.author_with_mailmap(&mailmap)?.name_bytes())),
                    subject: text(commit.summary_bytes()),
                    body: text(commit.body_bytes()),
                });
            }
        }
        Ok((messages, log.gaps))
    }
}
