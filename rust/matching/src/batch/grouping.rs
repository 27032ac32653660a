//! Bringing equal numbers together without comparing them.

/// So many entries are grouped in the nearest caches.
const ENTRIES_A_PILE: usize = 8192;
const MOST_PILE_BITS: u32 = 8;

/// Items that have been dealt into numbered piles, each in the order in which they came.
pub struct Piles<T> {
    items: Vec<T>,
    ends: Vec<usize>,
}

impl<T: Copy + Default> Piles<T> {
    #[inline]
    pub fn new(count: usize, items: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut ends = vec![0; count];
        items.clone().for_each(|(pile, _)| ends[pile] += 1);
        let total = ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut dealt = vec![T::default(); total];
        items.for_each(|(pile, item)| {
            dealt[ends[pile]] = item;
            ends[pile] += 1;
        });
        Piles { items: dealt, ends }
    }

    pub fn get(&self, pile: usize) -> &[T] {
        &self.items[pile.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[pile]]
    }
}

/// Turns each task's lists, one of each kind, into each kind's.
pub fn by_kind<T>(tasks: Vec<Vec<T>>, kinds: usize) -> Vec<Vec<T>> {
    let mut by_kind: Vec<_> = (0..kinds).map(|_| Vec::with_capacity(tasks.len())).collect();
    tasks.into_iter().for_each(|task| task.into_iter().zip(&mut by_kind).for_each(|(list, kind)| kind.push(list)));
    by_kind
}

/// One task's entries, each with a hash as its upper half, in piles by the first bits of that hash.
pub struct Dealt(Piles<u64>);

impl Dealt {
    /// `rows` are those of all the tasks.
    pub fn new(entries: &[u64], rows: usize) -> Dealt {
        let bits = rows.div_ceil(ENTRIES_A_PILE).next_power_of_two().ilog2().min(MOST_PILE_BITS);
        Dealt(Piles::new(1 << bits, entries.iter().map(|&it| (it.unbounded_shr(u64::BITS - bits) as usize, it))))
    }
}

/// Visits each group of two or more entries that have one hash, by rising hash. Within it they are in the order given.
pub fn for_each_repeated(tasks: &[Dealt], mut visit: impl FnMut(&[u64])) {
    let hash = |entry: &u64| (entry >> 32) as u32;
    let (mut entries, mut doubtful) = (Vec::new(), Vec::new());
    for pile in 0..tasks.first().map_or(0, |task| task.0.ends.len()) {
        entries.clear();
        tasks.iter().for_each(|task| entries.extend_from_slice(task.0.get(pile)));
        sift(&entries, &mut doubtful);
        radsort::sort_by_key(&mut doubtful, hash);
        doubtful.chunk_by(|a, b| hash(a) == hash(b)).filter(|group| group.len() > 1).for_each(&mut visit);
    }
}

/// Sets `doubtful` to the entries that share the low bits of their hash. Most hashes occur once, and need no sorting.
fn sift(entries: &[u64], doubtful: &mut Vec<u64>) {
    let mut seen = vec![0u8; (8 * entries.len()).next_power_of_two()];
    let mask = seen.len() - 1;
    let place = |entry: u64| (entry >> 32) as usize & mask;
    entries.iter().for_each(|&entry| seen[place(entry)] = seen[place(entry)] << 1 | 1);
    doubtful.resize(entries.len(), 0);
    let mut kept = 0;
    for &entry in entries {
        doubtful[kept] = entry;
        kept += usize::from(seen[place(entry)] > 1);
    }
    doubtful.truncate(kept);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_hashes_are_found_in_few_entries_and_in_many() {
        for count in [0, 50, 5 * ENTRIES_A_PILE as u64] {
            let hash = |at: u64| xxhash_rust::xxh3::xxh3_64(&(at % (count * 4 / 5)).to_le_bytes()) >> 32;
            let entries: Vec<_> = (0..count).map(|at| hash(at) << 32 | at).collect();
            let mut sorted = entries.clone();
            sorted.sort_unstable();
            let groups = sorted.chunk_by(|a, b| a >> 32 == b >> 32).filter(|group| group.len() > 1);
            let tasks: Vec<_> = entries.chunks(700).map(|task| Dealt::new(task, entries.len())).collect();
            let mut found = Vec::new();
            for_each_repeated(&tasks, |group| found.push(group.to_vec()));
            assert_eq!(found, groups.collect::<Vec<_>>());
        }
    }
}
