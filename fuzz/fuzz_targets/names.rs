//! Two records, each read as a person and as a company.
#![no_main]

use samewise_fuzz::arguments;
use samewise_fuzz::matching::check_pair;
use samewise_matching::attribute::Attribute::*;
use samewise_matching::attribute::Party;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let rows = arguments(input);
    let person = [FullName, FirstName, LastName, MiddleName, Title, Suffix, Gender, Dob, Email, Phone, AccountName];
    check_pair(Party::Individual, &[&person[..], &[DobYear, DobMonth, DobDay, NationalIdNumber]].concat(), rows);
    check_pair(Party::Entity, &[Name, SubName, Website, VatNumber, CustomString1, CustomDate1, Uid1], rows);
});
