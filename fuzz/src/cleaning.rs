//! Running one step.

use samewise_standardize::{Pipeline, Value};
use serde_json::json;

/// `None` if the parameters are refused.
pub fn step(function: &str, params: serde_json::Value) -> Option<Pipeline> {
    Pipeline::new(&[json!({"function": function, "params": params})], &[]).ok()
}

/// Cleans `cell` twice, since the second answer comes from what the first remembered.
pub fn clean(pipeline: &Pipeline, cell: &str) -> Value {
    let value = pipeline.clean(Some(cell));
    assert_eq!(value, pipeline.clean(Some(cell)));
    value
}
