//! One server over its whole life: started on demand, kept in step with the checkout, restarted.

use std::cell::RefCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::{StreamExt, stream};
use kg_languages::families;
use kg_languages::tools::Launch;
use kg_model::{Family, Place, RepoPath};
use lsp_types::FileChangeType;

use super::connection::Connection;
use super::documents::{Documents, MAX_OPEN};
use super::readiness::{Readiness, trigger_loading};
use super::session::Session;
use super::stamps::Stamps;
use super::{Fault, Hover, ServerCommand, Sources, WaitLimit};
use crate::ladder::{Finding, Site, Target};

/// The time allowed for one request.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

const BATCH_SITES: usize = 64;
const REQUESTS_IN_FLIGHT: usize = 16;
/// After this many crashes with no successful call between them, the server is not restarted.
const MAX_FAILURES: u32 = 3;

pub struct Server {
    command: ServerCommand,
    data_folder: PathBuf,
    timeout: Duration,
    running: Option<Running>,
    failures: u32,
    last_failure: Option<Fault>,
}

struct Running {
    connection: Connection,
    documents: RefCell<Documents>,
    readiness: Readiness,
    stamps: Stamps,
    /// Changes that the server has yet to hear of.
    unannounced: Vec<(RepoPath, FileChangeType)>,
    /// Keeps other processes out of its data folder.
    _lease: Option<File>,
}

impl Server {
    /// Starts nothing yet. A server that needs files of its own keeps them below `data_folder`.
    pub fn new(command: ServerCommand, data_folder: &Path, timeout: Duration) -> Self {
        let data_folder = data_folder.to_owned();
        Self { command, data_folder, timeout, running: None, failures: 0, last_failure: None }
    }

    pub fn command(&self) -> &ServerCommand {
        &self.command
    }

    /// Asks about `sites` in their order, and hands over the findings in batches. Sites of one file
    /// are answered fastest side by side.
    ///
    /// What was found before a fault has been handed over. A site gets no finding if its file has
    /// just changed, or if the server does not serve its language.
    pub fn ask(
        &mut self,
        sources: Sources<'_, '_>,
        sites: &[Site],
        wait_limit: WaitLimit<'_>,
        take: &mut dyn FnMut(Vec<Finding>),
    ) -> Result<(), Fault> {
        for family in families() {
            let own: Vec<_> =
                sites.iter().filter(|site| sources.family(site.place.file) == family).collect();
            if own.is_empty() || self.command.family().is_some_and(|served| served != family) {
                continue;
            }
            let mut found = Vec::new();
            let outcome = self.work(sources, family, wait_limit, async |session, readiness| {
                let mut slowness = Slowness::default();
                for batch in own.chunks(BATCH_SITES) {
                    readiness.wait(session, family).await?;
                    ask_batch(session, batch, &mut found, &mut slowness).await?;
                    take(std::mem::take(&mut found));
                }
                if slowness.was_slow { Err(Fault::Slow(session.timeout)) } else { Ok(()) }
            });
            if !found.is_empty() {
                take(found);
            }
            outcome?;
        }
        Ok(())
    }

    pub fn hover(
        &mut self,
        sources: Sources<'_, '_>,
        place: Place,
        wait_limit: WaitLimit<'_>,
    ) -> Result<Hover, Fault> {
        let family = sources.family(place.file);
        self.work(sources, family, wait_limit, async |session, readiness| {
            readiness.wait(session, family).await?;
            session.hover(place).await
        })
    }

    /// Makes the server start loading, and waits only for its handshake. Any fault is reported by
    /// the first question.
    pub fn warm(&mut self, sources: Sources<'_, '_>, family: Family, wait_limit: WaitLimit<'_>) {
        let _ = self.work(sources, family, wait_limit, async |session, _| {
            trigger_loading(session, family);
            Ok(())
        });
    }

