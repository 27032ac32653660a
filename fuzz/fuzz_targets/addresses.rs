//! Two addresses, each read as lines and as parts.
#![no_main]

use samewise_fuzz::arguments;
use samewise_fuzz::matching::check_pair;
use samewise_matching::attribute::Attribute::*;
use samewise_matching::attribute::Party;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let rows = arguments(input);
    check_pair(Party::Address, &[Address1, Address2, City, AdminArea, PostalCode, Country, Address3, Address4], rows);
    check_pair(Party::Individual, &[FullAddress, StreetNumber, StreetName, Unit, PoBox, Country, City], rows);
});
