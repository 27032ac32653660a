//! A key profile, then a record.
#![no_main]

use samewise_fuzz::arguments;
use samewise_fuzz::matching::prepare;
use samewise_matching::attribute::Attribute::*;
use samewise_matching::attribute::Party;
use samewise_matching::keys::{KeyProfile, KeySettings};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [encoded, row] = arguments(input);
    let attributes = [FullName, Name, FullAddress, Dob, Phone, Email, Website, Uid1, CustomString1, CustomDate1];
    for &party in Party::ALL {
        let read = |profile: String| KeyProfile::new(party, &KeySettings { profile, ..KeySettings::default() });
        let Ok(profile) = read(encoded.into()) else { continue };
        assert_eq!(read(profile.encoded()).as_ref(), Ok(&profile));
        let records = prepare(party, &attributes, &[row]);
        profile.for_each_key(records.get(0), &mut Default::default(), |_, key| assert!(str::from_utf8(key).is_ok()));
    }
});
