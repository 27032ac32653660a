//! What cleaning and matching both need: Unicode, dates, Arrow text, threads and the specification's word lists.

pub mod accents;
pub mod column;
pub mod csv;
pub mod date;
pub mod texts;
pub mod unicode;
pub mod words;
pub mod workers;
