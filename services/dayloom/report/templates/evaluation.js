// An evaluation: its conclusion, and then the scores behind it.

const { card, conclusion } = data;

function spell(value) {
  if (typeof value === "number") return Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(3)));
  if (value === null || value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

function grid(rows) {
  const columns = Object.keys(rows[0]);
  const headings = columns.map((name) => name.replaceAll("_", " "));
  return table(headings, rows.map((row) => columns.map((name) => spell(row[name]))));
}

// Each system's score on one metric, as a dot on its interval.
function comparison(name) {
  const rows = card.metrics.filter((metric) => metric.name === name && metric.value !== null);
  const ends = rows.flatMap((row) => [row.value, row.low ?? row.value, row.high ?? row.value]);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const xOf = (value) => across(0.04 + (0.92 * (value - least)) / (most - least || 1));
  return part(name, make("div.ranking", rows.map(({ system, value, low, high }) => {
    const label = card.variants?.includes(system) ? `${system} (a variant)` : system;
    const tip = low === null ? spell(value) : `${spell(value)}, from ${spell(low)} to ${spell(high)}`;
    return [
      make(system === "model" ? "b" : "span.faint", label),
      shape("svg", { height: 16, "data-tip": tip }, [
        low !== null && shape("line.rule", { x1: xOf(low), x2: xOf(high), y1: 8, y2: 8 }),
        shape(system === "model" ? "circle.solid" : "circle.hollow", { cx: xOf(value), cy: 8, r: 5 }),
      ]),
      make("span", value.toFixed(3)),
    ];
  })));
}

function calibrationSection(bins) {
  const height = 240;
  const ticks = [0, 25, 50, 75, 100];
  const dots = bins.map(({ predicted, observed, count }) => {
    const tip = `Predicted ${Math.round(100 * predicted)}%, came true ${Math.round(100 * observed)}%\n${count} cases`;
    return shape("circle.solid", { cx: across(predicted), cy: height * (1 - observed), r: 5, "data-tip": tip });
  });
  return section("Calibration",
    faint("Across: the chance that the model gave. Up: how often it came true. A dot on the diagonal is a chance that can be trusted."),
    make("div.pair", [
      canvas("div.chart", { height: height + 20, label: "Calibration" }, [
        ticks.map((tick) => horizontalRule(height * (1 - tick / 100), `${tick}%`)),
        ticks.map((tick) => verticalRule(tick / 100, height, `${tick}%`)),
        shape("line.rule", { x1: 0, y1: height, x2: "100%", y2: 0, "stroke-dasharray": "2 5" }),
        dots,
      ]),
      grid(bins),
    ]));
}

const FACTS = { version: "Model", data: "Data", split: "Split", credit: "Credit" };
const [verdict, ...evidence] = conclusion;
const metricNames = [...new Set((card.metrics ?? []).map((metric) => metric.name))];

showPage(document.title, card.data, [
  section("Conclusion", make("p.verdict", verdict), evidence.map(paragraph)),
  metricNames.length > 0 && section("Beside the baselines",
    faint("Each line is one score's own 95% interval. Two can overlap though the paired difference is clear."),
    make("div.pair", metricNames.map(comparison)), folded("As a table", grid(card.metrics))),
  section("Data and split",
    list(Object.entries(FACTS).filter(([key]) => card[key]).map(([key, name]) => `${name}: ${spell(card[key])}`)),
    (card.notes ?? []).map((note) => faint(note)),
    card.params && folded("Parameters", list(Object.entries(card.params).map(([name, value]) => `${name}: ${spell(value)}`)))),
  card.calibration?.length > 0 && calibrationSection(card.calibration),
  Object.entries(card.tables ?? {}).map(([title, rows]) => rows.length > 0 && section(title, grid(rows))),
]);
