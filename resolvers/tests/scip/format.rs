//! The ways in which an index may be written, and may be broken.

use std::io::Write;

use kg_resolvers::scip::Error;
use scip::types::{Index, MultiLineRange, PositionEncoding, SingleLineRange};

use super::writer::{bytes, imported, index_of, join, occurrences};
use super::{CALLS, ZOO, ZOO_CALLS, ZOO_ROWS};
use crate::check::link;

fn zoo_index() -> Index {
    index_of(&link(ZOO), ZOO_ROWS)
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_form_of_range_is_read_and_a_typed_one_wins() {
    for form in 0..3 {
        let mut index = zoo_index();
        for occurrence in occurrences(&mut index) {
            let [line, start_character, end_character] = occurrence.range[..] else { panic!() };
            occurrence.range = if form == 0 {
                vec![line, start_character, line, end_character]
            } else {
                vec![9, 9, 99]
            };
            let (start_line, end_line, special_fields) = (line, line, Default::default());
            match form {
                1 => occurrence.set_single_line_range(SingleLineRange {
                    line,
                    start_character,
                    end_character,
                    special_fields,
                }),
                2 => occurrence.set_multi_line_range(MultiLineRange {
                    start_line,
                    start_character,
                    end_line,
                    end_character,
                    special_fields,
                }),
                _ => {}
            }
        }
        assert_eq!(imported(&link(ZOO), &[&index], CALLS), ZOO_CALLS, "{form}");
    }
}

#[test]
fn a_malformed_range_is_counted_and_an_empty_one_names_nothing() {
    for (range, is_malformed) in [
        (vec![], true),
        (vec![1, 2], true),
        (vec![1, -4, 2], true),
        (vec![1, 9, 3], true),
        (vec![1, 34, 34], false),
    ] {
        let mut index = zoo_index();
        occurrences(&mut index).last().unwrap().range = range;
        let calls = imported(&link(ZOO), &[&index], CALLS);
        assert!(calls.contains("Cat.speak (scip") && calls.contains("later -> ?speak"), "{calls}");
        assert_eq!(calls.contains("MalformedRange 1"), is_malformed);
    }
}

#[test]
fn each_position_encoding_is_read_whether_or_not_it_is_declared() {
    use PositionEncoding::*;
    // `🐈é` is 6 bytes, 3 UTF-16 units and 2 characters.
    for (encoding, shift) in [
        (UTF8CodeUnitOffsetFromLineStart, 3),
        (UTF16CodeUnitOffsetFromLineStart, 0),
        (UTF32CodeUnitOffsetFromLineStart, -1),
    ] {
        let mut index = zoo_index();
        for occurrence in occurrences(&mut index).filter(|occurrence| occurrence.range[1] > 25) {
            occurrence.range[1..].iter_mut().for_each(|column| *column += shift);
        }
        assert_eq!(imported(&link(ZOO), &[&index], CALLS), ZOO_CALLS);
        index.documents[1].position_encoding = encoding.into();
        assert_eq!(imported(&link(ZOO), &[&index], CALLS), ZOO_CALLS);
    }
}

#[test]
fn a_byte_order_mark_may_be_counted() {
    let mut index = zoo_index();
    for occurrence in occurrences(&mut index).filter(|occurrence| occurrence.range[0] == 0) {
        occurrence.range[1..].iter_mut().for_each(|column| *column += 1);
    }
    assert_eq!(imported(&link(ZOO), &[&index], CALLS), ZOO_CALLS);
}

#[test]
fn gzip_and_joined_files_give_the_same_findings() {
    let (zoo, plain) = (link(ZOO), bytes(&zoo_index()));
    let findings = |bytes: Vec<u8>| join(&zoo, &[bytes], None).unwrap().findings;
    assert_eq!(findings(plain.clone()).len(), 2);
    for form in [gzipped(&plain), plain.repeat(2), gzipped(&plain).repeat(2)] {
        assert_eq!(findings(form), findings(plain.clone()));
    }
}

#[test]
fn a_file_cut_anywhere_but_between_documents_is_an_error() {
    let (zoo, mut index) = (link(ZOO), zoo_index());
    let plain = bytes(&index);
    index.documents.pop();
    for (whole, between) in [(gzipped(&plain), 0), (plain, bytes(&index).len())] {
        for length in (1..whole.len()).filter(|&length| length != between) {
            let outcome = join(&zoo, &[whole[..length].to_vec()], None);
            assert!(matches!(outcome, Err(Error::Corrupt(_))), "{length}: {outcome:?}");
        }
    }
    assert!(matches!(join(&zoo, &[Vec::new()], None), Err(Error::Empty)));
    for rubbish in [&b"<html>Not Found</html>"[..], b"{\"documents\": []}", &[0; 64], &[0xff; 64]] {
        assert!(matches!(join(&zoo, &[rubbish.to_vec()], None), Err(Error::Corrupt(_))));
    }
}

#[test]
fn no_damaged_byte_leads_to_a_panic_or_to_another_target() {
    let (zoo, plain) = (link(ZOO), bytes(&zoo_index()));
    let whole = join(&zoo, std::slice::from_ref(&plain), None).unwrap().findings;
    for at in 0..plain.len() {
        let mut damaged = plain.clone();
        damaged[at] ^= 0x55;
        let findings =
            join(&zoo, &[damaged], None).map(|joined| joined.findings).unwrap_or_default();
        let mut named =
            findings.iter().filter(|it| it.target != kg_resolvers::ladder::Target::External);
        assert!(named.all(|finding| whole.contains(finding)), "{at}");
    }
}
