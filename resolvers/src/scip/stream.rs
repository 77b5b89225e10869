//! Reads an index one occurrence at a time, so that its size does not matter.

use std::path::Path;

use protobuf::CodedInputStream;
use protobuf::rt::WireType;
use scip::types::{Metadata, Occurrence, SymbolInformation};

use super::Error;

/// This is far above the size of any real path, symbol or source text, so a longer field means
/// damage.
const MAX_FIELD_BYTES: u64 = 256 << 20;

/// Field numbers from `scip.proto`.
mod field {
    pub const METADATA: u32 = 1;
    pub const DOCUMENT: u32 = 2;
    pub const EXTERNAL_SYMBOL: u32 = 3;
    pub const PATH: u32 = 1;
    pub const OCCURRENCE: u32 = 2;
    pub const SYMBOL: u32 = 3;
    pub const TEXT: u32 = 5;
    pub const POSITION_ENCODING: u32 = 6;
}

/// What the first pass learns.
#[derive(Default)]
pub(super) struct IndexOverview {
    pub metadata: Metadata,
    /// The path of each document, in order.
    pub paths: Vec<String>,
}

/// One piece of an index. A document's pieces come between its start and its end, in any order.
pub(super) enum IndexItem {
    Metadata(Metadata),
    DocumentStart,
    Path(String),
    Occurrence(Occurrence),
    Symbol(SymbolInformation),
    Text(String),
    PositionEncoding(i32),
    DocumentEnd,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Paths,
    Everything,
}

pub(super) fn contents(index: &Path) -> Result<IndexOverview, Error> {
    let mut contents = IndexOverview::default();
    read(index, Depth::Paths, &mut |part| match (part, contents.paths.last_mut()) {
        (IndexItem::Metadata(metadata), _) => contents.metadata = metadata,
        (IndexItem::DocumentStart, _) => contents.paths.push(String::new()),
        (IndexItem::Path(path), Some(last)) => *last = path.replace('\\', "/"),
        _ => {}
    })?;
    if contents.paths.is_empty() { Err(Error::Empty) } else { Ok(contents) }
}

pub(super) fn read(
    index: &Path,
    depth: Depth,
    take: &mut dyn FnMut(IndexItem),
) -> Result<(), Error> {
    let mut bytes = crate::unzip::open(index)?;
    let mut reader = Reader { input: CodedInputStream::from_buf_read(&mut bytes), depth, take };
    reader
        .index()
        .map_err(|Damage(cause)| Error::Corrupt(format!("{cause} at byte {}", reader.input.pos())))
}

struct Reader<'r> {
    input: CodedInputStream<'r>,
    depth: Depth,
    take: &'r mut dyn FnMut(IndexItem),
}

struct Damage(String);

impl From<protobuf::Error> for Damage {
    fn from(error: protobuf::Error) -> Self {
        Self(error.to_string().to_lowercase())
    }
}

impl Reader<'_> {
    fn index(&mut self) -> Result<(), Damage> {
        while let Some((number, wire)) = self.tag()? {
            let part = match (number, wire) {
                (field::METADATA, WireType::LengthDelimited) => {
                    IndexItem::Metadata(self.message()?)
                }
                (field::DOCUMENT, WireType::LengthDelimited) => {
                    (self.take)(IndexItem::DocumentStart);
                    self.within(u64::MAX, Self::document)?;
                    IndexItem::DocumentEnd
                }
                (field::EXTERNAL_SYMBOL, WireType::LengthDelimited) if self.is_thorough() => {
                    IndexItem::Symbol(self.message()?)
                }
                (field::METADATA..=field::EXTERNAL_SYMBOL, wire)
                    if wire != WireType::LengthDelimited =>
                {
                    return Err(Damage("a field of the wrong type".into()));
                }
                _ => {
                    self.skip(wire)?;
                    continue;
                }
            };
            (self.take)(part);
        }
        Ok(())
    }

    fn document(&mut self) -> Result<(), Damage> {
        while let Some((number, wire)) = self.tag()? {
            let part = match (number, wire, self.is_thorough()) {
                (field::PATH, WireType::LengthDelimited, _) => IndexItem::Path(self.text()?),
                (field::OCCURRENCE, WireType::LengthDelimited, true) => {
                    IndexItem::Occurrence(self.message()?)
                }
                (field::SYMBOL, WireType::LengthDelimited, true) => {
                    IndexItem::Symbol(self.message()?)
                }
                (field::TEXT, WireType::LengthDelimited, true) => IndexItem::Text(self.text()?),
                (field::POSITION_ENCODING, WireType::Varint, true) => {
                    IndexItem::PositionEncoding(self.input.read_int32()?)
                }
                _ => {
                    self.skip(wire)?;
                    continue;
                }
            };
            (self.take)(part);
        }
        Ok(())
    }

    fn is_thorough(&self) -> bool {
        self.depth == Depth::Everything
    }

    fn tag(&mut self) -> Result<Option<(u32, WireType)>, Damage> {
        let Some(tag) = self.input.read_raw_tag_or_eof()? else { return Ok(None) };
        let wire = WireType::new(tag & 7).filter(|_| tag >> 3 != 0);
        wire.map(|wire| Some((tag >> 3, wire))).ok_or_else(|| Damage("a bad field tag".into()))
    }

    fn skip(&mut self, wire: WireType) -> Result<(), Damage> {
        match wire {
            WireType::StartGroup | WireType::EndGroup => Err(Damage("a bad field tag".into())),
            WireType::LengthDelimited => self.within(u32::MAX.into(), |reader| {
                Ok(reader.input.skip_raw_bytes(reader.input.bytes_until_limit() as u32)?)
            }),
            _ => Ok(self.input.skip_field(wire)?),
        }
    }

    fn message<M: protobuf::Message>(&mut self) -> Result<M, Damage> {
        let mut message = M::new();
        self.within(MAX_FIELD_BYTES, |reader| Ok(message.merge_from(&mut reader.input)?))?;
        Ok(message)
    }

    fn text(&mut self) -> Result<String, Damage> {
        let bytes = self.within(MAX_FIELD_BYTES, |reader| {
            Ok(reader.input.read_raw_bytes(reader.input.bytes_until_limit() as u32)?)
        })?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Reads one length-delimited field. It checks the length itself, because `protobuf` accepts a
    /// truncated message at the end of a file.
    fn within<T>(
        &mut self,
        most: u64,
        read: impl FnOnce(&mut Self) -> Result<T, Damage>,
    ) -> Result<T, Damage> {
        let length = self.input.read_raw_varint64()?;
        if length > most {
            return Err(Damage(format!("a field of {length} bytes")));
        }
        let outer = self.input.push_limit(length)?;
        let value = read(self)?;
        if self.input.bytes_until_limit() > 0 {
            return Err(Damage("unexpected end".into()));
        }
        self.input.pop_limit(outer);
        Ok(value)
    }
}
