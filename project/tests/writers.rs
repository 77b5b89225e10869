use std::sync::{Barrier, mpsc};
use std::thread;

use kg_project::{Progress, Summary};

use crate::fixture::{Fixture, functions};

/// Runs `meanwhile` while a writer stands still at `pause_at`, until it calls its argument.
fn beside_a_writer(
    fixture: &Fixture,
    pause_at: Progress,
    meanwhile: impl FnOnce(&(dyn Fn() + Sync)),
) -> Summary {
    let (paused, wait_for_pause) = mpsc::channel();
    let (resume, wait_for_resume) = mpsc::channel::<()>();
    let wait_for_resume = std::sync::Mutex::new(wait_for_resume);
    thread::scope(|scope| {
        let writer = scope.spawn(move || {
            let pause = |step| {
                if step == pause_at {
                    paused.send(()).unwrap();
                    let _ = wait_for_resume.lock().unwrap().recv();
                }
            };
            fixture.open("root").refresh(&pause).unwrap().1
        });
        wait_for_pause.recv().unwrap();
        meanwhile(&move || resume.send(()).unwrap());
        writer.join().unwrap()
    })
}

#[test]
fn a_second_writer_waits_and_takes_the_first_ones_snapshot() {
    let fixture = Fixture::new();
    let first = beside_a_writer(&fixture, Progress::Linking, |resume| {
        let on_step = |step| match step {
            Progress::Scanning => {}
            Progress::Waiting => resume(),
            other => panic!("the second writer got to {other:?}"),
        };
        assert!(!fixture.project.refresh(&on_step).unwrap().1.rebuilt);
    });
    assert!(first.rebuilt);
}

#[test]
fn a_second_writer_does_not_take_a_snapshot_that_misses_its_edit() {
    let fixture = Fixture::new();
    beside_a_writer(&fixture, Progress::Linking, |resume| {
        fixture.write("tax.py", "def duty(): pass\n");
        let on_step = |step| (step == Progress::Waiting).then(resume).unwrap_or_default();
        assert_eq!(functions(&fixture.project.refresh(&on_step).unwrap().0), ["duty", "total"]);
    });
}

#[test]
fn readers_do_not_wait_for_a_writer_unless_they_need_it() {
    let fixture = Fixture::new();
    fixture.refresh();
    fixture.write("new.py", "def added(): pass\n");
    beside_a_writer(&fixture, Progress::Extracting { done: 1, total: 3 }, |_| {
        assert_eq!(fixture.project.last().unwrap().unwrap().changed, ["new.py"]);
        std::fs::remove_file(fixture.path("new.py")).unwrap();
        let (snapshot, _) =
            fixture.project.refresh(&|it| assert_eq!(it, Progress::Scanning)).unwrap();
        assert_eq!(functions(&snapshot), ["rate", "total"]);
    });
    assert_eq!(fixture.functions(), ["rate", "total"]);
}

#[test]
fn of_many_threads_that_ask_at_once_one_builds() {
    const THREADS: usize = 6;
    let (fixture, start) = (Fixture::new(), Barrier::new(THREADS));
    let builds = thread::scope(|scope| {
        let ask = || {
            start.wait();
            fixture.refresh().rebuilt
        };
        let threads = [(); THREADS].map(|()| scope.spawn(ask));
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(builds.iter().filter(|rebuilt| **rebuilt).count(), 1);
}
