//! How a figure is distributed over many jobs.

const BINS: usize = 6;

pub struct Spread<T> {
    pub min: T,
    pub median: T,
    pub p95: T,
    pub max: T,
    /// Each bin's lower edge and its count. The bins are equal, from `min` to `max`.
    pub histogram: Vec<(T, u64)>,
}

impl<T> Spread<T> {
    /// The 95th percentile is by nearest rank; the median of an even count is midway between the middle two.
    pub fn of(mut values: Vec<u64>, unit: fn(u64) -> T) -> Option<Self> {
        values.sort_unstable();
        let min = *values.first()?;
        let max = *values.last()?;
        let count = values.len();
        let width = (max - min) / BINS as u64 + 1;
        let below = |edge: u64| values.partition_point(|&value| value < edge) as u64;
        let edges = (0..BINS as u64)
            .map(|bin| min.saturating_add(bin * width))
            .take_while(|&edge| edge <= max);
        Some(Self {
            min: unit(min),
            median: unit(values[(count - 1) / 2].midpoint(values[count / 2])),
            p95: unit(values[(count * 95).div_ceil(100) - 1]),
            max: unit(max),
            histogram: edges.map(|edge| (unit(edge), below(edge.saturating_add(width)) - below(edge))).collect(),
        })
    }
}
