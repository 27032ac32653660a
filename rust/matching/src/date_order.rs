//! Whether a column's dates have the day or the month first.

use samewise_text::date::number;
use samewise_text::workers::{Cancelled, Workers};

use crate::table::TextColumn;

const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

/// A date in digits that ends with its year, such as `3/14/68`, `14.03.1968 09:00` or `14031968`.
pub struct NumericDate<'a> {
    first: u32,
    second: u32,
    year: &'a [u8],
}

impl<'a> NumericDate<'a> {
    pub fn find(cell: &'a [u8]) -> Option<Self> {
        let mut runs = cell.split(|byte| !byte.is_ascii_digit());
        let (first, second, year) = match runs.next()? {
            run @ [_, _, _, _, b'1', b'8' | b'9', _, _] | run @ [_, _, _, _, b'2', b'0', _, _] => {
                (&run[..2], &run[2..4], &run[4..])
            }
            run @ ([_] | [_, _]) => (run, runs.next()?, runs.next()?),
            _ => return None,
        };
        let fits = matches!((second.len(), year.len()), (1 | 2, 2 | 4));
        fits.then(|| NumericDate { first: number(first), second: number(second), year })
    }

    /// Appends the date with its month's name, which can be read in one way only. `None` if it is not in that order.
    pub fn spell(&self, day_first: bool, out: &mut String) -> Option<()> {
        let (day, month) = if day_first { (self.first, self.second) } else { (self.second, self.first) };
        let month = MONTHS.get(month.checked_sub(1)? as usize).filter(|_| (1..=31).contains(&day))?;
        out.extend([day / 10, day % 10].map(|digit| char::from(b'0' + digit as u8)));
        out.extend([" ", month, " "]);
        out.extend(self.year.iter().copied().map(char::from));
        Some(())
    }
}

/// Counts the dates that can only start with the day, the month or the year. The counts of batches add up.
pub fn votes(column: &TextColumn, workers: &Workers) -> Result<[usize; 3], Cancelled> {
    let votes = column.map(workers, |cells| {
        let (mut day, mut month, mut year) = (0usize, 0usize, 0usize);
        for date in cells.iter().filter_map(|cell| NumericDate::find(cell.trim_ascii())) {
            match (date.first, date.second) {
                (13..=31, 1..=12) => day += 1,
                (1..=12, 13..=31) => month += 1,
                (32.., 1..=12) => year += 1,
                _ => {}
            }
        }
        [day, month, year]
    })?;
    Ok([0, 1, 2].map(|order| votes.iter().map(|task| task[order]).sum()))
}

/// `None` if the votes settle nothing, or the year comes first.
pub fn day_first([day, month, year]: [usize; 3]) -> Option<bool> {
    (day != month && year < day.max(month)).then_some(day > month)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::StringArray;

    use super::*;

    fn vote(cells: &[&str]) -> Option<bool> {
        let column = TextColumn::new(&[Arc::new(StringArray::from(cells.to_vec()))]).unwrap();
        day_first(votes(&column, &Workers::new(None, &|| Ok(()))).unwrap())
    }

    #[test]
    fn only_dates_that_fit_one_order_vote() {
        assert_eq!(vote(&["01/02/1980", "25/12/1980", "13011975", "12/25/80"]), Some(true));
        assert_eq!(vote(&["01.02.1980", "12.25.1980 10:30"]), Some(false));
        assert_eq!(vote(&["01/02/1980", "1980-12-25", "19801225", "", "May 1980"]), None);
        assert_eq!(vote(&["68-03-14", "75-01-02", "14-03-05"]), None);
    }

    #[test]
    fn a_date_is_spelled_only_in_an_order_that_it_fits() {
        let spelled = |cell: &str, day_first| {
            let mut out = String::new();
            NumericDate::find(cell.as_bytes())?.spell(day_first, &mut out).map(|()| out)
        };
        assert_eq!(spelled("3/4/68", true).as_deref(), Some("03 APR 68"));
        assert_eq!(spelled("03041968", false).as_deref(), Some("04 MAR 1968"));
        assert_eq!(spelled("3/14/1968", true), None);
    }
}
