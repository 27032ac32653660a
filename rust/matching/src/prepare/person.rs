use super::Reading;
use crate::attribute::*;
use crate::lexicon::Lexicon;
use crate::record::RecordWriter;
pub struct People<'a>(&'a Reading, &'a Lexicon);
impl<'a> People<'a> {
    pub fn new(reading: &'a Reading, lexicon: &'a Lexicon) -> Self {
        People(reading, lexicon)
    }
    pub fn prepare(&mut self, _raw: &Raw, _out: &mut RecordWriter) {}
}
