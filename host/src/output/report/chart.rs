//! Charts, drawn as inline SVG.

use std::error::Error;
use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::prelude::*;

use super::axis::{Axis, Scale};
use super::{Escaped, Series};

/// Twice the size on the page, since plotters rounds to whole units.
const WIDTH: u32 = 1800;
const HEIGHT: u32 = 600;
const LOW_HEIGHT: u32 = 380;

/// Okabe and Ito's colours, which stay apart under colour blindness.
const BLUE: RGBColor = RGBColor(0x00, 0x72, 0xb2);
const ORANGE: RGBColor = RGBColor(0xe6, 0x9f, 0x00);
const GREEN: RGBColor = RGBColor(0x00, 0x9e, 0x73);
const PURPLE: RGBColor = RGBColor(0xcc, 0x79, 0xa7);
const SKY: RGBColor = RGBColor(0x56, 0xb4, 0xe9);
const VERMILION: RGBColor = RGBColor(0xd5, 0x5e, 0x00);
const INK: RGBColor = RGBColor(0x1f, 0x29, 0x33);
const GREY: RGBColor = RGBColor(0x61, 0x6e, 0x7c);
const SILVER: RGBColor = RGBColor(0xa6, 0xaf, 0xba);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);

type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Scale, Scale>>;
type Drawn<T = ()> = Result<T, Box<dyn Error>>;

/// In the order in which they are painted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Band,
    Readings,
    Level,
    Marks,
    Line,
    Points,
}

impl Form {
    fn palette(self) -> &'static [RGBColor] {
        match self {
            Self::Band => &[SKY, ORANGE],
            Self::Readings => &[SILVER],
            Self::Level => &[GREY, VERMILION],
            Self::Marks => &[VERMILION, PURPLE, GREEN, INK],
            Self::Line => &[BLUE, ORANGE, GREEN, PURPLE, INK, SKY, VERMILION, GREY],
            Self::Points => &[INK, VERMILION, GREEN],
        }
    }
}

#[derive(Debug, Clone)]
struct Layer {
    form: Form,
    label: String,
    colour: RGBColor,
    series: Series,
}

/// Layers over two axes. A layer without points is left out.
#[derive(Debug, Clone)]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    height: u32,
    layers: Vec<Layer>,
}

impl Chart {
    pub fn new(title: &str, x: Axis, y: Axis) -> Self {
        Self { title: title.to_owned(), x, y, height: HEIGHT, layers: Vec::new() }
    }

    /// For one of many charts of lesser weight.
    pub fn low(self) -> Self {
        Self { height: LOW_HEIGHT, ..self }
    }

    /// Broad and grey, so that they still show from under a good forecast.
    pub fn readings(self, label: &str, series: &Series) -> Self {
        self.with(Form::Readings, label, series)
    }

    /// The first line is painted on top.
    pub fn line(self, label: &str, series: &Series) -> Self {
        self.with(Form::Line, label, series)
    }

    /// A band far wider than the curves runs off the chart, and does not flatten them.
    pub fn band(self, label: &str, series: &Series) -> Self {
        self.with(Form::Band, label, series)
    }

    pub fn points(self, label: &str, series: &Series) -> Self {
        self.with(Form::Points, label, series)
    }

    /// Instants on the x axis.
    pub fn marks(self, label: &str, series: &Series) -> Self {
        self.with(Form::Marks, label, series)
    }

    /// A horizontal rule. Two in a row with one label share a colour and a place in the legend.
    pub fn level(self, label: &str, y: f64) -> Self {
        let mut series = Series::default();
        series.push(0.0, y);
        self.with(Form::Level, label, &series)
    }

    fn with(mut self, form: Form, label: &str, series: &Series) -> Self {
        // Empty layers count, so that a label has one colour in every chart.
        let like = || self.layers.iter().filter(|layer| layer.form == form);
        let next = form.palette()[like().count() % form.palette().len()];
        let colour = like().find(|layer| layer.label == label).map_or(next, |layer| layer.colour);
        self.layers.push(Layer { form, label: label.to_owned(), colour, series: series.clone() });
        self
    }

    /// A `<figure>` that shows each layer by at most so many `cells`.
    pub(super) fn render(&self, cells: usize) -> Drawn<String> {
        let mut layers = self.layers.clone();
        layers.retain(|layer| !layer.series.is_empty());
        layers.iter_mut().for_each(|layer| layer.series.reduce_to(cells));
        let title = Escaped(&self.title);
        let body = match ranges(&layers) {
            None => "<p>Nothing to draw.</p>".to_owned(),
            Some((x, y)) => {
                let mut legend: Vec<String> = layers.iter().map(Layer::legend).collect();
                legend.dedup();
                let legend = legend.concat();
                layers.reverse();
                layers.sort_by_key(|layer| layer.form);
                let svg = draw(
                    &layers,
                    self.height,
                    self.x.scale(x, 9),
                    self.y.scale(y, self.height / 75),
                )?;
                format!(
                    r#"<ul class="legend">{legend}</ul><div role="img" aria-label="{title}">{svg}</div>"#
                )
            }
        };
        Ok(format!("<figure><figcaption>{title}</figcaption>{body}</figure>\n"))
    }
}

