use super::Reading;
use crate::attribute::*;
use crate::record::RecordWriter;
pub struct Companies<'a>(&'a Reading);
impl<'a> Companies<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Companies(reading)
    }
    pub fn prepare(&mut self, _party: Party, _raw: &Raw, _out: &mut RecordWriter) {}
}
