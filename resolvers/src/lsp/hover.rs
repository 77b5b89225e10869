//! What a server knows about one name: its type, and where it is declared.

use kg_model::{Place, RepoPath};
use lsp_types::request::HoverRequest;
use lsp_types::{HoverContents, HoverParams, Location, MarkedString};

use super::Fault;
use super::connection::Reply;
use super::definition::FileLocation;
use super::session::Session;

#[derive(Debug, Default)]
pub struct Hover {
    /// The type or signature, and the documentation. May be empty.
    pub text: String,
    pub definitions: Vec<Definition>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Definition {
    /// Relative to the root if it lies there; else absolute, or the URI of something in an archive.
    pub file: String,
    pub line: u32,
    pub is_external: bool,
    /// If the file is indexed.
    pub place: Option<Place>,
}

impl Session<'_, '_> {
    pub async fn hover(&self, place: Place) -> Result<Hover, Fault> {
        let Some(point) = self.point_at(place) else { return Ok(Hover::default()) };
        let params = HoverParams {
            text_document_position_params: point,
            work_done_progress_params: Default::default(),
        };
        let text = match self.connection.request::<HoverRequest>(params, self.timeout).await? {
            Reply::Answer(Some(hover)) => text_of(hover.contents),
            Reply::Answer(None) | Reply::Declined => String::new(),
            Reply::Unsettled => return Err(Fault::Loading),
        };
        let locations = self.definitions(place, self.timeout).await?.unwrap_or_default();
        let mut definitions: Vec<_> = locations.iter().map(|it| self.described(it)).collect();
        definitions.dedup();
        Ok(Hover { text: text.trim().to_owned(), definitions })
    }

    fn described(&self, Location { uri, range }: &Location) -> Definition {
        let (location, line) = (self.locate(uri), range.start.line.saturating_add(1));
        let file = match (&location, uri.to_file_path()) {
            (FileLocation::Indexed(file), _) => self.sources.files()[file.index()].path.to_string(),
            (_, Ok(path)) if uri.scheme() == "file" => RepoPath::below(self.sources.root, &path)
                .map_or_else(|| path.display().to_string(), |inside| inside.to_string()),
            // The query of such a URI is the server's own bookkeeping.
            _ => uri.as_str().split('?').next().unwrap_or_default().to_owned(),
        };
        let place = match location {
            FileLocation::Indexed(file) => (self.lines(file))
                .and_then(|lines| lines.decode(range.start, self.encoding))
                .map(|position| Place { file, position }),
            _ => None,
        };
        Definition {
            file,
            line,
            is_external: matches!(location, FileLocation::Dependency(_)),
            place,
        }
    }
}

fn text_of(contents: HoverContents) -> String {
    let part = |part| match part {
        MarkedString::String(text) => text,
        MarkedString::LanguageString(code) => code.value,
    };
    match contents {
        HoverContents::Markup(markup) => markup.value,
        HoverContents::Scalar(only) => part(only),
        HoverContents::Array(parts) => parts.into_iter().map(part).collect::<Vec<_>>().join("\n\n"),
    }
}
