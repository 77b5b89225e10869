//! A running server, together with the checkout as it is during one call.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kg_model::{FileIx, Place, RepoPath};
use lsp_types::notification::DidChangeWatchedFiles;
use lsp_types::request::GotoDefinition;
use lsp_types::{
    DidChangeWatchedFilesParams, FileChangeType, FileEvent, GotoDefinitionParams,
    GotoDefinitionResponse, Location, TextDocumentIdentifier, TextDocumentPositionParams, Url,
};

use super::connection::{Connection, Reply};
use super::documents::Documents;
use super::lines::{Encoding, Lines};
use super::{Fault, Sources};

const MAX_CACHED_TEXTS: usize = 512;

pub(super) struct Session<'a, 'f> {
    pub sources: Sources<'a, 'f>,
    pub connection: &'a Connection,
    pub encoding: Encoding,
    pub timeout: Duration,
    pub documents: &'a RefCell<Documents>,
    pub texts: RefCell<HashMap<FileIx, Option<Arc<Lines>>>>,
}

impl Session<'_, '_> {
    /// Tells the server which files changed. It also opens them, since some servers watch the disk
    /// themselves and would notice late.
    pub fn announce(&self, changes: &[(RepoPath, FileChangeType)]) {
        let mut events = Vec::new();
        for (path, change) in changes {
            events.extend(self.uri(path).map(|uri| FileEvent::new(uri, *change)));
            if self.sources.find(path).and_then(|file| self.open(file)).is_none() {
                self.documents.borrow_mut().close(self.connection, path);
            }
        }
        if !events.is_empty() {
            let params = DidChangeWatchedFilesParams { changes: events };
            self.connection.notify::<DidChangeWatchedFiles>(params);
        }
    }

    /// `None` if the file has changed since its facts were read.
    pub fn lines(&self, file: FileIx) -> Option<Arc<Lines>> {
        let mut texts = self.texts.borrow_mut();
        if texts.len() > MAX_CACHED_TEXTS {
            texts.clear();
        }
        let read = || (self.sources.text)(file).map(|text| Arc::new(Lines::new(text)));
        texts.entry(file).or_insert_with(read).clone()
    }

    /// Opens the file of `place`, and says where that is in the server's terms.
    pub fn point_at(&self, place: Place) -> Option<TextDocumentPositionParams> {
        let (uri, lines) = self.open(place.file)?;
        let position = lines.encode(place.position, self.encoding)?;
        Some(TextDocumentPositionParams::new(TextDocumentIdentifier::new(uri), position))
    }

    /// Asks for the definitions of `place`. Each location starts at the declared name if the server
    /// provides that range.
    pub async fn definitions(
        &self,
        place: Place,
        timeout: Duration,
    ) -> Result<Option<Vec<Location>>, Fault> {
        let Some(point) = self.point_at(place) else { return Ok(None) };
        let params = GotoDefinitionParams {
            text_document_position_params: point,
            work_done_progress_params: Default::default(),
            partial_result_params: Default::default(),
        };
        Ok(Some(match self.connection.request::<GotoDefinition>(params, timeout).await? {
            // An error says nothing of the site, so it must not be stored as the answer.
            Reply::Unsettled | Reply::Declined => return Ok(None),
            Reply::Answer(None) => Vec::new(),
            Reply::Answer(Some(GotoDefinitionResponse::Scalar(location))) => vec![location],
            Reply::Answer(Some(GotoDefinitionResponse::Array(locations))) => locations,
            Reply::Answer(Some(GotoDefinitionResponse::Link(links))) => (links.into_iter())
                .map(|link| Location::new(link.target_uri, link.target_selection_range))
                .collect(),
        }))
    }

    pub fn open(&self, file: FileIx) -> Option<(Url, Arc<Lines>)> {
        let source = &self.sources.files()[file.index()];
        let (uri, lines) = (self.uri(&source.path)?, self.lines(file)?);
        let (address, language) = ((&source.path, &uri), source.facts.language);
        self.documents.borrow_mut().show(self.connection, address, language, &lines);
        Some((uri, lines))
    }

    fn uri(&self, path: &RepoPath) -> Option<Url> {
        Url::from_file_path(path.on_disk(self.sources.root)).ok()
    }
}
