//! One pass: ask the servers about some sites, and store what they say as it arrives.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use kg_model::{Family, Place, RepoPath, Rung, SourceFile};
use kg_project::{Analysis, Project};
use kg_reply::listing::{counted, some_of};
use kg_reply::{Coverage, Error};
use kg_resolvers::ladder::{Finding, FindingCounts, Ladder, Site, SiteStatus, Target};
use kg_resolvers::lsp::{Sources, WaitLimit};
use schemars::JsonSchema;
use serde::Serialize;

use super::servers::{ServerFailure, Servers};

/// Answers are stored this often, so a killed run loses little. Storing rewrites all evidence,
/// which is too slow to do for each answer.
const STORE_EVERY: Duration = Duration::from_secs(5);
const MAX_SITES_NAMED: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyProgress {
    pub server: String,
    pub done: usize,
    pub total: usize,
}

pub struct Pass<'a, 'f> {
    pub project: &'a Project,
    pub analysis: &'a Analysis,
    pub ladder: &'a Ladder<'f>,
    pub wait_limit: WaitLimit<'a>,
    pub progress: &'a dyn Fn(VerifyProgress),
}

/// What became of the sites of a pass. Its JSON form is an answer's `verification`.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Tally {
    pub servers: BTreeSet<String>,
    pub asked: usize,
    pub confirmed: u64,
    pub added: u64,
    pub refuted: u64,
    pub external: u64,
    /// Declared by something that has no node, such as a parameter.
    pub local: u64,
    /// A server was asked, now or earlier, and has no answer.
    pub silent: usize,
    /// Asked in an earlier run, and not again.
    pub asked_before: usize,
    /// No server has been asked yet.
    pub unverified: usize,
    #[serde(skip)]
    pub gaps: Vec<Gap>,
}

/// Sites that remain unverified for one reason.
#[derive(Clone, Debug)]
pub struct Gap {
    sites: Vec<(RepoPath, u32)>,
    cause: ServerFailure,
}

impl Pass<'_, '_> {
    /// Leaves out the sites that have been asked about, unless `again`.
    pub fn run(&self, servers: &mut Servers, sites: &[Site], again: bool) -> Result<Tally, Error> {
        let files = &self.analysis.files;
        let is_due = |site: &&Site| again || site.status == SiteStatus::Unasked;
        let (due, earlier): (Vec<_>, Vec<_>) = sites.iter().partition(is_due);
        let silent = earlier.iter().filter(|site| site.status == SiteStatus::Silent).count();
        let mut tally = Tally { asked_before: earlier.len(), silent, ..Tally::default() };
        let mut families = Vec::new();
        for site in &due {
            let family = family_of(site, files);
            if !families.contains(&family) {
                families.push(family);
            }
        }
        for family in families {
            let own = due.iter().filter(|site| family_of(site, files) == family);
            self.ask(servers, family, own.copied().cloned().collect(), due.len(), &mut tally)?;
        }
        Ok(tally)
    }

