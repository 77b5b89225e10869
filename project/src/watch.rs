//! Says when a checkout may have changed, so that its index is fresh before the next question.
//!
//! No answer depends on this: each question checks the tree itself. So a watcher that fails, or
//! that misses a change, only costs time.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kg_ingest::{Worktree, discover, may_matter};
use kg_model::RepoPath;
use notify::event::{CreateKind, EventKindMask, ModifyKind, RemoveKind};
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// Saving a file or switching branches gives a burst of events. It counts as over after this long
/// without one.
const QUIET_TIME: Duration = Duration::from_millis(30);
const MAX_BURST: Duration = Duration::from_secs(1);
/// How often the tree is looked at without a watcher.
const POLL_TIME: Duration = Duration::from_secs(2);
/// How often the tree is looked at with a watcher, since a network drive or a container's mount may
/// report no events.
const CHECK_TIME: Duration = Duration::from_secs(30);

/// Calls `look` now, and whenever the tree below `root` may have changed, until it says to stop.
///
/// `look` is told once why the system's watcher cannot be used, and from then on is called on a timer.
pub fn watch(root: &Path, poll: bool, mut look: impl FnMut(Option<String>) -> ControlFlow<()>) {
    let (wake, woken) = mpsc::sync_channel(1);
    let mut watching = (!poll).then(|| Watching::start(root, wake.clone()));
    loop {
        // Folders are watched before they are looked at, so that no change falls between the two.
        watching = watching.map(|started| started.and_then(Watching::follow_folders));
        let fault = watching.take_if(|started| started.is_err()).and_then(Result::err);
        if look(fault.map(|fault| describe(&fault))).is_break() {
            return;
        }
        wait_for_burst(&woken, if watching.is_some() { CHECK_TIME } else { POLL_TIME });
    }
}

fn wait_for_burst(woken: &Receiver<()>, at_most: Duration) {
    if woken.recv_timeout(at_most).is_ok() {
        let started = Instant::now();
        while started.elapsed() < MAX_BURST && woken.recv_timeout(QUIET_TIME).is_ok() {}
    }
}

fn describe(fault: &notify::Error) -> String {
    let advice = match fault.kind {
        ErrorKind::MaxFilesWatch => "; raise fs.inotify.max_user_watches",
        _ => "",
    };
    let seconds = POLL_TIME.as_secs();
    format!("cannot watch the checkout ({fault}), so kg looks at it every {seconds} s{advice}")
}

struct Watching {
    root: PathBuf,
    watcher: RecommendedWatcher,
    state: Arc<Mutex<WatchState>>,
}

/// What the watcher's thread has learnt since the last look.
#[derive(Default)]
struct WatchState {
    are_folders_known: bool,
    fault: Option<notify::Error>,
}

impl Watching {
    fn start(root: &Path, wake: SyncSender<()>) -> notify::Result<Self> {
        let state = Arc::<Mutex<WatchState>>::default();
        let (shared, top) = (Arc::clone(&state), root.to_owned());
        let handle = move |event: notify::Result<Event>| {
            match event {
                Ok(event) if !matters(&event, &top) => return,
                Ok(event) => lock(&shared).are_folders_known &= !may_change_folders(&event),
                Err(fault) => lock(&shared).fault = Some(fault),
            }
            let _ = wake.try_send(());
        };
        // Reads are not reported, or each check of the tree would trigger the next.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(handle, config.with_follow_symlinks(false))?;
        Ok(Self { root: root.to_owned(), watcher, state })
    }

    fn follow_folders(mut self) -> notify::Result<Self> {
        let known = WatchState { are_folders_known: true, fault: None };
        let state = std::mem::replace(&mut *lock(&self.state), known);
        state.fault.map_or(Ok(()), Err)?;
        if state.are_folders_known {
            return Ok(self);
        }
        let (wanted, mode) = self.folders();
        // A root that is missing for now is looked for again.
        lock(&self.state).are_folders_known &= !wanted.is_empty();
        let watched = self.watcher.watched_paths()?.into_iter().map(|it| it.path);
        let watched: BTreeSet<_> = watched.collect();
        watched.difference(&wanted).for_each(|folder| drop(self.watcher.unwatch(folder)));
        for folder in wanted.difference(&watched) {
            match self.watcher.watch(folder, mode) {
                // The folder was removed after it was listed, or it is unreadable and so not
                // indexed either.
                Err(_) if std::fs::read_dir(folder).is_err() => {}
                outcome => outcome?,
            }
        }
        Ok(self)
    }

    /// The folders to watch. Linux needs a watch for each folder and allows too few for
    /// `node_modules`, so there only the indexed ones are watched.
    fn folders(&self) -> (BTreeSet<PathBuf>, RecursiveMode) {
        if !cfg!(target_os = "linux") {
            return ([self.root.clone()].into(), RecursiveMode::Recursive);
        }
        let listed = discover(&self.root).map(|listing| listing.folders).unwrap_or_default();
        let folders = listed.iter().map(|folder| folder.on_disk(&self.root));
        let git = Worktree::enclosing(&self.root).map(|it| it.git_folder().to_owned());
        (folders.chain(git).collect(), RecursiveMode::NonRecursive)
    }
}

/// Whether an event could affect the index. A growing log file, for example, cannot.
fn matters(event: &Event, root: &Path) -> bool {
    let is_of_interest = |path: &PathBuf| {
        path.ends_with("HEAD")
            || path.ends_with("COMMIT_EDITMSG")
            || RepoPath::below(root, path).is_some_and(|path| may_matter(&path))
    };
    may_change_folders(event) || event.paths.iter().any(is_of_interest)
}

fn may_change_folders(event: &Event) -> bool {
    let is_ignore_file = |path: &PathBuf| path.as_os_str().as_encoded_bytes().ends_with(b"ignore");
    event.need_rescan()
        || event.paths.iter().any(is_ignore_file)
        || match event.kind {
            EventKind::Create(kind) => kind != CreateKind::File,
            EventKind::Remove(kind) => kind != RemoveKind::File,
            EventKind::Modify(ModifyKind::Name(_)) => event
                .paths
                .iter()
                .any(|path| path.is_dir() || path.extension().is_none() && !path.exists()),
            _ => false,
        }
}

fn lock(state: &Mutex<WatchState>) -> MutexGuard<'_, WatchState> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
