use crate::attribute::*;
use crate::record::RecordWriter;
#[derive(Default)]
pub struct Addresses {}
impl Addresses {
    pub fn prepare(&mut self, _raw: &Raw, _out: &mut RecordWriter) {}
}
