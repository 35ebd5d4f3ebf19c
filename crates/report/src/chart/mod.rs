//! Charts as SVG. A file and the HTML page hold the same drawing.
//!
//! Each line and each mark of a winner is a group of its own, which the page's filter may hide.

mod axis;
mod labels;

use std::io::{self, Write};

use benchforge_compare::{Point, Scaling};
use plotters::coord::{CoordTranslate, Shift};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use self::axis::Axis;
use crate::screen::wrapped;

const WIDTH: u32 = 880;
const HEIGHT: u32 = 440;
const LEGEND_WIDTH: u32 = 260;
const PLOT_TOP: i32 = 52;
/// Under the axis, three lines of text have room.
const FOOT: u32 = 56;
/// The first lines get a colour and a place in the legend. They differ in lightness as well as hue.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 102, 204),
    RGBColor(230, 110, 0),
    RGBColor(0, 148, 104),
    RGBColor(200, 40, 70),
    RGBColor(130, 80, 200),
    RGBColor(70, 175, 225),
    RGBColor(135, 90, 45),
    RGBColor(225, 125, 185),
    RGBColor(160, 160, 20),
    RGBColor(35, 45, 70),
];
const GREY: RGBColor = RGBColor(190, 196, 204);
const GRID: RGBColor = RGBColor(230, 233, 237);
const INK: RGBColor = RGBColor(60, 68, 80);
/// Further lines are grey, and beyond this number left out.
const MAX_LINES: usize = 40;
/// A line of more points has no dots.
const MAX_DOTS: usize = 40;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<io::Error>>;
type Plane = Cartesian2d<Axis, Axis>;

/// One chart.
pub(crate) struct Chart<'a> {
    pub title: String,
    /// What goes inside an `svg` element of [`Self::SIZE`].
    pub drawing: String,
    /// For each group of the class `line`, in order, the points that it draws.
    pub lines: Vec<&'a [Point]>,
}

impl<'a> Chart<'a> {
    pub const SIZE: (u32, u32) = (WIDTH, HEIGHT);

    pub fn new(scaling: &'a Scaling<'a>) -> io::Result<Self> {
        let mut chart = Self {
            title: labels::title(scaling),
            drawing: String::new(),
            lines: Vec::new(),
        };
        chart.draw(scaling).map_err(io::Error::other)?;
        Ok(chart)
    }

    fn draw(&mut self, scaling: &'a Scaling<'a>) -> Drawn {
        let (title, names) = (self.title.clone(), labels::names(scaling));
        let plane = self.group("class='frame'", |canvas| frame(canvas, scaling, &title))?;
        self.group("class='leads'", |canvas| {
            leads(canvas, &plane, scaling, &names)
        })?;
        // The best is drawn last, and so on top.
        for (index, line) in scaling.lines.iter().enumerate().take(MAX_LINES).rev() {
            if index < COLOURS.len() && !line.baseline.is_empty() {
                self.lines.push(&line.baseline);
                self.group("class='line' stroke-dasharray='5 4'", |canvas| {
                    canvas.draw(&PathElement::new(
                        pixels(&plane, &line.baseline),
                        colour(index),
                    ))
                })?;
            }
            self.lines.push(&line.points);
            let pixels = pixels(&plane, &line.points);
            if index < COLOURS.len() {
                self.group("class='line'", |canvas| {
                    named(canvas, pixels, index, &names[index])
                })?;
            } else {
                // Its name shows only once the page's filter leaves few lines.
                self.group("class='line other' fill-opacity='0'", |canvas| {
                    write(canvas, &names[index], pixels[pixels.len() - 1], HPos::Right)?;
                    canvas.draw(&PathElement::new(pixels, GREY))
                })?;
            }
        }
        Ok(())
    }

    /// Adds what `draw` draws, as a group with these attributes.
    fn group<T>(&mut self, attributes: &str, draw: impl FnOnce(&Canvas) -> Drawn<T>) -> Drawn<T> {
        let mut svg = String::new();
        let drawn = draw(&SVGBackend::with_string(&mut svg, Self::SIZE).into_drawing_area())?;
        let inside = svg.split_once('>').map_or("", |(_, rest)| rest);
        let inside = inside.trim_end().trim_end_matches("</svg>");
        // Text holds its quotes as entities, so only attributes match.
        let inside = inside.replace(" opacity=\"1\"", "").replace('"', "'");
        self.drawing += &format!("<g {attributes}>{}</g>", inside.replace('\n', ""));
        Ok(drawn)
    }
}

/// Writes one SVG file with a chart of each scaling, one below the other.
pub fn write_svg(scalings: &[Scaling], out: &mut dyn Write) -> io::Result<()> {
    let height = HEIGHT as usize * scalings.len();
    let size = format!("width='{WIDTH}' height='{height}' viewBox='0 0 {WIDTH} {height}'");
    writeln!(out, "<svg xmlns='http://www.w3.org/2000/svg' {size}>")?;
    for (scaling, top) in scalings.iter().zip((0..).step_by(HEIGHT as usize)) {
        let drawing = Chart::new(scaling)?.drawing;
        writeln!(out, "<g transform='translate(0 {top})'>{drawing}</g>")?;
    }
    writeln!(out, "</svg>")
}

fn colour(line: usize) -> RGBColor {
    COLOURS.get(line).copied().unwrap_or(GREY)
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 15).into_font().color(&INK)
}

