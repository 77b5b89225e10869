use std::fs;
use std::path::{Path, PathBuf};

use kg_graph::{Precomputed, SearchWriter, Snapshot, SnapshotContents, Snapshots};
use kg_model::{Links, Role};
use tempfile::TempDir;

use crate::fixture::{count_files, file, publish_shop};

fn folders(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).collect()
}

/// A graph of `count` files, whose metadata says how many there are.
fn publish_files(snapshots: &Snapshots, count: u8) -> Snapshot {
    let files: Vec<_> = (0..count).map(|n| file(&format!("f{n}"), Role::Src, &[])).collect();
    snapshots.publish(&files, &Links::default(), &[count]).unwrap()
}

#[test]
fn a_snapshot_stays_while_it_is_open_and_goes_with_its_last_reader() {
    let scratch = TempDir::new().unwrap();
    let (writer, reader) = (Snapshots::new(scratch.path()), Snapshots::new(scratch.path()));
    assert!(reader.current().unwrap().is_none());
    publish_files(&writer, 1);
    let old = reader.current().unwrap().unwrap();
    publish_files(&writer, 2);
    let new = publish_files(&writer, 3).path().to_owned();

    assert_eq!(folders(scratch.path()).len(), 2);
    assert_eq!(count_files(&Snapshot::open(old.path()).unwrap()), 1);
    assert_eq!((count_files(&old), old.meta()), (1.into(), &[1][..]));
    assert_eq!(reader.current().unwrap().unwrap().meta(), [3]);
    drop(old);
    assert_eq!(folders(scratch.path()), [new]);
}

#[test]
fn readers_never_see_a_graph_with_another_graphs_metadata() {
    let scratch = TempDir::new().unwrap();
    let snapshots = || Snapshots::new(scratch.path());
    publish_files(&snapshots(), 1);
    std::thread::scope(|scope| {
        let write = |counts: [u8; 3]| {
            scope.spawn(move || counts.map(|n| drop(publish_files(&snapshots(), n))))
        };
        let writers = [write([2, 3, 4]), write([5, 6, 7])];
        while !writers.iter().all(|writer| writer.is_finished()) {
            let snapshot = snapshots().current().unwrap().unwrap();
            assert_eq!(count_files(&snapshot), snapshot.meta()[0]);
        }
    });
    snapshots().collect();
    assert_eq!(folders(scratch.path()).len(), 1);
}

#[test]
fn what_a_killed_writer_left_is_removed_and_nothing_else() {
    let scratch = TempDir::new().unwrap();
    let current = publish_shop(scratch.path(), b"").path().to_owned();
    for leftover in ["snapshot-1-empty", "snapshot-2-half/staging", "not-ours"] {
        fs::create_dir_all(scratch.path().join(leftover)).unwrap();
    }
    fs::write(scratch.path().join("snapshot-2-half/graph.kuzu.wal"), "torn").unwrap();
    Snapshots::new(scratch.path()).collect();
    let mut kept = folders(scratch.path());
    kept.sort();
    assert_eq!(kept, [scratch.path().join("not-ours"), current]);
}

#[test]
fn a_failed_load_leaves_the_last_snapshot_current() {
    let scratch = TempDir::new().unwrap();
    let snapshots = Snapshots::new(scratch.path());
    publish_files(&snapshots, 1);
    let twins = [file("twin", Role::Src, &[]), file("twin", Role::Src, &[])];
    let error = snapshots.publish(&twins, &Links::default(), b"").unwrap_err();
    assert!(error.to_string().contains("the same key"), "{error}");
    assert_eq!(snapshots.current().unwrap().unwrap().meta(), [1]);
    assert_eq!(folders(scratch.path()).len(), 1);
}

