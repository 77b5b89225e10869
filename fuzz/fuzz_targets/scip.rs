#![no_main]

libfuzzer_sys::fuzz_target!(init: kg_fuzz::sow(kg_fuzz::scip::seeds()), |input: &[u8]| {
    kg_fuzz::scip::check(input);
});
