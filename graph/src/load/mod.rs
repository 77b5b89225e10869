//! Files and links become Parquet files, which the engine copies into a new database. Where little
//! has changed, a copy of the last database is patched instead.

mod coverage;
mod difference;
mod digest;
mod endpoints;
mod history;
mod importance;
mod liveness;
pub(crate) mod module_tree;
mod part;
mod patch;
mod precomputed;
mod propagation;
mod rows;
mod staging;
mod statements;
mod test_code;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use kg_model::history::History;
use kg_model::{Links, SourceFile};
use kuzu::{Connection, Database};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use self::digest::{Digest, DigestWriter, PatchStats};
pub use self::importance::ranks;
use self::part::TablePart;
use self::patch::PatchStep;
pub use self::precomputed::Precomputed;
pub(crate) use self::propagation::propagates;
use self::rows::Graph;
pub(crate) use self::rows::holders;
use self::staging::Staged;
use self::statements::{GLOB_CHARACTERS, failed, run};
pub(crate) use self::test_code::{holds_tests_if, is_test};
use crate::schema::{self, Table};
use crate::{Error, engine, is_large};

/// Patches leave gaps. A database that has grown by this factor is loaded anew.
const MAX_GROWTH: u64 = 2;
/// Each reloaded table gets a new id, and the engine sizes its internal lists by the highest id. So
/// a database is loaded anew after this many patches.
const MAX_PATCHES: u64 = 250;

/// How many rows a graph has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub files: u64,
    /// Each file's module symbol included.
    pub symbols: u64,
    /// By label, for every edge table that indexing fills.
    pub edges: BTreeMap<String, u64>,
}

/// A database whose loading no longer needs the files or the links.
pub(crate) struct Prepared {
    pub counts: Counts,
    pub is_patched: bool,
    unloaded: Option<(TempDir, Vec<Staged>, DigestFile)>,
}

type DigestFile = DigestWriter<BufWriter<File>>;

/// A copy of the last database, open for writing.
pub(crate) struct Patchable {
    database: Database,
    digest: Digest,
}

impl Patchable {
    /// Opens `path`, which is a copy of `original`. Returns `None` if the database should be loaded
    /// anew instead of patched.
    pub fn open(path: &Path, original: &Path) -> Result<Option<Self>, Error> {
        let (digest, bytes) = (fs::read(digest_of(original)).unwrap_or_default(), size_of(path)?);
        let is_compact = |Digest { stats, .. }: &Digest| {
            bytes <= stats.loaded_bytes.saturating_mul(MAX_GROWTH) && stats.patches < MAX_PATCHES
        };
        let Some(digest) = Digest::from_bytes(&digest).filter(is_compact) else { return Ok(None) };
        let database = engine::open_to_patch(path, bytes, patch::SAMPLE)?;
        Ok(Some(Self { database, digest }))
    }

    /// Returns `None`, without patching, when too much has changed.
    fn patch(
        self,
        path: &Path,
        graph: &Graph,
        changes: Vec<PatchStep>,
    ) -> Result<Option<PatchStats>, Error> {
        let Self { database, digest: Digest { stats, .. } } = self;
        let Some(steps) = patch::plan(changes) else { return Ok(None) };
        if !steps.is_empty() {
            patch::apply((&database, path), &steps, graph, staging_folder(path)?.path())?;
        }
        drop(database);
        check_closed(path).map(|()| Some(PatchStats { patches: stats.patches + 1, ..stats }))
    }
}

/// Patches the database at `path`, or stages the rows of a new one. After an error, the caller must
/// discard it.
pub(crate) fn prepare(
    path: &Path,
    (files, links): (&[SourceFile], &Links),
    Precomputed { nodes, digests }: Precomputed,
    mut copy: Option<Patchable>,
) -> Result<Prepared, Error> {
    let (graph, digest_file) = (&Graph::new(files, links, &nodes), &digest_of(path));
    let mut digest = DigestWriter::new(BufWriter::new(
        File::create(digest_file).map_err(Error::io(digest_file))?,
    ));
    let mut before = copy.iter_mut().flat_map(|it| std::mem::take(&mut it.digest.parts));
    let (mut parts, mut rows, mut changes) =
        (Vec::from_iter(TablePart::all().into_iter().zip(digests)), Vec::new(), Vec::new());
    // The digests of a large checkout take half a gigabyte together, so it has one at a time.
    let at_once = if is_large(files) { 1 } else { parts.len() };
    for batch in parts.chunks_mut(at_once) {
        let batch = batch.par_iter_mut().with_max_len(1).map(|(part, known)| {
            Ok((*part, known.take().map_or_else(|| graph.digest(*part), Ok)?))
        });
        for (part, now) in batch.collect::<Result<Vec<_>, Error>>()? {
            digest.add(&now).map_err(Error::io(digest_file))?;
            rows.push((part, now.rows));
            changes.extend(before.next().map(|before| PatchStep::between(part, &before, &now)));
        }
    }
    drop(before);
    let counts = Counts::of(rows.into_iter());
    match copy.map_or(Ok(None), |copy| copy.patch(path, graph, changes)) {
        Ok(Some(stats)) => {
            finish_digest(path, digest, stats)?;
            return Ok(Prepared { counts, is_patched: true, unloaded: None });
        }
        Ok(None) => {}
        Err(error) => {
            tracing::info!("loading the graph anew, since it could not be patched: {error}")
        }
    }
    engine::discard(path)?;
    let folder = staging_folder(path)?;
    let staged = TablePart::all().into_par_iter().with_max_len(1);
    let staged = staged.map(|part| graph.stage(folder.path(), "", part, None));
    let staged = staged.collect::<Result<_, _>>()?;
    Ok(Prepared { counts, is_patched: false, unloaded: Some((folder, staged, digest)) })
}

