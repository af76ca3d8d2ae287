//! What every page promises, whichever command fills it.

use sdecert::internals::output::{Axis, Chart, Page, Series, Share, Tone};

use crate::{assert_self_contained, labels, lines};

fn curve(points: impl IntoIterator<Item = (f64, f64)>) -> Series {
    let mut series = Series::default();
    points.into_iter().for_each(|(x, y)| series.push(x, y));
    series
}

fn volts(calendar: bool) -> Chart {
    Chart::new("title", Axis::time(calendar), Axis::new("U", Some("V")))
}

fn html(chart: Chart) -> String {
    let mut page = Page::new("title");
    page.chart(chart);
    page.render().unwrap()
}

#[test]
fn the_verdict_comes_first_whenever_it_is_added() {
    let mut page = Page::new("title");
    page.paragraph("the detail");
    page.verdict(Tone::Good, "the verdict");
    let html = page.render().unwrap();
    assert!(html.find("the verdict").unwrap() < html.find("the detail").unwrap());
}

#[test]
fn markup_stays_text_in_every_place() {
    let text = "\"'></svg><script>alert(1)</script>";
    let mut page = Page::new(text);
    page.verdict(Tone::Bad, text);
    page.heading(text);
    page.paragraph(text);
    page.figures(&[(text, text.to_owned())]);
    page.table(&[text], vec![vec![text.to_owned()]]);
    page.shares(text, &[(text, Share::Counted(0.5))]);
    let axis = Axis::new(text, Some(text));
    page.chart(Chart::new(text, axis.clone(), axis).line(text, &curve([(0.0, 1.0)])));
    let html = page.render().unwrap();
    assert_self_contained(&html);
    assert_eq!((html.matches("alert(1)").count(), html.matches("</svg>").count()), (18, 1));
}

#[test]
fn axes_carry_units_and_round_values() {
    let html = html(volts(false).line("U", &curve([(0.0, -0.02), (400.0, 0.04)])));
    let labels = labels(&html);
    for label in ["U (V)", "time (s)", "0", "50", "400", "−0.02", "0.04"] {
        assert!(labels.contains(&label), "{label} is not in {labels:?}");
    }
}

#[test]
fn a_calendar_axis_shows_dates() {
    // 8 July 2017, 00:00.
    let start = 1_499_472_000.0;
    for (span, expected) in [
        (3600.0, ["time on 2017-07-08", "00:30"]),
        (604_800.0, ["time, 2017-07-08 to 2017-07-15", "10 Jul"]),
    ] {
        let html = html(volts(true).line("U", &curve([(start + 60.0, 0.0), (start + span, 1.0)])));
        assert!(expected.iter().all(|label| labels(&html).contains(label)), "{:?}", labels(&html));
    }
}

#[test]
fn one_spike_in_a_million_rows_survives_in_its_place() {
    let reading = |row| match row {
        250_001 => 1.0,
        750_001 => -1.0,
        _ => 0.01 * f64::from(row).sin(),
    };
    let html = html(
        volts(false).line("U", &curve((0..1_000_000).map(|row| (f64::from(row), reading(row))))),
    );
    let [line] = &lines(&html)[..] else { panic!("one line") };
    assert!(line.len() <= 4096);
    let (left, right) = (line[0].0, line[line.len() - 1].0);
    let spikes: Vec<_> = line.iter().filter(|point| (point.1 - line[0].1).abs() > 100.0).collect();
    let places: Vec<f64> =
        spikes.iter().map(|spike| (100.0 * (spike.0 - left) / (right - left)).round()).collect();
    assert_eq!(places, [25.0, 75.0]);
    assert!(spikes[0].1 < spikes[1].1, "the first points up");
}

#[test]
fn the_busiest_page_stays_under_two_megabytes() {
    let noise = curve((0..10_000).map(|row| (f64::from(row), f64::from(row).sin())));
    let mut page = Page::new("four states with eight parameters each");
    for _ in 0..4 {
        page.chart(
            volts(false).band("b", &noise).line("l", &noise).points("p", &noise).marks("m", &noise),
        );
        (0..12).for_each(|_| page.chart(volts(false).line("l", &noise)));
    }
    let html = page.render().unwrap();
    assert!(html.len() < 2_000_000 && html.matches("<svg").count() == 52);
}

#[test]
fn a_gap_or_a_value_that_is_no_number_lifts_the_pen() {
    let mut series = curve([(0.0, 0.0), (1.0, 1.0), (2.0, f64::NAN), (3.0, 0.0), (4.0, 1.0)]);
    series.gap();
    series.push(9.0, 0.5);
    assert_eq!(lines(&html(volts(false).line("U", &series))).len(), 3);
}

#[test]
fn a_very_wide_band_does_not_flatten_the_curve() {
    let mut band = Series::default();
    band.push_range(0.0, -1e6, 1e6);
    let line =
        &lines(&html(volts(false).band("band", &band).line("U", &curve([(0.0, 0.0), (1.0, 1.0)]))))
            [0];
    assert!(line[0].1 - line[1].1 > 200.0, "{line:?}");
}

#[test]
fn a_bound_is_rounded_down() {
    let mut page = Page::new("title");
    page.shares(
        "title",
        &[("a bound", Share::AtLeast(0.93999)), ("at least", Share::Counted(0.49999))],
    );
    let html = page.render().unwrap();
    assert!(html.contains(">93.9%<") && html.contains(">50%<"));
}

#[test]
fn flat_tiny_huge_and_empty_data_are_drawn() {
    for points in [
        vec![],
        vec![(5.0, 101_325.0)],
        vec![(0.0, 0.0), (1e-9, 1e-38)],
        vec![(1.7e9, -3e38), (-1e19, 3e38), (1e19, f64::INFINITY)],
    ] {
        for calendar in [false, true] {
            let html = html(volts(calendar).line("U", &curve(points.clone())));
            assert_eq!(lines(&html).len(), usize::from(!points.is_empty()));
            assert!(
                !html.contains("NaN") && labels(&html).iter().all(|label| label.len() < 40),
                "{:?}",
                labels(&html)
            );
        }
    }
}
