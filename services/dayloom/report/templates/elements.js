// Builds the page's elements. Strings become text nodes, so nothing from a log is parsed as HTML.

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
const data = readJson("data");
const main = document.querySelector("main");

// Leaves out the parts that a condition turned off.
function present(children) {
  return [children].flat(Infinity).filter((child) => child || child === 0);
}

// `selector` is a tag with its classes, such as "p.faint".
function make(selector, children = [], properties = {}) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  present(children).forEach((child) => element.append(child));
  return element;
}

// The same for SVG. The attribute `data-tip` is shown on hover.
function shape(selector, attributes = {}, children = []) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  present(children).forEach((child) => element.append(child));
  return element;
}

const section = (title, ...children) => make("section", [make("h2", title), children]);
const part = (title, ...children) => make("div", [make("h3", title), children]);
const paragraph = (text) => make("p", text);
const faint = (text) => make("p.faint", text);
const list = (lines) => lines.length > 0 && make("ul", lines.map((line) => make("li", line)));
const folded = (title, children) => make("details", [make("summary", title), children]);

function table(headings, rows) {
  const row = (tag, cells) => make("tr", cells.map((cell) => make(tag, cell)));
  return make("div.scrolls", make("table", [row("th", headings), rows.map((cells) => row("td", cells))]));
}

function showPage(title, subtitle, sections) {
  const header = make("header", [make("h1", title), subtitle && faint(subtitle)]);
  main.replaceChildren(...present([header, sections]));
}
