//! An input format, an output format, then a cell.
#![no_main]

use samewise_fuzz::arguments;
use samewise_fuzz::cleaning::{clean, step};
use samewise_matching::date_order::NumericDate;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [input_format, output_format, cell] = arguments(input);
    if let Some(pipeline) = step("parse_date", json!({"input_format": input_format, "output_format": output_format})) {
        clean(&pipeline, cell);
    }
    for day_first in [false, true] {
        NumericDate::find(cell.as_bytes()).and_then(|date| date.spell(day_first, &mut String::new()));
    }
});
