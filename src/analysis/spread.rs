//! How a figure is distributed over many jobs.

const BINS: u64 = 5;

pub struct Spread<T> {
    pub count: u64,
    pub min: T,
    pub median: T,
    pub p95: T,
    pub max: T,
    /// Each bin's upper edge and its count.
    pub histogram: Vec<(T, u64)>,
}

/// Every value, for exact quantiles. Nearly all are whole units, which take half the room.
pub struct Sample {
    unit: u64,
    units: Vec<u32>,
    others: Vec<u64>,
}

impl Sample {
    pub fn in_units_of(unit: u64) -> Self {
        Self { unit, units: Vec::new(), others: Vec::new() }
    }

    pub fn push(&mut self, value: u64) {
        match u32::try_from(value / self.unit) {
            Ok(units) if value.is_multiple_of(self.unit) => self.units.push(units),
            _ => self.others.push(value),
        }
    }

    /// The 95th percentile is by nearest rank; the median of an even count is midway between the middle two.
    pub fn spread<T>(self, unit: fn(u64) -> T) -> Option<Spread<T>> {
        let mut values = self.others;
        values.extend(self.units.into_iter().map(|units| u64::from(units) * self.unit));
        values.sort_unstable();
        let count = values.len();
        Some(Spread {
            count: count as u64,
            min: unit(*values.first()?),
            median: unit(values[(count - 1) / 2].midpoint(values[count / 2])),
            p95: unit(values[(count * 95).div_ceil(100) - 1]),
            max: unit(*values.last()?),
            histogram: histogram(&values).into_iter().map(|(edge, count)| (unit(edge), count)).collect(),
        })
    }
}

/// Equal bins span the bulk, within Tukey's fences. What lies above that has one more bin.
fn histogram(sorted: &[u64]) -> Vec<(u64, u64)> {
    let up_to = |edge: u64| sorted.partition_point(|&value| value <= edge);
    let [lower, upper] = [1, 3].map(|quarters| sorted[(sorted.len() - 1) * quarters / 4]);
    let reach = (upper - lower).saturating_mul(3) / 2;
    let low = sorted[sorted.partition_point(|&value| value < lower.saturating_sub(reach))];
    let high = sorted[up_to(upper.saturating_add(reach)) - 1];
    let mut edges: Vec<_> = (1..=BINS)
        .map(|bin| high - (high - low) / BINS * (BINS - bin))
        .chain(sorted.last().copied())
        .collect();
    edges.dedup();
    let mut counted = 0;
    edges
        .into_iter()
        .map(|edge| (edge, (up_to(edge) - std::mem::replace(&mut counted, up_to(edge))) as u64))
        .collect()
}
