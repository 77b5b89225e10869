//! PageRank, which the engine refuses to compute on a read-only database.

const DAMPING: f64 = 0.85;
/// The mean change of a rank in one round at which the ranks count as settled.
const TOLERANCE: f64 = 1e-6;
const MAX_ROUNDS: usize = 100;
/// Ranks are rounded, because any edit moves every rank a little and each changed rank means a row
/// to patch.
const SIGNIFICANT_DIGITS: i32 = 3;

/// The rank of each of `nodes` nodes, scaled so that the mean is 1. Repeated edges count once, and
/// loops not at all.
///
/// `petgraph` has one too, but each of its rounds takes time for every pair of nodes.
pub fn pagerank(nodes: usize, mut edges: Vec<(u32, u32)>) -> Vec<f64> {
    edges.retain(|(from, to)| from != to);
    edges.sort_unstable_by_key(|&(from, to)| u64::from(from) << 32 | u64::from(to));
    edges.dedup();
    let (count, mut ranks) = (nodes as f64, vec![1.0; nodes]);
    let mut next = ranks.clone();
    for _ in 0..MAX_ROUNDS {
        next.fill(0.0);
        let mut passed_on = 0.0;
        for outgoing in edges.chunk_by(|a, b| a.0 == b.0) {
            let rank = DAMPING * ranks[outgoing[0].0 as usize];
            passed_on += rank;
            outgoing.iter().for_each(|&(_, to)| next[to as usize] += rank / outgoing.len() as f64);
        }
        // The rank that is not passed along an edge is spread evenly over all nodes.
        next.iter_mut().for_each(|rank| *rank += (count - passed_on) / count);
        std::mem::swap(&mut ranks, &mut next);
        if ranks.iter().zip(&next).map(|(a, b)| (a - b).abs()).sum::<f64>() <= TOLERANCE * count {
            break;
        }
    }
    ranks.into_iter().map(rounded).collect()
}

fn rounded(rank: f64) -> f64 {
    let decimals = SIGNIFICANT_DIGITS - 1 - rank.log10().floor() as i32;
    let scale = 10f64.powi(decimals.max(0));
    (rank * scale).round() / scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_solve_the_equations() {
        // With b for the even share, the ranks are b, b + 0.85 b and b + 0.85 (b + 0.85 b).
        assert_eq!(pagerank(3, vec![(0, 1), (1, 2), (0, 1), (2, 2)]), [0.553, 1.02, 1.42]);
        assert_eq!(pagerank(2, Vec::new()), [1.0, 1.0]);
        assert!(pagerank(0, Vec::new()).is_empty());
    }
}
