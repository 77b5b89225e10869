//! The fuzz targets on seeded mutations, with no fuzzer.

use std::panic::catch_unwind;

use fastrand::Rng;

fn mutated(seeds: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
    let mut bytes = seeds[random.usize(..seeds.len())].clone();
    for _ in 0..random.usize(1..4) {
        let (at, other) = (random.usize(..=bytes.len()), &seeds[random.usize(..seeds.len())]);
        let from = random.usize(..other.len());
        let borrowed = &other[from..other.len().min(from + random.usize(1..24))];
        let (replaced, by) = match random.usize(..6) {
            0 => (bytes.len(), Vec::new()),
            1 => (borrowed.len(), Vec::new()),
            2 => (1, vec![random.u8(..)]),
            3 => (1, vec![bytes.get(at).map_or(0, |byte| byte ^ 1)]),
            4 => (0, random.char('\0'..'\u{3000}').to_string().into()),
            _ => (0, borrowed.to_vec()),
        };
        bytes.splice(at..bytes.len().min(at + replaced), by);
    }
    bytes
}

fn run(seeds: &[Vec<u8>], check: fn(&[u8]) -> bool, rounds: usize) {
    let mut random = Rng::with_seed(1);
    let inputs = seeds.iter().cloned().chain((0..rounds).map(|_| mutated(seeds, &mut random)));
    let verdicts = inputs.map(|input| {
        catch_unwind(|| check(&input))
            .unwrap_or_else(|_| panic!("on b\"{}\"", input.escape_ascii()))
    });
    let verdicts: Vec<_> = verdicts.collect();
    assert!(verdicts.contains(&true) && verdicts.contains(&false), "every input had one fate");
}

macro_rules! seeded {
    ($($subject:ident: $rounds:literal),+) => {$(
        #[test]
        fn $subject() {
            run(&kg_fuzz::$subject::seeds(), kg_fuzz::$subject::check, $rounds);
        }
    )+};
}

seeded!(cache: 300, coverage: 2000, cypher: 5000, extract: 3000, scip: 2000, target: 300);
