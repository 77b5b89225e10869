pub fn run() {}

pub fn with_local(job: fn()) {
    run();
    let run = job;
    run();
}

pub fn with_nested() {
    fn run() {}
    run();
}
