//! The curves as SVG that follows the viewer's light or dark scheme.

use super::Chart;
use crate::cli::render::Look;
use crate::occupancy::Occupancy;
use crate::text::printable;

const WIDTH: u32 = 1036;
const ROW_HEIGHT: u32 = 350;
const PANEL_WIDTH: u32 = 326;
const PLOT_LEFT: u32 = 70;
const PLOT_TOP: u32 = 114;
const PLOT_WIDTH: f64 = 276.0;
const PLOT_HEIGHT: f64 = 176.0;
const TITLE_COLUMNS: usize = 90;

/// Every rule names the root's class, so that the picture can stand inside a page.
const STYLE: &str = "\
.isa-chart{font:12px system-ui,-apple-system,'Segoe UI',sans-serif}
.isa-chart .paper{fill:#fff}
.isa-chart text{fill:#59636e}
.isa-chart .title{font-size:17px;font-weight:600;fill:#1f2328}
.isa-chart .result{font-size:13px}
.isa-chart .heading{font-size:13px;font-weight:600;fill:#1f2328}
.isa-chart .grid{stroke:#e3e7ec;fill:none}
.isa-chart .area{fill:#0969da;fill-opacity:.12}
.isa-chart .curve{stroke:#0969da;stroke-width:2;stroke-linejoin:round;fill:none}
.isa-chart .guide{stroke:#bc4c00;stroke-dasharray:3 3}
.isa-chart .marker{fill:#bc4c00;stroke:#fff;stroke-width:2}
.isa-chart .place{fill:#bc4c00;font-weight:600}
@media (prefers-color-scheme:dark){
.isa-chart .paper{fill:#0d1117}
.isa-chart text{fill:#9198a1}
.isa-chart .title,.isa-chart .heading{fill:#f0f6fc}
.isa-chart .grid{stroke:#262c36}
.isa-chart .area{fill:#4493f8;fill-opacity:.18}
.isa-chart .curve{stroke:#4493f8}
.isa-chart .guide{stroke:#f0883e}
.isa-chart .marker{fill:#f0883e;stroke:#0d1117}
.isa-chart .place{fill:#f0883e}
}";

/// One picture with a row of curves for each occupancy, under its title and its advice, which may
/// be any text.
pub fn svg(rows: &[(Occupancy, String, Option<String>)]) -> String {
    let height = ROW_HEIGHT as usize * rows.len();
    let titles: Vec<_> = rows.iter().map(|(_, title, _)| title.as_str()).collect();
    let mut picture = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"isa-chart\" role=\"img\" \
         width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\">\n\
         <title>Occupancy: {}</title>\n<style>{STYLE}</style>\n\
         <rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n",
        escape(&titles.join(", "))
    );
    for (index, (occupancy, title, advice)) in (0..).zip(rows) {
        let title = Look { color: false, width: Some(TITLE_COLUMNS) }.fit(title, 0);
        picture += &format!("<g transform=\"translate(0 {})\">\n", index * ROW_HEIGHT);
        picture += &text("title", "start", 24.0, 34.0, &title);
        picture += &text("result", "start", 24.0, 56.0, &occupancy.result_text());
        picture += &text("result", "start", 24.0, 75.0, advice.as_deref().unwrap_or_default());
        for (column, chart) in (0..).zip(Chart::all(occupancy)) {
            let left = PLOT_LEFT + column * PANEL_WIDTH;
            picture +=
                &format!("<g transform=\"translate({left} {PLOT_TOP})\">\n{}</g>\n", panel(&chart));
        }
        let middle = f64::from(PLOT_TOP) + PLOT_HEIGHT / 2.0;
        let label = text("heading", "middle", -middle, 34.0, "waves per SIMD");
        picture += &format!("<g transform=\"rotate(-90)\">{label}</g>\n");
        picture += "</g>\n";
    }
    picture + "</svg>\n"
}

fn panel(chart: &Chart) -> String {
    let x = |input: u32| PLOT_WIDTH * f64::from(input.min(chart.end)) / f64::from(chart.end);
    let y = |waves: u32| PLOT_HEIGHT * (1.0 - f64::from(waves) / f64::from(chart.slots));
    let mut panel = String::new();
    for waves in (0..=chart.slots).step_by(if chart.slots > 10 { 4 } else { 2 }) {
        panel += &format!("<path class=\"grid\" d=\"M0 {:.1}H{PLOT_WIDTH}\"/>\n", y(waves));
        panel += &text("scale", "end", -8.0, y(waves) + 4.0, &waves.to_string());
    }
    for tick in chart.ticks() {
        panel += &format!("<path class=\"grid\" d=\"M{:.1} 0V{}\"/>\n", x(tick), PLOT_HEIGHT + 4.0);
        panel += &text("scale", "middle", x(tick), PLOT_HEIGHT + 19.0, &chart.label(tick));
    }
    panel += &text("heading", "middle", PLOT_WIDTH / 2.0, PLOT_HEIGHT + 41.0, chart.heading);

    let levels = chart
        .steps
        .iter()
        .map(|step| format!("V{:.1}H{:.1}", y(step.waves_per_simd), x(step.up_to)));
    let first = y(chart.steps.first().map_or(0, |step| step.waves_per_simd));
    let curve = format!("M0 {first:.1}{}", levels.collect::<String>());
    let (at_x, at_y) = (x(chart.position), y(chart.waves));
    panel += &format!(
        "<path class=\"area\" d=\"{curve}V{PLOT_HEIGHT}H0Z\"/>\n<path class=\"curve\" d=\"{curve}\"/>\n\
         <path class=\"guide\" d=\"M{at_x:.1} -4V{PLOT_HEIGHT}\"/>\n\
         <circle class=\"marker\" cx=\"{at_x:.1}\" cy=\"{at_y:.1}\" r=\"5.5\"/>\n"
    );
    // Above the plot, where it can cover no part of the curve.
    let anchor = match at_x / PLOT_WIDTH {
        ..0.2 => "start",
        0.8.. => "end",
        _ => "middle",
    };
    panel + &text("place", anchor, at_x, -9.0, &chart.marker_label())
}

fn text(class: &str, anchor: &str, x: f64, y: f64, content: &str) -> String {
    let content = escape(content);
    format!(
        "<text class=\"{class}\" text-anchor=\"{anchor}\" x=\"{x:.1}\" y=\"{y:.1}\">{content}</text>\n"
    )
}

fn escape(text: &str) -> String {
    // XML has no way to write the last two.
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
