//! The proleptic Gregorian calendar, years 0 to 9999.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

impl Date {
    /// The date, if the calendar has it.
    #[inline]
    pub fn new(year: u32, month: u32, day: u32) -> Option<Date> {
        let exists = year <= 9999 && (1..=12).contains(&month) && (1..=days_in_month(year, month)).contains(&day);
        exists.then_some(Date { year: year as u16, month: month as u8, day: day as u8 })
    }

    /// The date as the ASCII digits of `YYYYMMDD`.
    #[inline]
    pub fn digits(self) -> [u8; 8] {
        let pairs = [(self.year / 100) as u8, (self.year % 100) as u8, self.month, self.day];
        std::array::from_fn(|at| b'0' + if at % 2 == 0 { pairs[at / 2] / 10 } else { pairs[at / 2] % 10 })
    }
}

#[inline]
fn days_in_month(year: u32, month: u32) -> u32 {
    const DAYS: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let leap = year.is_multiple_of(4) & (!year.is_multiple_of(100) | year.is_multiple_of(400));
    DAYS[month as usize - 1] + u32::from(leap & (month == 2))
}

/// The value of a short run of ASCII digits.
#[inline]
pub fn number(digits: &[u8]) -> u32 {
    digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'))
}
