//! One tantivy segment, which is written once and kept as bytes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use tantivy::directory::{Directory, RamDirectory};
use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::store::Compressor;
use tantivy::tokenizer::{TokenizerManager, WhitespaceTokenizer};
use tantivy::{
    Index, IndexSettings, InvertedIndexReader, SegmentReader, SingleSegmentIndexWriter,
    TantivyDocument, Term,
};

use super::Error;
use crate::words::{self, StemmedWords};

/// Only sizes the writer's first hash table, which grows.
const WRITER_BYTES: usize = 2 << 20;
const META_FILE: &str = "meta.json";

/// A symbol, a section or a commit.
#[derive(Debug, Default)]
pub struct Document<'a> {
    pub name: &'a str,
    /// The names of what holds it.
    pub owner: &'a str,
    pub path: &'a str,
    pub signature: &'a str,
    /// The first sentence of its documentation.
    pub summary: &'a str,
    pub doc: &'a str,
    pub body: Vec<&'a str>,
    /// The names that a module offers without declaring them.
    pub reexports: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Name,
    Owner,
    Path,
    Signature,
    Summary,
    Doc,
    Body,
    /// Each pair of neighbouring words in the name, joined, so that `websocket` finds `WebSocket`.
    Joined,
    /// The name without case or separators, alone and after its owners: `total` and `carttotal` for
    /// `Cart.total`.
    Whole,
    /// As they are spelled.
    Reexports,
}

impl Field {
    pub const ALL: [Self; 10] = [
        Self::Name,
        Self::Owner,
        Self::Path,
        Self::Signature,
        Self::Summary,
        Self::Doc,
        Self::Body,
        Self::Joined,
        Self::Whole,
        Self::Reexports,
    ];

    /// The others hold whole names, and are only looked up.
    pub fn has_words(self) -> bool {
        !matches!(self, Self::Whole | Self::Reexports)
    }

    fn id(self) -> tantivy::schema::Field {
        tantivy::schema::Field::from_field_id(self as u32)
    }
}

/// Each owner adds a longer spelling of the name, so without a limit the cost would grow with the
/// cube of the nesting depth.
const MAX_OWNERS: usize = 8;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let mut schema = Schema::builder();
    for field in Field::ALL {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(if field.has_words() { "words" } else { "whole" })
            .set_index_option(IndexRecordOption::WithFreqs);
        let options = TextOptions::default().set_indexing_options(indexing);
        schema.add_text_field(&format!("f{}", field as u32), options);
    }
    schema.build()
});

/// The files of a segment, by name.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSegment(Vec<(PathBuf, serde_bytes::ByteBuf)>);

pub(crate) struct Writer {
    directory: RamDirectory,
    writer: SingleSegmentIndexWriter,
}

