use std::fs;
use std::path::Path;
use std::sync::Once;
use std::time::{Duration, SystemTime};

use kg_graph::Snapshots;
use kg_model::Links;
use kg_project::{Error, Progress};

use crate::fixture::{Fixture, files_below, functions};

#[test]
fn any_file_of_the_cache_may_be_cut_short_or_deleted() {
    let cut = |path: &Path| {
        let bytes = fs::read(path).unwrap();
        fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
    };
    let delete = |path: &Path| fs::remove_file(path).unwrap();
    let fixture = Fixture::new();
    fixture.refresh();
    for damage in [&cut as &dyn Fn(&Path), &delete] {
        let names = files_below(&fixture.kg_home());
        assert!(names.len() > 5, "{names:?}");
        for name in names.iter().map(|path| path.file_name()) {
            let files = files_below(&fixture.kg_home());
            files.iter().filter(|path| path.file_name() == name).for_each(|path| damage(path));
            assert_eq!(fixture.functions(), ["rate", "total"], "after damage to {name:?}");
        }
    }
    assert_eq!(fixture.write("new.py", "").functions(), ["rate", "total"]);
}

#[test]
fn a_snapshot_from_another_build_is_replaced_and_never_shown() {
    let fixture = Fixture::new();
    let (ours, _) = fixture.project.refresh(&|_| {}).unwrap();
    // The build's version is part of the checksum, in the last bytes.
    let mut meta = ours.meta().to_vec();
    *meta.last_mut().unwrap() ^= 1;
    let snapshots = Snapshots::new(ours.path().parent().unwrap());
    snapshots.publish(&[], &Links::default(), &meta).unwrap();

    assert!(fixture.project.last().unwrap().is_none());
    assert_eq!(fixture.functions(), ["rate", "total"]);
}

#[test]
#[cfg(unix)]
fn the_cache_may_be_deleted_under_a_reader_or_a_writer() {
    let fixture = Fixture::new();
    let (_held, _) = fixture.project.refresh(&|_| {}).unwrap();
    fs::remove_dir_all(fixture.kg_home()).unwrap();

    let once = Once::new();
    let delete_while_indexing = |step| {
        if step == Progress::Linking {
            once.call_once(|| fs::remove_dir_all(fixture.kg_home()).unwrap());
        }
    };
    let (snapshot, _) = fixture.project.refresh(&delete_while_indexing).unwrap();
    assert!(once.is_completed());
    assert_eq!(functions(&snapshot), ["rate", "total"]);
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error_that_names_kg_home() {
    let fixture = Fixture::new();
    fs::write(fixture.kg_home(), "a file").unwrap();
    let error = fixture.project.refresh(&|_| {}).unwrap_err();
    assert!(error.advice().contains("KG_HOME"), "{error}");
}

#[test]
fn a_root_that_vanishes_is_an_error_rather_than_an_empty_graph() {
    let fixture = Fixture::new();
    fixture.refresh();
    fs::remove_dir_all(fixture.project.root()).unwrap();
    assert!(matches!(fixture.project.refresh(&|_| {}), Err(Error::MissingRoot(_))));
}

#[test]
fn another_builds_index_stays_until_it_has_gone_unused_for_a_day() {
    let fixture = Fixture::new();
    let snapshot = fixture.project.refresh(&|_| {}).unwrap().0;
    let builds = snapshot.path().ancestors().find(|it| it.ends_with("builds")).unwrap();
    let [recent, old] = ["recent", "old"].map(|build| builds.join(build).join("snapshots"));
    for (folder, hours) in [(&recent, 23), (&old, 25)] {
        Snapshots::new(folder).publish(&[], &Links::default(), &[]).unwrap();
        let changed = SystemTime::now() - Duration::from_hours(hours);
        fs::File::open(folder).unwrap().set_modified(changed).unwrap();
    }
    fixture.write("tax.py", "def duty(): pass\n").refresh();
    assert!(Snapshots::new(recent).current().unwrap().is_some());
    assert!(!builds.join("old").exists());
}
