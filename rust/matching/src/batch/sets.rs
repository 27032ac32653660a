//! Two small tools for grouping.

/// Disjoint sets of the numbers from 0.
pub struct Sets {
    parents: Vec<u32>,
    sizes: Vec<u32>,
}

impl Sets {
    pub fn new(count: usize) -> Sets {
        Sets { parents: (0..count as u32).collect(), sizes: vec![1; count] }
    }

    #[inline]
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    #[inline]
    pub fn size(&self, root: u32) -> u32 {
        self.sizes[root as usize]
    }

    /// Joins two different roots, and returns the one that stays a root and the one that does not.
    pub fn join(&mut self, a: u32, b: u32) -> (u32, u32) {
        let (kept, merged) = if self.size(a) >= self.size(b) { (a, b) } else { (b, a) };
        self.parents[merged as usize] = kept;
        self.sizes[kept as usize] += self.sizes[merged as usize];
        (kept, merged)
    }

    pub fn into_roots(mut self) -> Vec<u32> {
        (0..self.parents.len() as u32).map(|member| self.root(member)).collect()
    }
}

/// The entries whose upper half, a hash, may be another's too, sorted. Most hashes occur once, and are not sorted.
pub fn repeated<'a>(entries: impl Iterator<Item = &'a [u64]> + Clone) -> Vec<u64> {
    let count: usize = entries.clone().map(<[u64]>::len).sum();
    let bits = (count * 16).next_power_of_two().clamp(64, 1 << 32);
    let place = |entry: u64| {
        let bit = (entry >> 32) as usize & (bits - 1);
        (bit / 64, 1u64 << (bit % 64))
    };
    let mut seen = vec![[0u64; 2]; bits / 64];
    for (word, bit) in entries.clone().flatten().map(|&entry| place(entry)) {
        seen[word][1] |= seen[word][0] & bit;
        seen[word][0] |= bit;
    }
    let (mut repeated, mut kept) = (vec![0; count + 1], 0);
    for &entry in entries.flatten() {
        let (word, bit) = place(entry);
        repeated[kept] = entry;
        kept += usize::from(seen[word][1] & bit != 0);
    }
    repeated.truncate(kept);
    repeated.sort_unstable();
    repeated.dedup();
    repeated.shrink_to_fit();
    repeated
}
