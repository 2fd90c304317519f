// The parts of any chart. Across the page they are placed in percent, so they fit any screen or paper.

const across = (share) => `${(100 * share).toFixed(4)}%`;

function canvas(selector, { height, label }, children) {
  return make(selector, shape("svg", { height, role: "img", "aria-label": label }, children));
}

// Round values from 0 to at least `most`.
function ticksUpTo(most) {
  const rough = (most || 1) / 6;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= rough);
  const count = Math.max(Math.ceil(most / step), 1);
  return Array.from({ length: count + 1 }, (_, index) => Number((index * step).toPrecision(3)));
}

function horizontalRule(y, text) {
  return [
    shape("line.grid", { x1: 0, x2: "100%", y1: y, y2: y }),
    shape("text", { x: -6, y: y + 4, "text-anchor": "end" }, text),
  ];
}

function verticalRule(share, height, text) {
  return [
    shape("line.grid", { x1: across(share), x2: across(share), y1: 0, y2: height }),
    shape("text", { x: across(share), y: height + 14, "text-anchor": "middle" }, text),
  ];
}

// Each entry is a class of charts.css, and what it stands for.
function legend(entries) {
  const swatch = (kind) => shape("svg", { height: 10 }, shape(`rect.${kind}`, { width: 10, height: 10, rx: 3 }));
  return make("div.legend", present(entries.map((entry) => entry && make("span", [swatch(entry[0]), entry[1]]))));
}

// Rows of a name, a bar and its value in words.
function ranking(rows) {
  const most = Math.max(...rows.map((row) => row.value));
  return make("div.ranking", rows.map(({ name, value, text }) => [
    make("span", name),
    shape("svg", { height: 12 }, shape("rect.solid", { width: across(value / most), height: 12, rx: 2 })),
    make("span", text),
  ]));
}
