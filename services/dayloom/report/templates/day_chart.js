// One day's app uses, with a row for each app. Zooming widens the drawing inside a box that scrolls,
// so a swipe is left to the browser.

const DAY_SECONDS = 86400;
const ROW_HEIGHT = 24;
const AXIS_HEIGHT = 20;
const MOST_ZOOM = 256;
const TICK_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360];
const PALETTE = ["#3b5bdb", "#e8590c", "#2b8a3e", "#ae3ec9", "#0c8599", "#c92a2a", "#b08900", "#1b2a6b", "#f06595", "#6b7280"];

// Past the palette, each colour is a golden angle from the last.
const taskColour = (number) => PALETTE[number] ?? `hsl(${(number * 137.5) % 360} 55% 45%)`;

function spellSeconds(seconds) {
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

class DayChart {
  constructor({ day_charts: charts, day_start_hour: startHour, quality }) {
    this.charts = charts;
    this.startHour = startHour;
    this.dates = Object.keys(charts.days).sort();
    this.defaultDate = this.dates.findLast((date) => quality.valid[date]) ?? this.fullestDate();
    this.heading = make("h3");
    this.names = make("div.names");
    this.box = make("div.scrolls", [], { tabIndex: 0, onkeydown: (event) => this.onKey(event) });
    this.box.setAttribute("role", "group");
    this.box.setAttribute("aria-label", "Day chart");
    this.box.addEventListener("pointerdown", (event) => this.startDrag(event));
    this.box.addEventListener("dblclick", () => this.zoomTo(1));
    this.element = make("div", [this.controls(), this.heading, make("div.day-chart", [this.names, this.box])]);
  }

  fullestDate() {
    const uses = (date) => this.charts.days[date].start.length;
    return this.dates.reduce((best, date) => (uses(date) > uses(best) ? date : best));
  }

  controls() {
    function labelled(element, label) {
      element.setAttribute("aria-label", label);
      return element;
    }
    const button = (text, label, onclick) => labelled(make("button", text, { onclick, title: label }), label);
    const options = this.dates.map((date) => make("option", longDate(date), { value: date }));
    this.picker = labelled(make("select", options, { onchange: () => this.choose(this.picker.value) }), "Day");
    return make("div.controls", [
      make("div", [button("‹", "Previous day", () => this.step(-1)), this.picker, button("›", "Next day", () => this.step(1))]),
      make("div", [
        button("−", "Zoom out", () => this.zoomTo(this.zoom / 2)),
        button("+", "Zoom in", () => this.zoomTo(this.zoom * 2)),
        button("Whole day", "Whole day", () => this.zoomTo(1)),
      ]),
    ]);
  }

  choose(date) {
    this.show(date);
    goTo(dayPlace(date));
  }

  step(by) {
    const date = this.dates[this.dates.indexOf(this.date) + by];
    if (date) this.choose(date);
  }

  show(wanted) {
    const date = this.dates.includes(wanted) ? wanted : this.defaultDate;
    if (date === this.date) return;
    this.date = date;
    this.day = this.charts.days[date];
    this.chosenBar = -1;
    this.picker.value = date;
    this.heading.textContent = fullDate(date);
    this.names.replaceChildren(...this.day.names.map((name) => make("div.name", name, { title: name })));
    this.draw();
    this.zoomTo(1);
    hideTooltip();
  }

  clock(seconds) {
    return new Date((seconds + this.startHour * 3600) * 1000).toISOString().slice(11, 16);
  }

  draw() {
    const { day } = this;
    const middleOf = (use) => AXIS_HEIGHT + (day.row[use] + 0.5) * ROW_HEIGHT;
    const xOf = (seconds) => across(seconds / DAY_SECONDS);
    const [links, targets] = [[], []];
    const lastUseOfTask = new Map();
    this.bars = day.start.map((start, use) => {
      const task = day.task[use];
      const colour = taskColour(day.colours[task]);
      const earlier = lastUseOfTask.get(task);
      lastUseOfTask.set(task, use);
      if (this.charts.has_tasks && earlier !== undefined) {
        const from = { x1: xOf(day.start[earlier] + day.seconds[earlier]), y1: middleOf(earlier) };
        links.push(shape("line", { ...from, x2: xOf(start), y2: middleOf(use), stroke: colour, opacity: 0.3 }));
      }
      // The outline keeps a use of a second visible, and a wider one behind it is easy to point at.
      const place = { x: xOf(start), width: xOf(day.seconds[use] || 1), y: middleOf(use) - 7, height: 14, "data-tip": this.tip(use) };
      targets.push(shape("rect.target", { ...place, stroke: "transparent", "stroke-width": 10 }));
      return shape("rect.use", { ...place, fill: colour, stroke: colour, "stroke-width": 1.5 });
    });
    this.height = AXIS_HEIGHT + day.names.length * ROW_HEIGHT;
    const stripes = day.names.map((_, row) => {
      return row % 2 === 0 && shape("rect.none", { y: AXIS_HEIGHT + row * ROW_HEIGHT, width: "100%", height: ROW_HEIGHT });
    });
    this.axis = shape("g");
    this.drawing = shape("svg", { height: this.height + AXIS_HEIGHT }, [stripes, this.axis, links, targets, this.bars]);
    this.box.replaceChildren(this.drawing);
  }

  tip(use) {
    const { day } = this;
    const length = day.seconds[use] === null ? "" : `, for ${spellSeconds(day.seconds[use])}`;
    const task = this.charts.has_tasks ? `\nTask ${day.task[use] + 1} of the day` : "";
    return `${day.names[day.row[use]]}\n${this.clock(day.start[use])}${length}${task}`;
  }

  drawAxis() {
    const pixelsPerMinute = (this.box.clientWidth * this.zoom) / 1440;
    const minutes = TICK_MINUTES.find((each) => each * pixelsPerMinute >= 56) ?? 360;
    const ticks = [];
    for (let seconds = 0; seconds < DAY_SECONDS; seconds += minutes * 60) {
      const x = across(seconds / DAY_SECONDS);
      const onPaper = this.zoom === 1 || seconds % (3 * 3600) === 0;
      ticks.push(shape(onPaper ? "g" : "g.zoomed-only", {}, [
        shape("line.grid", { x1: x, x2: x, y1: 4, y2: this.height + 16 }),
        [13, this.height + 14].map((y) => shape("text", { x, dx: 3, y }, this.clock(seconds))),
      ]));
    }
    this.axis.replaceChildren(...ticks);
  }

  // `centre` is a share of the day. By default the middle of the view stays where it is.
  zoomTo(zoom, centre) {
    const { box } = this;
    centre ??= (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth;
    this.zoom = Math.min(Math.max(zoom, 1), MOST_ZOOM);
    this.drawing.style.width = `${100 * this.zoom}%`;
    this.drawAxis();
    box.scrollLeft = centre * box.scrollWidth - box.clientWidth / 2;
  }

  startDrag(down) {
    if (down.pointerType !== "mouse" || down.button !== 0 || !this.drawing.contains(down.target)) return;
    const { left, width } = this.drawing.getBoundingClientRect();
    const selection = shape("rect.selection", { height: "100%" });
    const dragged = (event) => ({
      x: Math.min(down.clientX, event.clientX) - left,
      width: Math.abs(event.clientX - down.clientX),
    });
    const drag = new AbortController();
    addEventListener("pointermove", (event) => {
      selection.setAttribute("x", dragged(event).x);
      selection.setAttribute("width", dragged(event).width);
      this.drawing.append(selection);
    }, { signal: drag.signal });
    addEventListener("pointerup", (event) => {
      drag.abort();
      selection.remove();
      const span = dragged(event);
      if (span.width > 8) this.zoomTo(width / span.width, (span.x + span.width / 2) / width);
    }, { signal: drag.signal });
  }

  readBar(by) {
    this.bars[this.chosenBar]?.classList.remove("chosen");
    this.chosenBar = Math.min(Math.max(this.chosenBar + by, 0), this.bars.length - 1);
    const bar = this.bars[this.chosenBar];
    bar.classList.add("chosen");
    bar.scrollIntoView({ block: "nearest", inline: "center" });
    const { left, top } = bar.getBoundingClientRect();
    showTooltip(bar.dataset.tip, left, top);
  }

  onKey(event) {
    const move = (by) => (event.shiftKey ? this.box.scrollBy((by * this.box.clientWidth) / 3, 0) : this.step(by));
    const action = {
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      ArrowUp: () => this.readBar(-1),
      ArrowDown: () => this.readBar(1),
      "+": () => this.zoomTo(this.zoom * 2),
      "=": () => this.zoomTo(this.zoom * 2),
      "-": () => this.zoomTo(this.zoom / 2),
      0: () => this.zoomTo(1),
      Escape: hideTooltip,
    }[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }
}