fn write(canvas: &Canvas, text: &str, at: (i32, i32), side: HPos) -> Drawn {
    canvas.draw_text(text, &font().pos(Pos::new(side, VPos::Center)), at)
}

fn pixels(plane: &Plane, points: &[Point]) -> Vec<(i32, i32)> {
    let pixel = |point: &Point| plane.translate(&(point.size, point.value));
    points.iter().map(pixel).collect()
}

/// Where the legend's row begins.
fn legend_row(row: usize) -> (i32, i32) {
    (
        (WIDTH - LEGEND_WIDTH) as i32 + 12,
        PLOT_TOP + 6 + 21 * row as i32,
    )
}

/// Draws the title, the axes and the notes of the legend.
fn frame(canvas: &Canvas, scaling: &Scaling, title: &str) -> Drawn<Plane> {
    let lines = scaling.lines.iter().take(MAX_LINES);
    let points = lines.flat_map(|line| line.points.iter().chain(&line.baseline));
    let sizes = Axis::of_sizes(points.clone().map(|point| point.size).collect());
    let values = Axis::of_values(points.map(|point| point.value));
    let size = labels::axis(&scaling.size, sizes.is_log, None);
    let measure = labels::axis(scaling.measure, values.is_log, Some(scaling.direction));
    canvas.fill(&WHITE)?;
    let bold = ("sans-serif", 19, FontStyle::Bold).into_font().color(&INK);
    canvas.draw_text(title, &bold, (14, 12))?;
    let mut chart = ChartBuilder::on(canvas)
        .margin_top(PLOT_TOP)
        .margin_right(LEGEND_WIDTH)
        .margin_bottom(FOOT)
        .margin_left(10)
        .x_label_area_size(40)
        .y_label_area_size(112)
        .build_cartesian_2d(sizes, values)?;
    (chart.configure_mesh())
        .bold_line_style(GRID)
        .axis_style(GREY)
        .label_style(font())
        .x_desc(size)
        .y_desc(measure)
        .x_label_formatter(&|&size| labels::size(size))
        .y_label_formatter(&|&value| labels::value(value, scaling.unit))
        .draw()?;
    let count = scaling.lines.len();
    let has_baseline = scaling.lines.iter().any(|line| !line.baseline.is_empty());
    let notes = [
        has_baseline.then(|| "dashed: the baseline".into()),
        (count > COLOURS.len())
            .then(|| format!("grey: {} more", count.min(MAX_LINES) - COLOURS.len())),
        (count > MAX_LINES).then(|| format!("not drawn: the worst {}", count - MAX_LINES)),
    ];
    for (note, row) in notes.iter().flatten().zip(count.min(COLOURS.len())..) {
        write(canvas, note, legend_row(row), HPos::Left)?;
    }
    Ok(chart.as_coord_spec().clone())
}

/// Draws a line in its colour, with its row of the legend.
fn named(canvas: &Canvas, pixels: Vec<(i32, i32)>, index: usize, name: &str) -> Drawn {
    let (colour, (x, y)) = (colour(index), legend_row(index));
    for &pixel in pixels.iter().filter(|_| pixels.len() <= MAX_DOTS) {
        canvas.draw(&Circle::new(pixel, 3, colour.filled()))?;
    }
    canvas.draw(&PathElement::new(pixels, colour.stroke_width(2)))?;
    canvas.draw(&Rectangle::new(
        [(x, y - 2), (x + 16, y + 2)],
        colour.filled(),
    ))?;
    write(canvas, name, (x + 22, y), HPos::Left)
}

/// Draws a band in the colour of the winner, a rule where that changes, and the same in words.
fn leads(canvas: &Canvas, plane: &Plane, scaling: &Scaling, names: &[String]) -> Drawn {
    let (across, down) = (
        plane.get_x_axis_pixel_range(),
        plane.get_y_axis_pixel_range(),
    );
    let bottom = down.start.max(down.end);
    let changes = scaling.leads.iter().skip(1);
    let changes = changes.map(|lead| plane.translate(&(lead.from, 1.0)).0);
    let edges: Vec<_> = [across.start]
        .into_iter()
        .chain(changes)
        .chain([across.end])
        .collect();
    for (lead, edges) in scaling.leads.iter().zip(edges.windows(2)) {
        let (colour, left) = (colour(lead.line), edges[0]);
        let band = [(left, PLOT_TOP - 12), (edges[1], PLOT_TOP - 4)];
        canvas.draw(&Rectangle::new(band, colour.filled()))?;
        if left > across.start && scaling.leads.len() <= labels::MAX_LEADS {
            let rule = [(left, PLOT_TOP - 4), (left, bottom)];
            canvas.draw(&PathElement::new(rule, colour.mix(0.6)))?;
        }
    }
    if !scaling.leads.is_empty() {
        write(
            canvas,
            "best",
            (across.start - 8, PLOT_TOP - 9),
            HPos::Right,
        )?;
    }
    let words = wrapped(&labels::leads(scaling, names), 130, ["", ""]);
    for (line, row) in words.lines().zip(0..3) {
        write(
            canvas,
            line,
            (14, (HEIGHT - FOOT) as i32 + 14 + 16 * row),
            HPos::Left,
        )?;
    }
    Ok(())
}
