//! A server that is still loading gives empty answers and no error, and there is no standard sign
//! that it has finished. So it must first find something that the syntax rung is sure of.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use futures::future::try_join_all;
use futures_timer::Delay;
use kg_model::{Family, FileIx, Place, Role, Rung, SymbolIx, SymbolRef};

use super::session::Session;
use super::wait_limit::{POLL, within};
use super::{Fault, Sources};
use crate::ladder::{EvidenceStore, Target};

/// Loading may take this many times as long as one request.
const LOAD_TIMEOUTS: u32 = 5;
/// A server that is still loading may report no activity for this long.
const MAX_IDLE_LOADING: Duration = Duration::from_secs(10);
const PROBE_PAUSE: Duration = Duration::from_millis(250);
const PROBES_PER_KIND: usize = 4;
const SURE: f64 = 0.9;

pub(super) struct Readiness {
    ready: HashSet<Family>,
    /// When it last showed that it was working; `None` before the first probe has come back.
    idle_since: Option<Instant>,
}

/// A place, and the symbol that it must lead to.
struct Probe {
    place: Place,
    target: SymbolRef,
}

impl Readiness {
    pub fn new() -> Self {
        Self { ready: HashSet::new(), idle_since: None }
    }

    pub fn has_been_ready(&self, family: Family) -> bool {
        self.ready.contains(&family)
    }

    pub async fn wait(&mut self, session: &Session<'_, '_>, family: Family) -> Result<(), Fault> {
        let work = async {
            until_loaded(session).await?;
            if !self.has_been_ready(family) {
                self.probe(session, family).await?;
                self.ready.insert(family);
            }
            Ok(())
        };
        let limit = session.timeout.saturating_mul(LOAD_TIMEOUTS);
        within(limit, work).await.unwrap_or(Err(Fault::Slow(limit)))
    }

    async fn probe(&mut self, session: &Session<'_, '_>, family: Family) -> Result<(), Fault> {
        let (across, local) = probes(session.sources, family);
        loop {
            let has_passed = match across.is_empty() {
                true => local.is_empty() || any_passes(session, &local).await?,
                false => any_passes(session, &across).await?,
            };
            let is_busy = session.connection.inbox.status().is_busy();
            let idle_since = self.idle_since.filter(|_| !is_busy).unwrap_or_else(Instant::now);
            self.idle_since = Some(idle_since);
            if has_passed && !is_busy {
                return Ok(());
            }
            if idle_since.elapsed() > MAX_IDLE_LOADING.min(session.timeout) {
                return match any_passes(session, &local).await? {
                    true => Ok(()),
                    false => Err(Fault::NoDefinitions(
                        session.connection.inbox.status().last_error.clone(),
                    )),
                };
            }
            Delay::new(PROBE_PAUSE).await;
        }
    }
}

/// Opens a file, which is what makes some servers start to load.
pub(super) fn trigger_loading(session: &Session<'_, '_>, family: Family) {
    if let Some(probe) = spread(session.sources, declarations(session.sources, family)).first() {
        session.open(probe.place.file);
    }
}

async fn until_loaded(session: &Session<'_, '_>) -> Result<(), Fault> {
    while session.connection.inbox.status().is_loading {
        session.connection.check_alive()?;
        Delay::new(POLL).await;
    }
    Ok(())
}

async fn any_passes(session: &Session<'_, '_>, probes: &[Probe]) -> Result<bool, Fault> {
    let timeout = session.timeout.saturating_mul(LOAD_TIMEOUTS);
    let targets = try_join_all(probes.iter().map(|it| session.target(it.place, &[], timeout)));
    Ok(probes.iter().zip(targets.await?).any(|(probe, target)| {
        matches!(target, Some(Target::Symbols(symbols)) if symbols.contains(&probe.target))
    }))
}

/// Returns the probes that lead to another file, and those that stay within one. Only the first
/// kind proves that the whole project is loaded.
fn probes(sources: Sources<'_, '_>, family: Family) -> (Vec<Probe>, Vec<Probe>) {
    let sites = sources.ladder.sites(&EvidenceStore::default(), Rung::Lsp).into_iter();
    let (across, local): (Vec<_>, Vec<_>) = sites
        .filter(|site| site.confidence >= SURE && sources.family(site.place.file) == family)
        .filter_map(|site| match site.targets[..] {
            [target] if target.get(sources.files()).name == site.name => {
                Some(Probe { place: site.place, target })
            }
            _ => None,
        })
        .partition(|probe| probe.place.file != probe.target.file);
    let mut local = spread(sources, local);
    local.extend(spread(sources, declarations(sources, family)));
    (spread(sources, across), local)
}

/// Probes that ask for the definition of a declaration, which should be the declaration itself.
fn declarations(sources: Sources<'_, '_>, family: Family) -> Vec<Probe> {
    let files =
        (0..sources.files().len()).map(FileIx::new).filter(|&it| sources.family(it) == family);
    let first_in = |file: FileIx| {
        let symbols = sources.files()[file.index()].facts.symbols.iter();
        let (at, symbol) =
            symbols.enumerate().find(|(_, it)| it.kind.is_function() || it.kind.is_type())?;
        let target = SymbolRef { file, symbol: SymbolIx::new(at) };
        Some(Probe { place: Place { file, position: symbol.position }, target })
    };
    files.filter_map(first_in).collect()
}

/// Picks a few probes from different source files, since any one file may be outside the build.
fn spread(sources: Sources<'_, '_>, probes: Vec<Probe>) -> Vec<Probe> {
    let is_built = |probe: &Probe| {
        let file = &sources.files()[probe.place.file.index()];
        file.role == Role::Src && !file.facts.inactive
    };
    let has_built = probes.iter().any(is_built);
    let usable = probes.into_iter().filter(|probe| !has_built || is_built(probe));
    let by_file: HashMap<_, _> = usable.map(|probe| (probe.place.file, probe)).collect();
    let mut probes: Vec<_> = by_file.into_values().collect();
    probes.sort_by_key(|probe| probe.place.file);
    let step = probes.len().div_ceil(PROBES_PER_KIND).max(1);
    probes.into_iter().step_by(step).collect()
}
