//! Follows the folders that a client says it works in, where nobody named a root.

#![expect(deprecated, reason = "the clients of today name their folders in no other way")]

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kg_queries::root_around;
use kg_service::BackgroundIndex;
use rmcp::{Peer, RoleServer};
use tokio::sync::Mutex;

/// The wait is bounded, because some clients offer roots and then never answer.
const TIMEOUT: Duration = Duration::from_secs(3);

pub struct Roots {
    /// The root that the server started with.
    own: PathBuf,
    start: Box<dyn Fn(PathBuf) -> BackgroundIndex + Send + Sync>,
    /// `None` until the client has been asked.
    followed: Mutex<Option<Option<Arc<BackgroundIndex>>>>,
}

impl Roots {
    pub fn new(
        own: PathBuf,
        start: impl Fn(PathBuf) -> BackgroundIndex + Send + Sync + 'static,
    ) -> Self {
        Self { own, start: Box::new(start), followed: Mutex::default() }
    }

    /// The index of the client's first root, unless the server's own is among them.
    pub(crate) async fn index(&self, client: &Peer<RoleServer>) -> Option<Arc<BackgroundIndex>> {
        client.peer_info()?.capabilities.roots.as_ref()?;
        let mut followed = self.followed.lock().await;
        if followed.is_none() {
            let listed = tokio::time::timeout(TIMEOUT, client.list_roots()).await;
            let uris = listed.into_iter().flatten().flat_map(|listed| listed.roots);
            let folders =
                uris.filter_map(|root| url::Url::parse(&root.uri).ok()?.to_file_path().ok());
            let roots = Vec::from_iter(folders.filter(|it| it.is_dir()).map(|it| root_around(&it)));
            let other = roots.first().filter(|_| !roots.contains(&self.own));
            *followed = Some(other.map(|root| Arc::new((self.start)(root.clone()))));
        }
        followed.clone().flatten()
    }

    pub(crate) async fn forget(&self) {
        *self.followed.lock().await = None;
    }
}
