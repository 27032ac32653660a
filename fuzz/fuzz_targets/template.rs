//! A replacement template, a pattern, then a cell.
#![no_main]

use samewise_fuzz::arguments;
use samewise_fuzz::cleaning::{clean, step};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [template, pattern, cell] = arguments(input);
    if let Some(pipeline) = step("replace_regex", json!({"pattern": pattern, "replacement": template})) {
        clean(&pipeline, cell);
    }
});
