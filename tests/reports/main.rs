//! The HTML reports.

mod commands;
mod pages;

/// Asserts that the page has no script, and nothing that a browser would fetch.
#[track_caller]
fn assert_self_contained(html: &str) {
    assert!(html.starts_with("<!DOCTYPE html>") && html.ends_with("</html>\n"));
    for forbidden in ["<script", "<link", "<img", "<iframe", " src=", "href=", "url(", "@import"] {
        assert!(!html.contains(forbidden), "the page has {forbidden}");
    }
}

/// The texts inside the charts.
fn labels(html: &str) -> Vec<&str> {
    html.split("<text ")
        .skip(1)
        .filter_map(|element| element.split(['>', '<']).nth(1))
        .map(str::trim)
        .collect()
}

/// The points of each stroke of a curve, in the units of the drawing: y grows downwards.
fn lines(html: &str) -> Vec<Vec<(f64, f64)>> {
    let point =
        |pair: &str| pair.split_once(',').map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()));
    let points =
        |rest: &str| rest[..rest.find('"').unwrap()].split(' ').filter_map(point).collect();
    // Axes, grids and rules are thinner.
    let curves =
        html.split("<polyline ").skip(1).filter(|element| !element.contains("width=\"2\" points"));
    curves
        .filter_map(|element| element.split_once("points=\""))
        .map(|(_, rest)| points(rest))
        .collect()
}
