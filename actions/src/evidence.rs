//! `evidence export` and `evidence import`: carry a checkout's evidence as one file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use kg_model::Rung;
use kg_project::{Analysis, Progress};
use kg_queries::Index;
use kg_reply::listing::{aligned, counted};
use kg_reply::{Answer, Error, ErrorKind, Outcome, Typed, record};
use kg_resolvers::ladder::{EvidenceStore, Unreadable, ValidCounts};
use schemars::JsonSchema;
use serde::Serialize;

const RUNGS: [Rung; 2] = [Rung::Scip, Rung::Lsp];
const STANDARD_STREAM: &str = "-";

/// Write all of this checkout's evidence to one file
///
/// The file holds paths, positions and hashes, but no source text.
#[derive(Debug, clap::Args)]
pub struct ExportEvidenceRequest {
    /// The file to write; - is standard output. Only an earlier export is replaced
    file: PathBuf,
}

/// Add the evidence that `kg evidence export` wrote in another checkout of this project
///
/// The evidence that is already here stays. If the file is bad, nothing is imported.
#[derive(Debug, clap::Args)]
pub struct ImportEvidenceRequest {
    /// The file to read; - is standard input
    file: PathBuf,
}

pub struct Exported {
    file: String,
    rungs: Vec<ExportedRung>,
    covered_symbols: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct ExportedRung {
    resolver: Rung,
    sites: usize,
}

pub struct Merged {
    file: String,
    rungs: Vec<MergedRung>,
    covered_symbols: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct MergedRung {
    resolver: Rung,
    /// Those in the file. The next three add up to it.
    sites: usize,
    holding: usize,
    /// They hold with less confidence, because a declaration in sight differs.
    carried: usize,
    /// Their code differs here. They are kept, and hold if it comes back.
    lapsed: usize,
    /// Those that this checkout had no evidence for.
    new: usize,
}

impl ExportEvidenceRequest {
    pub fn is_piped(&self) -> bool {
        self.file == Path::new(STANDARD_STREAM)
    }

    /// What [`ExportEvidenceRequest::run`] would write.
    pub fn bytes(&self, index: &Index) -> Result<Vec<u8>, Error> {
        Ok(all_evidence(index)?.to_bytes())
    }