    fn ask(
        &self,
        servers: &mut Servers,
        family: Family,
        mut left: Vec<Site>,
        total: usize,
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let (files, text) = (&self.analysis.files[..], |file| self.analysis.text(file));
        let sources = Sources { root: self.project.root(), ladder: self.ladder, text: &text };
        let (mut unstored, mut stored_at, mut failure) = (Vec::new(), Instant::now(), None);
        let cannot_store = std::cell::Cell::new(false);
        let is_cancelled = || cannot_store.get() || (self.wait_limit.is_cancelled)();
        let wait_limit = WaitLimit { is_cancelled: &is_cancelled, ..self.wait_limit };
        let outcome = servers.try_each(family, |server| {
            let (name, mut answered) = (server.command().name(), HashSet::<Place>::new());
            let show = |tally: &Tally| {
                let done = tally.asked + tally.unverified;
                (self.progress)(VerifyProgress { server: name.clone(), done, total });
            };
            show(tally);
            let outcome = server.ask(sources, &left, wait_limit, &mut |findings| {
                answered.extend(findings.iter().map(|finding| finding.place));
                tally.asked += findings.len();
                tally.servers.insert(name.clone());
                unstored.extend(findings);
                if stored_at.elapsed() >= STORE_EVERY {
                    failure = self.store(&mut unstored, tally).err();
                    cannot_store.set(failure.is_some());
                    stored_at = Instant::now();
                }
                show(tally);
            });
            left.retain(|site| !answered.contains(&site.place));
            outcome
        });
        failure.map_or_else(|| self.store(&mut unstored, tally), Err)?;
        if !left.is_empty() {
            let reason = "the files kept changing meanwhile".to_owned();
            let cause = outcome.err().unwrap_or(ServerFailure { reason, is_fault: true });
            let place =
                |it: &Site| (files[it.place.file.index()].path.clone(), it.place.position.line);
            tally.unverified += left.len();
            tally.gaps.push(Gap { sites: left.iter().map(place).collect(), cause });
        }
        Ok(())
    }

    fn store(&self, findings: &mut Vec<Finding>, tally: &mut Tally) -> Result<(), Error> {
        if findings.is_empty() {
            return Ok(());
        }
        let record = |store: &mut _| self.ladder.record(store, Rung::Lsp, findings);
        let FindingCounts { confirmed, added, refuted, external, silent } =
            self.project.update_evidence(record)?;
        tally.confirmed += confirmed;
        tally.added += added;
        tally.refuted += refuted;
        tally.external += external;
        let unanswered = findings.drain(..).filter(|it| it.target == Target::Silent).count();
        tally.silent += unanswered;
        tally.local += silent - unanswered as u64;
        Ok(())
    }
}

impl Tally {
    pub fn is_degraded(&self) -> bool {
        self.gaps.iter().any(|gap| gap.cause.is_fault)
    }

    /// Adds the tally of a later pass, which covered the same sites and maybe more.
    pub fn followed_by(mut self, later: Self) -> Self {
        self.servers.extend(later.servers);
        Self {
            servers: self.servers,
            asked: self.asked + later.asked,
            confirmed: self.confirmed + later.confirmed,
            added: self.added + later.added,
            refuted: self.refuted + later.refuted,
            external: self.external + later.external,
            local: self.local + later.local,
            ..later
        }
    }

    /// As in `gopls answered for 3 sites: 1 confirmed, 2 added`.
    pub fn summary(&self) -> Option<String> {
        let outcomes = [
            (self.confirmed, "confirmed"),
            (self.added, "added"),
            (self.refuted, "refuted"),
            (self.external, "external"),
            (self.local, "local"),
        ];
        let outcomes = outcomes.map(|(count, outcome)| format!("{count} {outcome}")).join(", ");
        let servers = Vec::from_iter(self.servers.iter().map(String::as_str)).join(", ");
        (self.asked > 0)
            .then(|| format!("asked {servers} about {}: {outcomes}", counted(self.asked, "site")))
    }

    pub fn coverage(&self) -> Coverage {
        let gaps = |are_faults| {
            self.gaps.iter().filter(move |it| it.cause.is_fault == are_faults).map(Gap::warning)
        };
        let silent = (self.silent > 0).then(|| {
            format!("the language server has no answer for {}", counted(self.silent, "site"))
        });
        Coverage::default().failures(gaps(true)).notes(gaps(false)).notes(silent)
    }
}

impl Gap {
    fn warning(&self) -> String {
        let lines: BTreeSet<_> = self.sites.iter().collect();
        let lines: Vec<_> = lines.iter().map(|(file, line)| format!("{file}:{line}")).collect();
        let (sites, reason) = (counted(self.sites.len(), "site"), &self.cause.reason);
        format!("{sites} unverified ({}): {reason}", some_of(&lines, MAX_SITES_NAMED))
    }
}

fn family_of(site: &Site, files: &[SourceFile]) -> Family {
    files[site.place.file.index()].facts.language.family()
}