fn ranges(layers: &[Layer]) -> Option<(Range<f64>, Range<f64>)> {
    let extent = |forms: &[Form], coordinate: fn((f64, f64)) -> f64| {
        (layers.iter().filter(|layer| forms.contains(&layer.form)))
            .flat_map(|layer| layer.series.cells().iter().flat_map(|cell| cell.points()))
            .map(|point| coordinate(point)..coordinate(point))
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    };
    let x =
        extent(&[Form::Band, Form::Readings, Form::Marks, Form::Line, Form::Points], |point| {
            point.0
        })?;
    let curves = extent(&[Form::Readings, Form::Level, Form::Line, Form::Points], |point| point.1);
    let y = match (curves, extent(&[Form::Band], |point| point.1)) {
        (Some(curves), Some(bands)) if !curves.is_empty() => {
            let room = widened(&curves, 0.5);
            bands.start.clamp(room.start, curves.start)..bands.end.clamp(curves.end, room.end)
        }
        (curves, bands) => bands.or(curves).unwrap_or(0.0..1.0),
    };
    Some((widened(&x, 0.0), widened(&y, 0.05)))
}

/// With a `share` of its length added at each end, and never empty.
fn widened(range: &Range<f64>, share: f64) -> Range<f64> {
    let (length, size) = (range.end - range.start, range.start.abs().max(range.end.abs()));
    let margin = match length {
        _ if size < 1e-100 => 1.0,
        _ if length < 1e-12 * size => (0.01 * size).min(1.0).max(1e-9 * size),
        _ => share * length,
    };
    range.start - margin..range.end + margin
}

fn draw(layers: &[Layer], height: u32, x: Scale, y: Scale) -> Drawn<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        let mut plot = ChartBuilder::on(&area)
            .margin_top(16)
            .margin_right(70)
            .x_label_area_size(90)
            .y_label_area_size(170)
            .build_cartesian_2d(x.clone(), y.clone())?;
        plot.configure_mesh()
            .bold_line_style(GRID.stroke_width(2))
            .axis_style(GREY.stroke_width(2))
            .set_all_tick_mark_size(8)
            .label_style(("sans-serif", 30).into_font().color(&GREY))
            .axis_desc_style(("sans-serif", 33).into_font().color(&INK))
            .x_label_formatter(&|value| x.label(*value))
            .y_label_formatter(&|value| y.label(*value))
            .x_desc(x.title.replace(char::is_control, " "))
            .y_desc(y.title.replace(char::is_control, " "))
            .draw()?;
        layers.iter().try_for_each(|layer| layer.draw(&mut plot, x.range(), y.range()))?;
        area.present()?;
    }
    Ok(svg)
}

impl Layer {
    fn legend(&self) -> String {
        let RGBColor(red, green, blue) = self.colour;
        let (class, label) = (format!("{:?}", self.form).to_lowercase(), Escaped(&self.label));
        format!(
            r#"<li><i class="{class}" style="color:#{red:02x}{green:02x}{blue:02x}"></i>{label}</li>"#
        )
    }

    fn draw(&self, plot: &mut Plot, x: Range<f64>, y: Range<f64>) -> Drawn {
        let (colour, cells) = (self.colour, self.series.cells());
        let pen = |points: Vec<(f64, f64)>, style: ShapeStyle| PathElement::new(points, style);
        match self.form {
            Form::Band => plot.draw_series(self.series.strokes().map(|stroke| {
                let outline = stroke
                    .iter()
                    .map(|cell| cell.high)
                    .chain(stroke.iter().rev().map(|cell| cell.low));
                Polygon::new(outline.collect::<Vec<_>>(), colour.mix(0.4))
            }))?,
            Form::Level => plot.draw_series(cells.iter().map(|cell| {
                pen(vec![(x.start, cell.low.1), (x.end, cell.low.1)], colour.stroke_width(2))
            }))?,
            Form::Marks => {
                let feet = cells.iter().map(|cell| (cell.low.0, y.start));
                let style = colour.mix(0.45).stroke_width(2);
                plot.draw_series(feet.clone().map(|foot| pen(vec![foot, (foot.0, y.end)], style)))?;
                plot.draw_series(feet.map(|foot| TriangleMarker::new(foot, 12, colour.filled())))?
            }
            Form::Readings | Form::Line => {
                plot.draw_series(self.series.strokes().map(|stroke| {
                    let mut points: Vec<_> = stroke.iter().flat_map(|cell| cell.points()).collect();
                    // With round caps, a stroke of no length is a dot.
                    points.extend(points.last().copied().filter(|_| points.len() == 1));
                    pen(points, colour.stroke_width(if self.form == Form::Line { 3 } else { 5 }))
                }))?
            }
            Form::Points => {
                let points = cells.iter().flat_map(|cell| cell.points());
                plot.draw_series(points.map(|point| Circle::new(point, 5, colour.filled())))?
            }
        };
        Ok(())
    }
}
