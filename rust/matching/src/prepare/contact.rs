use super::Reading;
use crate::attribute::*;
use crate::record::RecordWriter;
pub struct Contacts<'a>(&'a Reading);
impl<'a> Contacts<'a> {
    pub fn new(reading: &'a Reading) -> Self {
        Contacts(reading)
    }
    pub fn prepare(&mut self, _raw: &Raw, _out: &mut RecordWriter) {}
}