impl Writer {
    pub fn new() -> Result<Self, Error> {
        let tokenizers = TokenizerManager::new();
        tokenizers.register("words", StemmedWords::default());
        tokenizers.register("whole", WhitespaceTokenizer::default());
        let settings = IndexSettings {
            docstore_compression: Compressor::None,
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        let index =
            Index::builder().schema(SCHEMA.clone()).settings(settings).tokenizers(tokenizers);
        let directory = RamDirectory::create();
        Ok(Self {
            writer: index.single_segment_index_writer(directory.clone(), WRITER_BYTES)?,
            directory,
        })
    }

    pub fn add(&mut self, document: &Document) -> Result<(), Error> {
        let Document { name, owner, path, signature, summary, doc, body, reexports } = document;
        let mut fields = TantivyDocument::new();
        for (field, text) in
            Field::ALL.into_iter().zip([name, owner, path, signature, summary, doc])
        {
            fields.add_text(field.id(), text);
        }
        body.iter().for_each(|text| fields.add_text(Field::Body.id(), text));
        for (first, second) in words::split(name).zip(words::split(name).skip(1)) {
            fields.add_text(Field::Joined.id(), [first, second].concat().to_lowercase());
        }
        let mut whole = words::folded(name);
        fields.add_text(Field::Whole.id(), &whole);
        for owner in owner.rsplit('.').filter(|owner| !owner.is_empty()).take(MAX_OWNERS) {
            whole.insert_str(0, &words::folded(owner));
            fields.add_text(Field::Whole.id(), &whole);
        }
        if let Some((_, last)) = name.rsplit_once('.') {
            fields.add_text(Field::Whole.id(), words::folded(last));
        }
        reexports.iter().for_each(|name| fields.add_text(Field::Reexports.id(), name));
        Ok(self.writer.add_document(fields)?)
    }

    pub fn finish(self) -> Result<StoredSegment, Error> {
        let names = self.writer.finalize()?.directory().list_managed_files();
        let mut files = Vec::new();
        for name in names
            .iter()
            .map(PathBuf::as_path)
            .filter(|it| *it != META_FILE)
            .chain([Path::new(META_FILE)])
        {
            if let Ok(bytes) = self.directory.atomic_read(name) {
                files.push((name.to_owned(), bytes.into()));
            }
        }
        Ok(StoredSegment(files))
    }
}

pub(crate) struct Segment {
    documents: usize,
    /// The index and the lengths of each field.
    fields: Vec<(Arc<InvertedIndexReader>, FieldNormReader)>,
}

impl Segment {
    pub fn open(stored: &StoredSegment) -> Result<Self, Error> {
        let directory = RamDirectory::create();
        stored.0.iter().try_for_each(|(name, bytes)| directory.atomic_write(name, bytes))?;
        let segments = Index::open(directory)?.searchable_segments()?;
        let reader = SegmentReader::open(segments.first().ok_or(Error("a part is empty".into()))?)?;
        let open = |field: &Field| -> Result<_, Error> {
            Ok((reader.inverted_index(field.id())?, reader.get_fieldnorms_reader(field.id())?))
        };
        let fields = Field::ALL.iter().map(open).collect::<Result<_, _>>()?;
        Ok(Self { documents: reader.max_doc() as usize, fields })
    }

    pub fn documents(&self) -> usize {
        self.documents
    }

    /// How many words `field` has in all documents together.
    pub(super) fn words(&self, field: Field) -> u64 {
        self.fields[field as usize].0.total_num_tokens()
    }

    /// How many words each document has in `field`.
    pub(super) fn lengths(&self, field: Field) -> impl Iterator<Item = u32> {
        (0..self.documents as u32).map(move |at| self.fields[field as usize].1.fieldnorm(at))
    }

    /// Visits each document that has `term` in `field`, with how often and among how many words.
    pub(super) fn postings(
        &self,
        field: Field,
        term: &str,
        mut visit: impl FnMut(usize, f32, f32),
    ) -> Result<(), Error> {
        let (index, lengths) = &self.fields[field as usize];
        let term = Term::from_field_text(field.id(), term);
        let Some(mut blocks) = index.read_block_postings(&term, IndexRecordOption::WithFreqs)?
        else {
            return Ok(());
        };
        while !blocks.docs().is_empty() {
            for (&document, &count) in blocks.docs().iter().zip(blocks.freqs()) {
                visit(document as usize, count as f32, lengths.fieldnorm(document) as f32);
            }
            blocks.advance();
        }
        Ok(())
    }

    pub(super) fn has(&self, field: Field, term: &str) -> Result<bool, Error> {
        Ok(self.fields[field as usize].0.terms().term_ord(term)?.is_some())
    }

    /// Visits each term of `field`, with how many documents have it.
    pub(super) fn terms(
        &self,
        field: Field,
        mut visit: impl FnMut(&str, u32),
    ) -> Result<(), Error> {
        let mut terms = self.fields[field as usize].0.terms().stream()?;
        while terms.advance() {
            visit(str::from_utf8(terms.key()).unwrap_or_default(), terms.value().doc_freq);
        }
        Ok(())
    }
}
