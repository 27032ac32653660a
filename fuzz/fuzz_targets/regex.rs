//! A pattern, then a cell.
#![no_main]

use samewise_fuzz::arguments;
use samewise_fuzz::cleaning::{clean, step};
use samewise_standardize::{Value, weighted_size};
use serde_json::json;

/// Larger patterns are parsed and not compiled, which would take most of the run.
const LARGEST_COMPILED: usize = 200;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [pattern, cell] = arguments(input);
    if !weighted_size(pattern).is_ok_and(|size| size <= LARGEST_COMPILED) {
        return;
    }
    let run = |function| Some(clean(&step(function, json!({"pattern": pattern, "delimiter": pattern}))?, cell));
    let (Some(filtered), Some(extracted)) = (run("filter_regex"), run("extract_regex")) else { return };
    // On ASCII a filter runs as an automaton of the compiler's, and an extraction in the regex engine.
    assert!(extracted == Value::Null || filtered != Value::Null);
    run("split_on");
});
