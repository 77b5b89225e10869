//! Stops a build that would link an engine without kg's corrections.

fn main() {
    for variable in cmake::BYPASSES {
        println!("cargo::rerun-if-env-changed={variable}");
        if std::env::var_os(variable).is_some() {
            println!(
                "cargo::error={variable} would link a Kuzu that lacks kg's corrections and gives \
                 wrong answers; unset it and build again"
            );
        }
    }
}
