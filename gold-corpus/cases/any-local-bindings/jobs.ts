export function run() {}

export function withParameter(run: () => void) {
  run();
}

export function withNested() {
  function run() {}
  run();
}

export function withBlock(jobs: Array<() => void>) {
  for (const run of jobs) {
    run();
  }
  run();
}