    pub fn run(&self, index: &Index) -> Result<Exported, Error> {
        let (store, file) = (all_evidence(index)?, self.file.display().to_string());
        write_export(&self.file, &store.to_bytes()).map_err(|cause| {
            Error::new(ErrorKind::Failed, format!("cannot write {file}: {cause}"))
                .with_advice("name a new file in a folder that exists")
        })?;
        let rungs = RUNGS.map(|resolver| ExportedRung { resolver, sites: store.sites(resolver) });
        Ok(Exported { file, rungs: rungs.into(), covered_symbols: store.covered_symbols() })
    }
}

impl ImportEvidenceRequest {
    /// Stores the evidence. The next refresh takes it into the graph.
    pub fn run(
        &self,
        index: &Index,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Merged, Error> {
        let incoming = self.read()?;
        let analysis = index.project().analyse(progress)?;
        self.check_project(&incoming, &analysis)?;
        let (ladder, covered_symbols) = (analysis.ladder(), incoming.covered_symbols());
        let counts =
            RUNGS.map(|rung| (rung, incoming.sites(rung), ladder.count_valid(&incoming, rung)));
        let rungs = index.project().update_evidence(|store| {
            let before = RUNGS.map(|rung| store.sites(rung));
            store.merge(incoming);
            let describe = |((resolver, sites, holding), before): ((_, usize, _), usize)| {
                let ValidCounts { in_full, outdated: carried } = holding;
                let lapsed = sites.saturating_sub(in_full + carried);
                let new = store.sites(resolver) - before;
                MergedRung { resolver, sites, holding: in_full, carried, lapsed, new }
            };
            counts.into_iter().zip(before).map(describe).collect()
        })?;
        Ok(Merged { file: self.name(), rungs, covered_symbols })
    }

    fn is_piped(&self) -> bool {
        self.file == Path::new(STANDARD_STREAM)
    }

    fn name(&self) -> String {
        if self.is_piped() { "standard input".into() } else { self.file.display().to_string() }
    }

    fn read(&self) -> Result<EvidenceStore, Error> {
        let bytes = match self.is_piped() {
            true => read_export(io::stdin().lock()),
            false => File::open(&self.file).and_then(read_export),
        };
        let named = "name the file that `kg evidence export` wrote";
        let bytes =
            bytes.map_err(|cause| self.refuse(&format!("cannot be read: {cause}"), named))?;
        let advice = format!("{named}, unpacked; a SCIP index goes to `kg import-scip`");
        let bytes = bytes.ok_or_else(|| self.refuse("is not a file of kg's evidence", &advice))?;
        EvidenceStore::from_bytes(&bytes).map_err(|cause| match cause {
            Unreadable::Damaged => self
                .refuse("is damaged or cut short", "export it again, and copy it as a binary file"),
            Unreadable::Newer(format) => self.refuse(
                &format!("was written by a newer kg, in format {format}"),
                "upgrade kg on this machine",
            ),
        })
    }

    fn check_project(&self, incoming: &EvidenceStore, analysis: &Analysis) -> Result<(), Error> {
        if analysis.files.iter().any(|file| incoming.is_about(&file.path, &file.facts)) {
            return Ok(());
        }
        let example = incoming.paths().next().unwrap_or_default();
        Err(self.refuse(
            "is about none of the code under this root",
            &format!(
                "it covers files such as `{example}`; run kg in the same folder of the same \
                 project, or check out the commit that it was exported at"
            ),
        ))
    }

    fn refuse(&self, problem: &str, advice: &str) -> Error {
        Error::new(ErrorKind::BadRequest, format!("{} {problem}", self.name()))
            .with_advice(format!("nothing was imported; {advice}"))
    }
}

fn all_evidence(index: &Index) -> Result<EvidenceStore, Error> {
    Some(index.project().read_evidence()?).filter(|store| !store.is_empty()).ok_or_else(|| {
        Error::new(ErrorKind::BadRequest, "this checkout has no evidence to export").with_advice(
            "`kg index --scip`, `kg import-scip`, `kg import-coverage` and `kg verify` gather it",
        )
    })
}

/// `None` for another kind of file, of which only the start is read.
fn read_export(mut from: impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    from.by_ref().take(EvidenceStore::HEADER_BYTES as u64).read_to_end(&mut bytes)?;
    if !EvidenceStore::is_header(&bytes) {
        return Ok(None);
    }
    from.read_to_end(&mut bytes).map(|_| Some(bytes))
}

/// Writes the file whole or not at all.
fn write_export(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if let Ok(present) = fs::metadata(&path) {
        let is_export = || -> io::Result<bool> {
            Ok(read_export(File::open(&path)?)?
                .is_some_and(|it| EvidenceStore::from_bytes(&it).is_ok()))
        };
        if !present.is_file() || (present.len() > 0 && !is_export()?) {
            return Err(io::Error::other("it exists, and is no export that this kg can read"));
        }
    }
    // Unlike a plain temporary file, this gets the usual permissions.
    let folder = path.parent().unwrap_or(&path);
    let mut temp = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    temp.write_all(bytes)?;
    temp.as_file().sync_all()?;
    Ok(temp.persist(path).map(drop)?)
}

fn table(rows: impl Iterator<Item = [String; 2]>, covered_symbols: usize) -> String {
    let coverage =
        (covered_symbols > 0).then(|| ["coverage".into(), counted(covered_symbols, "symbol")]);
    let rows = rows.chain(coverage);
    aligned(&Vec::from_iter(rows)).iter().map(|row| format!("  {row}\n")).collect()
}

impl Answer for Exported {
    fn entries(&self) -> usize {
        self.rungs.len()
    }

    fn outcome(&self) -> Outcome {
        Outcome::done()
    }

    fn text(&self, page: Range<usize>) -> String {
        let rows = self.rungs[page].iter().filter(|it| it.sites > 0);
        let rows = rows.map(|it| [it.resolver.to_string(), counted(it.sites, "site")]);
        format!("wrote {}\n{}", self.file, table(rows, self.covered_symbols))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.rungs[page], file: &self.file, covered_symbols: self.covered_symbols }
    }
}

impl Answer for Merged {
    fn entries(&self) -> usize {
        self.rungs.len()
    }

    fn outcome(&self) -> Outcome {
        Outcome::done()
    }

    fn text(&self, page: Range<usize>) -> String {
        let rows = self.rungs[page].iter().filter(|it| it.sites > 0).map(|it| {
            let MergedRung { resolver, sites, holding, carried, lapsed, new } = it;
            let counts = format!("holding {holding}, carried {carried}, lapsed {lapsed}");
            [resolver.to_string(), format!("{} ({new} new): {counts}", counted(sites, "site"))]
        });
        format!("imported {}\n{}", self.file, table(rows, self.covered_symbols))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.rungs[page], file: &self.file, covered_symbols: self.covered_symbols }
    }
}
