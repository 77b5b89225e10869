//! Some of the indices of a list, as bits.

use serde::{Deserialize, Serialize};

const BITS: usize = u32::BITS as usize;

/// Each word of bits comes with the number of members before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Subset(Box<[(u32, u32)]>);

impl Subset {
    /// `is_member` is by index.
    pub fn of(is_member: impl IntoIterator<Item = bool>) -> Self {
        let (mut words, mut count) = (Vec::<(u32, u32)>::new(), 0);
        for (index, _) in is_member.into_iter().enumerate().filter(|(_, it)| *it) {
            words.resize(index / BITS + 1, (0, count));
            words[index / BITS].0 |= 1 << (index % BITS);
            count += 1;
        }
        Self(words.into())
    }

    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.0.get(index / BITS).is_some_and(|(bits, _)| bits >> (index % BITS) & 1 == 1)
    }

    /// How many members are lower than `member`.
    #[inline]
    pub fn rank(&self, member: usize) -> usize {
        let (bits, before) = self.0[member / BITS];
        (before + (bits & !(u32::MAX << (member % BITS))).count_ones()) as usize
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(word, &(mut bits, _))| {
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(word * BITS + lowest)
            })
        })
    }
}
