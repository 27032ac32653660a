//! Conditions on dates of birth and custom dates.

use super::Pair;
use crate::similarity::within_one_edit;

conditions!(DATE {
    "missing": "A record has no date." => |pair| !pair.both_have(pair.form),
    "exact": "The dates are equal." => |pair| pair.test(pair.form, |a, b| a == b),
    "one digit": "At most one digit is wrong, or two neighbours are swapped."
        => |pair| pair.test(pair.form, within_one_edit),
    "day and month swapped": "One is the other with its day and month swapped."
        => |pair| dates(pair, |[year, month, day], other| month != 0 && day != 0 && [year, day, month] == other),
    "known parts agree": "The years are equal, and no known month or day differs. 1 January counts as a year alone."
        => |pair| dates(pair, known_parts_agree),
    "same year": "The years are equal." => |pair| years_apart(pair).is_some_and(|years| years == 0),
    "years adjacent": "The years differ by at most one." => |pair| years_apart(pair).is_some_and(|years| years <= 1),
    "over ten years apart": "The years differ by more than ten."
        => |pair| years_apart(pair).is_some_and(|years| years > 10),
});

/// Year, month and day, each 0 if it is unknown.
type Date = [u32; 3];

fn parse(form: &[u8]) -> Date {
    let number = form.iter().take(8).fold(0, |number, digit| number * 10 + u32::from(digit & 0xF));
    [number / 10_000, number / 100 % 100, number % 100]
}

fn dates(pair: &Pair, test: impl FnOnce(Date, Date) -> bool) -> bool {
    pair.test(pair.form, |a, b| test(parse(a), parse(b)))
}

fn years_apart(pair: &Pair) -> Option<u32> {
    let [[a, ..], [b, ..]] = [pair.a, pair.b].map(|record| parse(record.get(pair.form)));
    (a != 0 && b != 0).then(|| a.abs_diff(b))
}

fn known_parts_agree(a: Date, b: Date) -> bool {
    let [a, b] = [a, b].map(|date| if date[1..] == [1, 1] { [date[0], 0, 0] } else { date });
    a[0] != 0 && a[0] == b[0] && a.into_iter().zip(b).all(|(a, b)| a == b || a == 0 || b == 0)
}
