//! The report of `coverage json`, with or without `--show-contexts`.

use std::fmt;
use std::io::{BufRead, BufReader};

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Error, Item, MAX_LINE_NUMBER, Take, line_number};

/// A value of the report that is too large to hold, and is streamed to `take`.
struct Streamed<'s, 't> {
    part: Part,
    take: &'s mut (dyn FnMut(Item) + 't),
}

#[derive(Clone, Copy)]
enum Part {
    Report,
    Files,
    File,
    Functions,
    Contexts,
    /// The names of the contexts in which this line ran.
    ContextsOf(u32),
}

#[derive(Deserialize)]
struct Function {
    /// Older releases do not write it.
    start_line: Option<u32>,
}

pub(super) fn read(input: impl BufRead, take: Take) -> Result<(), Error> {
    // The parser reads one byte at a time, which is quick only from a `BufReader` itself.
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(input));
    let read = Streamed { part: Part::Report, take }.deserialize(&mut json);
    read.and_then(|()| json.end()).map_err(|error| Error::Corrupt(error.to_string()))
}

impl<'de> DeserializeSeed<'de> for Streamed<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self.part {
            Part::ContextsOf(_) => json.deserialize_seq(self),
            _ => json.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Streamed<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a part of a coverage.py report")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut names: A) -> Result<(), A::Error> {
        while let (Some(name), Part::ContextsOf(line)) =
            (names.next_element::<String>()?, self.part)
        {
            (self.take)(Item::Test(&name));
            (self.take)(Item::Traced(line));
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { part, take } = self;
        let bad_line = || de::Error::custom("a bad line number");
        let (mut executed, mut has_contexts) = (Vec::new(), false);
        while let Some(key) = map.next_key::<String>()? {
            let part = match (part, key.as_str()) {
                (Part::Report, "files") => Part::Files,
                (Part::Files, path) => {
                    take(Item::File(path));
                    Part::File
                }
                (Part::File, "executed_lines" | "missing_lines") => {
                    let lines: Vec<u32> = map.next_value()?;
                    if lines.iter().any(|&line| line > MAX_LINE_NUMBER) {
                        return Err(bad_line());
                    }
                    lines.iter().for_each(|&line| take(Item::Line { line, has_run: false }));
                    executed.extend(lines.into_iter().filter(|_| key == "executed_lines"));
                    continue;
                }
                (Part::File, "functions") => Part::Functions,
                (Part::File, "contexts") => Part::Contexts,
                (Part::Functions, name) => {
                    // The code outside functions is listed under an empty name.
                    let line = map.next_value::<Function>()?.start_line;
                    if let Some(line) = line.filter(|_| !name.is_empty()) {
                        take(Item::Function { name, line, has_run: None });
                    }
                    continue;
                }
                (Part::Contexts, line) => Part::ContextsOf(line_number(line).ok_or_else(bad_line)?),
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            has_contexts |= matches!(part, Part::Contexts);
            map.next_value_seed(Streamed { part, take })?;
        }
        if !has_contexts && !executed.is_empty() {
            take(Item::Test(""));
            executed.into_iter().for_each(|line| take(Item::Line { line, has_run: true }));
        }
        Ok(())
    }
}
