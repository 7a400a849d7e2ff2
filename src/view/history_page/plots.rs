//! The plots of the history page.

use time::Duration;

use crate::analysis::group::Hours;
use crate::analysis::trends::{Cloud, Spot, Trends};
use crate::output::figures::size;
use crate::output::report::{Block, Drawing, Marks, Plot, Point};
use crate::text::counted;
use crate::units::Bytes;
use crate::view::summary;

const MOST_COLUMNS: i64 = 60;
const PERIODS: [(i64, &str); 4] = [(1, "day"), (7, "week"), (28, "four weeks"), (364, "52 weeks")];

pub fn blocks(trends: &Trends) -> Vec<Block> {
    let sizes = [1, 10, 100]
        .map(|count| Bytes::MIB.times(count))
        .into_iter()
        .chain([1, 10, 100, 1000, 100_000].map(|count| Bytes::GIB.times(count)));
    let times = [
        (1, "1 s"),
        (60, "1 min"),
        (600, "10 min"),
        (3600, "1 h"),
        (36_000, "10 h"),
        (432_000, "5 d"),
        (8_640_000, "100 d"),
    ];
    let plots = [
        cloud("Memory", &trends.memory, sizes.map(|bytes| (bytes.0 as f64, size(bytes))).collect()),
        cloud("Time", &trends.time, times.map(|(seconds, label)| (f64::from(seconds), label.into())).into()),
        core_hours(trends),
    ];
    let plots: Vec<_> = plots.into_iter().flatten().collect();
    Vec::from_iter((!plots.is_empty()).then_some(Block::Drawing(Drawing::Plots(plots))))
}

fn cloud(title: &'static str, cloud: &Cloud, ticks: Vec<(f64, String)>) -> Option<Plot> {
    let point = |Spot { requested, used, was_killed, count }| Point { requested, used, count, is_cross: was_killed };
    let points: Vec<_> = cloud.spots().map(point).collect();
    let jobs = counted(points.iter().map(|point| point.count).sum(), "job");
    let legend =
        format!("From the {jobs} with both figures. The dashed line is the limit, and a cross was killed at it.");
    (!points.is_empty()).then_some(Plot { title, legend, marks: Marks::Points { points, ticks } })
}

fn core_hours(trends: &Trends) -> Option<Plot> {
    let (&first, &last) = (trends.days.keys().next()?, trends.days.keys().next_back()?);
    let span = (last - first).whole_days();
    let (length, name) = PERIODS.into_iter().find(|(length, _)| span / length < MOST_COLUMNS)?;
    let column = |index: i64| {
        let start = first.saturating_add(Duration::days(index * length));
        let mut hours = Hours::default();
        trends
            .days
            .range(start..start.saturating_add(Duration::days(length)))
            .for_each(|(_, &day)| hours.absorb(day));
        let label = format!("{:02}/{:02}/{:02}", start.day(), u8::from(start.month()), start.year() % 100);
        summary::bar_of_hours(label, hours)
    };
    let columns: Vec<_> = (0..=span / length).map(column).collect();
    let legend = format!(
        "By the {name} that jobs started. The outline is what they reserved, and the solid part what they used."
    );
    columns.iter().any(|column| column.whole > 0.0).then_some(Plot {
        title: "Core-hours over time",
        legend,
        marks: Marks::Columns(columns),
    })
}
