//! The rows of each cluster.

use samewise_text::column::Cells;

pub struct Members {
    rows: Vec<u32>,
    /// The rows before each cluster, and last all of them.
    starts: Vec<u32>,
    pub(super) left_rows: u32,
}

impl Members {
    /// Clusters are numbered from 0, without gaps. A cluster's left rows come before its right, and then the lowest id
    /// first. A shorter id is lower, so that 9 comes before 10.
    pub fn new(cluster_of_row: &[u32], ids: &Cells, left_rows: u32) -> Members {
        let mut starts = vec![0; cluster_of_row.iter().max().map_or(1, |&last| last as usize + 2)];
        cluster_of_row.iter().for_each(|&cluster| starts[cluster as usize + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let (mut rows, mut next) = (vec![0; cluster_of_row.len()], starts.clone());
        for (row, &cluster) in (0..).zip(cluster_of_row) {
            rows[next[cluster as usize] as usize] = row;
            next[cluster as usize] += 1;
        }
        for bounds in starts.windows(2) {
            rows[bounds[0] as usize..bounds[1] as usize].sort_unstable_by_key(|&row| {
                let id = ids.get(row as usize).unwrap_or_default();
                (row >= left_rows, id.len(), id)
            });
        }
        Members { rows, starts, left_rows }
    }

    pub(super) fn clusters(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn of(&self, cluster: usize) -> &[u32] {
        &self.rows[self.starts[cluster] as usize..self.starts[cluster + 1] as usize]
    }
}