impl Prepared {
    /// Leaves a closed database at `path`. Doing it again changes nothing.
    pub fn load(mut self, path: &Path) -> Result<Self, Error> {
        if let Some((_folder, staged, digest)) = self.unloaded.take() {
            fill(path, 0, schema::TABLES, &staged)?;
            finish_digest(path, digest, PatchStats { loaded_bytes: size_of(path)?, patches: 0 })?;
        }
        Ok(self)
    }
}

/// Writes a copy of the database `base` with `history` in it. Counts only the new rows.
pub(crate) fn load_history(path: &Path, base: &Path, history: &History) -> Result<Counts, Error> {
    let staging = staging_folder(path)?;
    let staged = history::stage(staging.path(), history)
        .map_err(|error| Error::Load(format!("{error}, in {}", staging.path().display())))?;
    let bytes = fs::copy(base, path).map_err(Error::io(path))?;
    fill(path, bytes, &[], &staged)?;
    Ok(Counts::of(staged.iter().map(|it| (it.part, it.rows))))
}

/// `bytes` is the size of what is at `path` already.
fn fill(path: &Path, bytes: u64, create: &[Table], staged: &[Staged]) -> Result<(), Error> {
    {
        let staged_bytes: u64 = staged.iter().map(|part| part.bytes).sum();
        let database = engine::create(path, bytes + staged_bytes)?;
        let connection = &Connection::new(&database).map_err(failed)?;
        statements::begin(connection)?;
        create.iter().try_for_each(|table| run(connection, &table.ddl()))?;
        staged.iter().try_for_each(|rows| statements::copy(connection, rows))?;
        statements::commit(connection, path)?;
        let filled = staged.par_iter().filter(|it| it.rows > 0);
        filled.try_for_each(|it| statements::check_count(&database, it.part, "", it.rows))?;
    }
    check_closed(path)
}

fn check_closed(path: &Path) -> Result<(), Error> {
    match engine::log_of(path).exists() {
        true => Err(Error::Load("the engine did not close it cleanly".into())),
        false => Ok(()),
    }
}

fn size_of(path: &Path) -> Result<u64, Error> {
    Ok(fs::metadata(path).map_err(Error::io(path))?.len())
}

fn finish_digest(database: &Path, digest: DigestFile, stats: PatchStats) -> Result<(), Error> {
    digest.finish(stats).map_err(Error::io(&digest_of(database)))
}

pub(crate) fn digest_of(database: &Path) -> PathBuf {
    database.with_extension("digest")
}

/// Creates the folder for Parquet files beside the database, where a killed writer's files get
/// cleaned up. The system's temporary folder is used instead under a path such as `.a[1]/`, because
/// the engine's globs cannot match a hidden folder whose name needs escaping.
fn staging_folder(database: &Path) -> Result<TempDir, Error> {
    let snapshot = database.parent().unwrap_or(database);
    let Some(text) = snapshot.to_str() else {
        let path = snapshot.display();
        return Err(Error::Load(format!("{path} is not Unicode; set KG_HOME to a path that is")));
    };
    let mut parts = text.split(std::path::is_separator);
    let unreachable = parts.any(|part| part.starts_with('.') && part.contains(GLOB_CHARACTERS));
    let parent = if unreachable { std::env::temp_dir() } else { snapshot.to_owned() };
    tempfile::Builder::new().prefix("kg-staging-").tempdir_in(&parent).map_err(Error::io(&parent))
}

impl Counts {
    fn of(parts: impl Iterator<Item = (TablePart, u64)>) -> Self {
        let mut counts = Self::default();
        for (TablePart { table, .. }, rows) in parts {
            if !table.is_node() {
                *counts.edges.entry(table.name.to_owned()).or_default() += rows;
            } else if table.name == schema::FILE.name {
                counts.files = rows;
            } else if table.name == schema::SYMBOL.name {
                counts.symbols = rows;
            }
        }
        counts
    }
}