    fn work<T>(
        &mut self,
        sources: Sources<'_, '_>,
        family: Family,
        wait_limit: WaitLimit<'_>,
        work: impl AsyncFnOnce(&Session<'_, '_>, &mut Readiness) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let timeout = self.timeout;
        let Running { connection, documents, readiness, unannounced, .. } =
            self.in_step(sources)?;
        let outcome = wait_limit.wait(async {
            let encoding = connection.encoding(timeout).await?;
            let texts = RefCell::default();
            let session = Session { sources, connection, encoding, timeout, documents, texts };
            session.announce(&std::mem::take(unannounced));
            work(&session, readiness).await
        });
        let is_loading = !readiness.has_been_ready(family) || connection.inbox.status().is_loading;
        match outcome {
            Err(Fault::OutOfTime) if is_loading => return Err(Fault::Loading),
            Err(ref fault) if fault.is_fatal() => {
                (self.running, self.last_failure) = (None, Some(fault.clone()));
                self.failures += 1;
            }
            Err(_) => {}
            Ok(_) => self.failures = 0,
        }
        outcome
    }

    /// Returns a server that matches the checkout. It is restarted if it has died, if a manifest
    /// changed, or if too many files changed to announce reliably.
    fn in_step(&mut self, sources: Sources<'_, '_>) -> Result<&mut Running, Fault> {
        if let Some(fault) = self.last_failure.as_ref().filter(|_| self.failures >= MAX_FAILURES) {
            return Err(fault.clone());
        }
        let stamps = Stamps::take(sources, self.command.family());
        if let Some(mut running) = self.running.take() {
            running.unannounced.extend(stamps.changes_since(&running.stamps));
            if running.unannounced.len() <= MAX_OPEN
                && stamps.has_same_manifests(&running.stamps)
                && running.connection.check_alive().is_ok()
            {
                return Ok(self.running.insert(Running { stamps, ..running }));
            }
        }
        let (mut command, mut lease) = (self.command.in_folder(sources.root)?, None);
        let manifests = stamps.outermost_manifests(sources.root);
        if let Some(redirect) = self.command.known().and_then(|known| known.redirect) {
            let leased = self.lease_folder().and_then(|(folder, lock)| {
                let launch = Launch { root: sources.root, manifests: &manifests, folder: &folder };
                redirect(&mut command, launch).map(|()| lock)
            });
            lease = Some(leased.map_err(|cause| {
                Fault::Absent(format!("cannot write to {}: {cause}", self.data_folder.display()))
            })?);
        }
        Ok(self.running.insert(Running {
            connection: Connection::open(command, sources.root, self.command.known(), &manifests)?,
            documents: RefCell::default(),
            readiness: Readiness::new(),
            stamps,
            unannounced: Vec::new(),
            _lease: lease,
        }))
    }

    /// The first folder that no other process is using.
    fn lease_folder(&self) -> std::io::Result<(PathBuf, File)> {
        fs::create_dir_all(&self.data_folder)?;
        let mut number = 0;
        loop {
            let folder = self.data_folder.join(format!("{}-{number}", self.command.name()));
            let lock = File::create(folder.with_extension("lock"))?;
            match lock.try_lock() {
                Ok(()) => return Ok((std::path::absolute(folder)?, lock)),
                Err(fs::TryLockError::WouldBlock) => number += 1,
                Err(fs::TryLockError::Error(cause)) => return Err(cause),
            }
        }
    }
}

#[derive(Default)]
struct Slowness {
    was_slow: bool,
    timeouts_in_a_row: usize,
}

async fn ask_batch(
    session: &Session<'_, '_>,
    sites: &[&Site],
    found: &mut Vec<Finding>,
    slowness: &mut Slowness,
) -> Result<(), Fault> {
    session.documents.borrow_mut().trim(session.connection);
    // Opening a file makes some servers drop the requests that are under way.
    sites.iter().for_each(|site| drop(session.open(site.place.file)));
    let loads = session.connection.inbox.status().loads;
    let asked = stream::iter(sites).map(|site| async {
        (site.place, session.target(site.place, &site.targets, session.timeout).await)
    });
    let mut answers = asked.buffer_unordered(REQUESTS_IN_FLIGHT);
    while let Some((place, answer)) = answers.next().await {
        match answer {
            // One slow site makes the requests queued behind it time out too, which should not end
            // the run.
            Err(Fault::Slow(_)) if slowness.timeouts_in_a_row < REQUESTS_IN_FLIGHT => {
                slowness.was_slow = true;
                slowness.timeouts_in_a_row += 1;
            }
            Err(fault) => return Err(fault),
            Ok(Some(Target::Silent)) if session.connection.inbox.status().loads != loads => {}
            Ok(target) => {
                slowness.timeouts_in_a_row = 0;
                found.extend(target.map(|target| Finding::at(place, target)));
            }
        }
    }
    Ok(())
}
