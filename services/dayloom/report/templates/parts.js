"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const ACCENT = "#3b5bdb";
const PALE = "#b4bfd3";

// Strings become text nodes, so nothing from a log is ever parsed as HTML.
function make(selector, children = [], properties = {}) {
  const [tag, className] = selector.split(".");
  const element = Object.assign(document.createElement(tag), className && { className }, properties);
  element.append(...[children].flat().filter((child) => child !== null && child !== false));
  return element;
}

const section = (title, ...children) => make("section", [make("h2", title), ...children]);
const faint = (text) => make("p.faint", text);
const list = (lines) => make("ul", lines.map((line) => make("li", line)));
const percent = (share) => `${Math.round(100 * share)}%`;

function table(headings, rows) {
  const row = (tag, cells) => make("tr", cells.map((cell) => make(tag, cell ?? "")));
  return make("div.scrolls", make("table", [row("th", headings), ...rows.map((cells) => row("td", cells))]));
}

// Plotly reads tags in its labels, and fills in %{...}.
const label = (text) => String(text).replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);

// Charts are drawn as they scroll into view, so that a long page opens at once.
const onScreen = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) {
      onScreen.unobserve(target);
      target.draw();
    }
  }
}, { rootMargin: "300px" });

function chart(traces, { xaxis, yaxis, ...layout } = {}) {
  const element = make("div.chart");
  const axis = { automargin: true, fixedrange: true, gridcolor: "#eef0f5", zeroline: false };
  const height = layout.height ?? 240;
  element.style.height = `${height}px`;
  element.draw = () => Plotly.newPlot(element, traces, {
    height,
    margin: { l: 8, r: 8, t: 12, b: 8 },
    font: { family: "system-ui, sans-serif", size: 12, color: "#39435a" },
    legend: { orientation: "h", y: 1, yanchor: "bottom", x: 0 },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...layout,
  }, { displayModeBar: false, responsive: true });
  onScreen.observe(element);
  return element;
}

function rankedBars(names, values, unit) {
  return chart([{ type: "bar", orientation: "h", y: names.map((_, row) => row), x: values, marker: { color: ACCENT }, hoverinfo: "x" }], {
    height: Math.max(130, 60 + 22 * names.length),
    xaxis: unit,
    yaxis: { ...rowsNamed(names), showgrid: false },
  });
}

function rowsNamed(names) {
  const room = innerWidth < 500 ? 13 : 28;
  // A package is told from others by its end.
  const short = (name) => (name.length <= room ? name : /^[\w.]+\.\w+$/.test(name) ? `…${name.slice(1 - room)}` : `${name.slice(0, room - 1)}…`);
  return { tickvals: names.map((_, row) => row), ticktext: names.map((name) => `${label(short(name))} `), range: [names.length - 0.5, -0.5] };
}
