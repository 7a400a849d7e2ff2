//! How long to pause between two polls.

use std::time::Duration;

const SHORTEST: Duration = Duration::from_secs(2);
const LONGEST: Duration = Duration::from_secs(60);
/// Until it is at its longest, a pause is about a quarter of the time waited so far.
const GROWTH: f64 = 1.25;

pub struct Pace(Duration);

impl Default for Pace {
    fn default() -> Self {
        Self(SHORTEST)
    }
}

impl Pace {
    pub fn next_pause(&mut self) -> Duration {
        let pause = self.0;
        self.0 = pause.mul_f64(GROWTH).min(LONGEST);
        pause
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_pause_grows_from_two_seconds_to_a_minute() {
        let mut pace = super::Pace::default();
        let pauses: Vec<_> = (0..18).map(|_| pace.next_pause().as_secs()).collect();
        assert_eq!(pauses, [2, 2, 3, 3, 4, 6, 7, 9, 11, 14, 18, 23, 29, 36, 45, 56, 60, 60]);
    }
}
