#![no_main]

libfuzzer_sys::fuzz_target!(init: kg_fuzz::sow(kg_fuzz::target::seeds()), |input: &[u8]| {
    kg_fuzz::target::check(input);
});
