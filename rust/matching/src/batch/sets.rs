//! Disjoint sets of the numbers from 0.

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
