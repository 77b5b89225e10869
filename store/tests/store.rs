//! A store gives back what was put, or nothing.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;

use kg_store::{Store, Table};

const TABLE: Table = Table { name: "numbers", version: 1 };

fn value(key: u8) -> Vec<u8> {
    vec![key; 50_000]
}

fn put(folder: &Path, key: u8) {
    Store::in_folder(folder).write(|it| it.put(TABLE, &[key], &value(key))).unwrap();
}

/// The keys that have a value, each of which must be the right one.
fn found(folder: &Path) -> Vec<u8> {
    let store = Store::in_folder(folder);
    let has = |&key: &u8| store.get(TABLE, &[key]).inspect(|it| assert!(*it == value(key)));
    (0..50).filter(|key| has(key).is_some()).collect()
}

#[test]
fn an_entry_belongs_to_its_table_and_version() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("stray"), "").unwrap();
    put(folder.path(), 1);
    assert_eq!(found(folder.path()), [1]);
    let store = Store::in_folder(folder.path());
    assert_eq!(store.get(Table { version: 2, ..TABLE }, &[1]), None);
    assert_eq!(store.get(Table { name: "other", ..TABLE }, &[1]), None);
    assert!(!folder.path().join("stray").exists());
}

#[test]
fn damage_costs_entries_and_never_gives_a_wrong_one() {
    let folder = tempfile::tempdir().unwrap();
    (0..3).for_each(|key| put(folder.path(), key));
    let path = folder.path().join("store.sqlite");
    let whole = fs::read(&path).unwrap();
    let places = (0..120).chain((120..whole.len()).step_by(4093));
    let flipped = places.map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x55;
        bytes
    });
    let cut = (0..whole.len()).step_by(9001).map(|length| whole[..length].to_vec());
    for (round, bytes) in flipped.chain(cut).enumerate() {
        fs::write(&path, bytes).unwrap();
        found(folder.path());
        // The first write may be the one that meets the damage.
        let _ = Store::in_folder(folder.path()).write(|it| it.put(TABLE, &[7], &value(7)));
        put(folder.path(), 7);
        assert!(found(folder.path()).contains(&7), "{round}");
    }
}

#[test]
fn writers_side_by_side_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    std::thread::scope(|scope| {
        for writer in 0..5 {
            scope.spawn(move || (0..10).for_each(|key| put(path, writer * 10 + key)));
        }
    });
    assert_eq!(found(path), Vec::from_iter(0..50));
}

#[test]
fn past_its_size_the_entries_used_longest_ago_go_but_never_the_latest() {
    let folder = tempfile::tempdir().unwrap();
    (0..20).for_each(|key| put(folder.path(), key));
    let file = rusqlite::Connection::open(folder.path().join("store.sqlite")).unwrap();
    file.execute("UPDATE entries SET used = rowid", []).unwrap();
    let store = Store::in_folder(folder.path());
    store.write(|it| it.touch(TABLE, &[0]).and_then(|()| it.trim(600_000))).unwrap();
    let left = found(folder.path());
    assert!(left[0] == 0 && left[1] > 5 && left.ends_with(&[17, 18, 19]), "{left:?}");
    store.write(|it| it.trim(0)).unwrap();
    assert_eq!(found(folder.path()), [0]);
}
