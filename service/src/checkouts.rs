//! The checkouts that one server answers for.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kg_model::RepoPath;
use kg_reply::listing::some_of;
use kg_reply::{Error, ErrorKind};

use crate::BackgroundIndex;

/// Repositories are searched for this deep, which is enough for `host/owner/group/name`.
const MAX_DEPTH: usize = 4;
const MAX_NAMED: usize = 100;
const SWEEP: Duration = Duration::from_millis(500);

pub enum Checkouts {
    One(Arc<BackgroundIndex>),
    Many(Arc<Pool>),
}

/// The git repositories under a folder. Each is opened on first use, and closed when idle.
pub struct Pool {
    folder: PathBuf,
    start: Box<dyn Fn(PathBuf) -> BackgroundIndex + Send + Sync>,
    /// The open checkouts by name, each with the time when it was last in use.
    open: Mutex<BTreeMap<String, (Arc<BackgroundIndex>, Instant)>>,
}

impl Checkouts {
    pub fn get(&self, project: Option<&str>) -> Result<Arc<BackgroundIndex>, Error> {
        match self {
            Self::One(index) => Ok(Arc::clone(index)),
            Self::Many(pool) => pool.get(project),
        }
    }

    /// Each of `names` with its index, where `*` stands for every checkout.
    pub fn each(&self, names: &[String]) -> Vec<(String, Result<Arc<BackgroundIndex>, Error>)> {
        let names = match self {
            Self::Many(pool) if names.iter().any(|it| it == "*") => pool.names(),
            _ => names.to_vec(),
        };
        names.into_iter().map(|name| (name.clone(), self.get(Some(&name)))).collect()
    }
}

impl Pool {
    pub fn new(
        folder: &Path,
        idle: Duration,
        start: impl Fn(PathBuf) -> BackgroundIndex + Send + Sync + 'static,
    ) -> Result<Arc<Self>, Error> {
        let real =
            folder.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(|| {
                Error::new(ErrorKind::BadRequest, format!("{} is not a folder", folder.display()))
                    .with_advice("name the folder that holds your repositories")
            })?;
        let pool = Arc::new(Self { folder: real, start: Box::new(start), open: Mutex::default() });
        let weak = Arc::downgrade(&pool);
        std::thread::spawn(move || {
            while weak.upgrade().map(|pool| pool.close_idle(idle)).is_some() {
                std::thread::sleep(SWEEP);
            }
        });
        Ok(pool)
    }

    /// As they are on disk now, sorted. A symlink is not followed.
    pub fn names(&self) -> Vec<String> {
        let (mut found, mut level) = (Vec::new(), vec![self.folder.clone()]);
        for _ in 0..MAX_DEPTH {
            let entries = level.iter().filter_map(|it| fs::read_dir(it).ok()).flatten().flatten();
            let folders = entries.filter(|it| {
                it.file_type().is_ok_and(|it| it.is_dir())
                    && !it.file_name().to_string_lossy().starts_with('.')
            });
            let (repositories, others): (Vec<_>, _) =
                folders.map(|it| it.path()).partition(|it| it.join(".git").exists());
            found.extend(repositories.iter().filter_map(|it| RepoPath::below(&self.folder, it)));
            level = others;
        }
        found.sort();
        found.iter().map(RepoPath::to_string).collect()
    }

    pub fn open_names(&self) -> Vec<String> {
        self.open().keys().cloned().collect()
    }

    fn get(&self, project: Option<&str>) -> Result<Arc<BackgroundIndex>, Error> {
        let known = project.filter(|name| self.open().contains_key(*name)).map(str::to_owned);
        let name = known.map_or_else(|| self.find(project), Ok)?;
        let mut open = self.open();
        let start =
            |name: &String| (Arc::new((self.start)(self.folder.join(name))), Instant::now());
        let (index, used) = open.entry(name).or_insert_with_key(start);
        *used = Instant::now();
        Ok(Arc::clone(index))
    }

    /// Finds a checkout by name. A unique ending is enough, such as `app` for `host/team/app`.
    fn find(&self, project: Option<&str>) -> Result<String, Error> {
        let (names, typed) = (self.names(), project.map(|it| it.trim_end_matches('/')));
        let fits = |name: &&String| typed.is_none_or(|typed| name.ends_with(&format!("/{typed}")));
        let exact = names.iter().find(|name| Some(name.as_str()) == typed);
        let message = match (exact, &names.iter().filter(fits).collect::<Vec<_>>()[..], typed) {
            (Some(name), ..) | (_, &[name], _) => return Ok(name.clone()),
            (.., None) => "the argument `project` is missing".to_owned(),
            (_, [], Some(typed)) => format!("there is no project `{typed}`"),
            (.., Some(typed)) => format!("several projects are named `{typed}`"),
        };
        Err(Error::new(ErrorKind::BadRequest, message).with_advice(match names.is_empty() {
            true => format!("{} holds no git repository; clone one there", self.folder.display()),
            false => format!("the projects are {}", some_of(&names, MAX_NAMED)),
        }))
    }

    fn close_idle(&self, idle: Duration) {
        let is_idle = |_: &String, (index, used): &mut (Arc<BackgroundIndex>, Instant)| {
            if Arc::strong_count(index) > 1 || index.activity().is_some() {
                *used = Instant::now();
            }
            used.elapsed() > idle
        };
        // Closing a graph takes a while, so it happens outside the lock.
        let closed: Vec<_> = self.open().extract_if(.., is_idle).collect();
        drop(closed);
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<String, (Arc<BackgroundIndex>, Instant)>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
