#![no_main]

libfuzzer_sys::fuzz_target!(init: kg_fuzz::sow(kg_fuzz::coverage::seeds()), |input: &[u8]| {
    kg_fuzz::coverage::check(input);
});
