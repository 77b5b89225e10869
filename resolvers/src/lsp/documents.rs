//! The files that a server has open.

use std::sync::Arc;

use kg_languages::HasSpec;
use kg_model::{Language, RepoPath};
use lsp_types::notification::{DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    TextDocumentContentChangeEvent, TextDocumentIdentifier, TextDocumentItem, Url,
    VersionedTextDocumentIdentifier,
};

use super::connection::Connection;
use super::lines::Lines;

/// Servers use much more memory for an open file than for a closed one.
pub(super) const MAX_OPEN: usize = 32;

/// The open files, with the most recently used one last.
#[derive(Default)]
pub(super) struct Documents(Vec<Document>);

struct Document {
    path: RepoPath,
    uri: Url,
    version: i32,
    lines: Arc<Lines>,
}

impl Documents {
    /// Makes `lines` the server's text of `path`.
    pub fn show(
        &mut self,
        connection: &Connection,
        (path, uri): (&RepoPath, &Url),
        language: Language,
        lines: &Arc<Lines>,
    ) {
        let version = match self.remove(path) {
            Some(open) if Arc::ptr_eq(&open.lines, lines) || open.lines.text == lines.text => {
                open.version
            }
            Some(Document { uri, version, .. }) => {
                let text = lines.text.clone();
                connection.notify::<DidChangeTextDocument>(DidChangeTextDocumentParams {
                    text_document: VersionedTextDocumentIdentifier::new(uri, version + 1),
                    content_changes: vec![TextDocumentContentChangeEvent {
                        range: None,
                        range_length: None,
                        text,
                    }],
                });
                version + 1
            }
            None => {
                let (id, text) = (
                    (language.spec().dialect.lsp_id)(path).unwrap_or(language.as_str()).to_owned(),
                    lines.text.clone(),
                );
                let text_document = TextDocumentItem::new(uri.clone(), id, 1, text);
                connection
                    .notify::<DidOpenTextDocument>(DidOpenTextDocumentParams { text_document });
                1
            }
        };
        let (path, uri, lines) = (path.clone(), uri.clone(), Arc::clone(lines));
        self.0.push(Document { path, uri, version, lines });
    }

    pub fn close(&mut self, connection: &Connection, path: &RepoPath) {
        if let Some(Document { uri, .. }) = self.remove(path) {
            let text_document = TextDocumentIdentifier::new(uri);
            connection.notify::<DidCloseTextDocument>(DidCloseTextDocumentParams { text_document });
        }
    }

    /// Closes those that have gone unused for longest. No request may be under way.
    pub fn trim(&mut self, connection: &Connection) {
        while self.0.len() > MAX_OPEN {
            self.close(connection, &self.0[0].path.clone());
        }
    }

    fn remove(&mut self, path: &RepoPath) -> Option<Document> {
        self.0.iter().rposition(|open| open.path == *path).map(|at| self.0.remove(at))
    }
}
