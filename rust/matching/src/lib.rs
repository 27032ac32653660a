//! Finding the records that are the same: prepare, key, compare, calibrate, cluster.

#[macro_use]
mod named;

pub mod attribute;
pub mod batch;
pub mod date_order;
pub mod evaluate;
pub mod fields;
pub mod ids;
pub mod keys;
pub mod levels;
pub mod lexicon;
pub mod matcher;
pub mod output;
pub mod prepare;
pub mod prevailing;
pub mod profile;
pub mod record;
pub mod rules;
pub mod score;
pub mod similarity;
pub mod table;
pub mod whole_name;

#[doc(hidden)]
pub fn tune(name: &'static str, usual: f32) -> f32 {
    static ALL: std::sync::LazyLock<Vec<(String, f32)>> = std::sync::LazyLock::new(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("T_")?.to_owned(), v.parse().ok()?))).collect()
    });
    ALL.iter().find(|it| it.0 == name).map_or(usual, |it| it.1)
}