#[test]
fn damage_is_reported_and_publishing_repairs_it() {
    type Damage = fn(&Path);
    let flip_a_byte: Damage = |path| {
        let mut bytes = fs::read(path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 0x80;
        fs::write(path, bytes).unwrap();
    };
    let empty: Damage = |path| fs::write(path, "").unwrap();
    let remove: Damage = |path| fs::remove_file(path).unwrap();
    let cases = [
        ("graph.kuzu", flip_a_byte),
        ("graph.kuzu", empty),
        ("graph.kuzu", remove),
        ("graph.kuzu.wal", empty),
        ("sidecar", flip_a_byte),
        ("manifest.json", empty),
        ("hold", remove),
        ("../current", flip_a_byte),
        ("", |path| fs::remove_dir_all(path).unwrap()),
    ];
    let scratch = TempDir::new().unwrap();
    let snapshots = Snapshots::new(scratch.path());
    for (name, damage) in cases {
        let path = publish_files(&snapshots, 1).path().join(name);
        assert!(snapshots.current().unwrap().is_some());
        damage(&path);
        assert!(snapshots.current().expect_err(name).is_damaged(), "{name}");
    }
    assert_eq!(count_files(&publish_files(&snapshots, 2)), 2);
    assert_eq!(folders(scratch.path()).len(), 1);
}

#[test]
fn a_graph_that_was_only_copied_is_sound() {
    let scratch = TempDir::new().unwrap();
    let graph = publish_shop(scratch.path(), b"").path().join("graph.kuzu");
    fs::write(&graph, fs::read(&graph).unwrap()).unwrap();
    assert_eq!(count_files(&Snapshots::new(scratch.path()).current().unwrap().unwrap()), 2);
}

#[test]
fn another_format_counts_as_no_snapshot() {
    let scratch = TempDir::new().unwrap();
    let manifest = publish_shop(scratch.path(), b"").path().join("manifest.json");
    fs::write(manifest, r#"{"format": "0"}"#).unwrap();
    assert!(Snapshots::new(scratch.path()).current().unwrap().is_none());
}

/// Its search index has `new`, and those of `kept` that `last` can give.
fn publish_search(snapshots: &Snapshots, new: &str, kept: &[&str], last: &Snapshot) -> Snapshot {
    let (files, links) = (&[], &Links::default());
    let precomputed = Precomputed::of(files, links).unwrap();
    let search = |writer: &SearchWriter| {
        kept.iter().for_each(|name| _ = writer.keep(name, last));
        writer.write(new, new.as_bytes()).unwrap();
        Ok(())
    };
    let contents =
        SnapshotContents { files: files.to_vec(), links: links.clone(), precomputed, meta: &[] };
    snapshots
        .publish_pending(snapshots.begin(None).unwrap(), contents, |_, it| search(it))
        .unwrap()
        .0
}

#[test]
fn only_sound_pieces_of_a_search_index_are_handed_on() {
    let scratch = TempDir::new().unwrap();
    let snapshots = Snapshots::new(scratch.path());
    let mut last = publish_files(&snapshots, 0);
    let all = ["dropped", "same", "touched", "changed", "new"];
    for (at, name) in all[..4].iter().enumerate() {
        last = publish_search(&snapshots, name, &all[..at], &last);
    }
    fs::write(last.path().join("touched.search"), "touched").unwrap();
    fs::write(last.path().join("changed.search"), "CHANGED").unwrap();
    last = publish_search(&snapshots, "new", &all[1..], &last);

    assert_eq!(folders(scratch.path()).len(), 1);
    let wanted = ["same", "touched", "new"].map(|name| (name.to_owned(), name.into()));
    assert_eq!(Snapshot::open(last.path()).unwrap().read_search(|_| true).unwrap(), wanted.into());
}

#[test]
fn damage_that_leaves_the_time_of_a_piece_alone_shows_once_it_is_read() {
    let scratch = TempDir::new().unwrap();
    let snapshots = Snapshots::new(scratch.path());
    let snapshot = publish_search(&snapshots, "piece", &[], &publish_files(&snapshots, 0));
    let path = snapshot.path().join("piece.search");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, "PIECE").unwrap();
    fs::File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();

    assert!(snapshots.current().is_ok());
    assert!(snapshot.read_search(|_| true).unwrap_err().is_damaged());
    assert!(snapshots.current().unwrap_err().is_damaged());
}
