const { card } = data;
const text = (value) => (typeof value === "number" ? String(Number(value.toPrecision(3 + Number.isInteger(value) * 12))) : typeof value === "string" ? value : JSON.stringify(value ?? ""));

function comparison(name) {
  const rows = card.metrics.filter((metric) => metric.name === name);
  const column = (measure) => rows.map(measure);
  return make("div", [make("h3", name), chart([{
    mode: "markers",
    x: column((row) => row.value),
    y: column((_, index) => index),
    error_x: { array: column((row) => (row.high ?? row.value) - row.value), arrayminus: column((row) => row.value - (row.low ?? row.value)), color: PALE },
    marker: { size: 10, color: column((row) => (row.system === "model" ? ACCENT : "#7a869c")) },
    hoverinfo: "x",
  }], { height: 60 + 28 * rows.length, yaxis: rowsNamed(column((row) => row.system)) })]);
}

function calibration(bins) {
  const axis = (title) => ({ title: { text: title }, range: [-0.03, 1.03] });
  return section("Calibration", faint("Points on the diagonal came true as often as the model said."), chart([
    { x: [0, 1], y: [0, 1], mode: "lines", line: { color: PALE, dash: "dot" }, hoverinfo: "skip" },
    { x: bins.map((bin) => bin.predicted), y: bins.map((bin) => bin.observed), text: bins.map((bin) => `${bin.count} cases`), mode: "lines+markers", line: { color: ACCENT } },
  ], { height: 340, showlegend: false, xaxis: axis("predicted"), yaxis: axis("observed") }));
}

const grid = (rows) => table(Object.keys(rows[0]).map((name) => name.replaceAll("_", " ")), rows.map((row) => Object.values(row).map(text)));
const facts = ["version", "data", "split", "credit", "params"].filter((name) => card[name]).map((name) => `${name}: ${text(card[name])}`);

main.append(...[
  make("h1", document.title),
  section("Data and split", list([...facts, ...(card.notes ?? [])])),
  section("Beside the baselines", faint("Lines are 95% intervals."), make("div.pair", [...new Set(card.metrics.map((metric) => metric.name))].map(comparison)), grid(card.metrics)),
  card.calibration?.length > 0 && calibration(card.calibration),
  ...Object.entries(card.tables ?? {}).map(([title, rows]) => rows.length > 0 && section(title, grid(rows))),
].filter(Boolean));
