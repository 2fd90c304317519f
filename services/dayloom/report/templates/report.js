const DAY = 86400;
const TASK_COLOURS = ["#3b5bdb", "#e8590c", "#2b8a3e", "#ae3ec9", "#0c8599", "#c92a2a", "#b08900", "#5f3dc4", "#d6336c", "#495057"];
const ROUTINES_AT_FIRST = 8;

const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0);
const dayNumber = (date) => Date.parse(date) / 1000 / DAY;
const isoTime = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 19);
const duration = (seconds) => (seconds < 90 ? `${Math.round(seconds)} s` : seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`);
const taskCount = (person) => person.uses.task.reduce((most, task) => Math.max(most, task + 1), 0);
const loggedDays = (days) => Math.max(sum(days.coverage), 1);
const perDay = (person, column) => sum(person.days[column]) / loggedDays(person.days);

function everyDate({ date }) {
  const first = dayNumber(date[0]);
  return Array.from({ length: dayNumber(date.at(-1)) - first + 1 }, (_, day) => isoTime((first + day) * DAY).slice(0, 10));
}

function strip(person, on) {
  const [observed, marked] = [new Set(person.days.date), new Set(on)];
  const cell = (date) => make(marked.has(date) ? "i.on" : observed.has(date) ? "i" : "i.missing", [], { title: date });
  return make("div.strip", everyDate(person.days).map(cell));
}

function coverage(person) {
  const { days } = person;
  const figures = [
    [days.date.length, `of ${everyDate(days).length} days have data`],
    [sum(days.events).toLocaleString("en"), "events"],
    [person.uses.app.length.toLocaleString("en"), "app uses"],
    [taskCount(person).toLocaleString("en"), "tasks"],
  ];
  return section("Coverage and repairs",
    make("div.figures", figures.map(([figure, meaning]) => make("div", [make("b", String(figure)), make("span.faint", meaning)]))),
    strip(person, days.date.filter((_, day) => days.coverage[day] === 1)),
    faint("One cell a day: blue is whole, grey is partly logged, and white has no data."),
    list([...person.notes, ...data.notes]));
}

function byHour({ uses, timed, dayStartHour, days }) {
  const totals = Array(24).fill(0);
  uses.start.forEach((start, use) => {
    const hourOf = (time) => (Math.floor(time / 3600) + dayStartHour) % 24;
    if (!timed) totals[hourOf(start)] += 1;
    for (let time = start, end = start + uses.seconds[use]; time < end;) {
      const next = Math.min(end, (Math.floor(time / 3600) + 1) * 3600);
      totals[hourOf(time)] += (next - time) / 60;
      time = next;
    }
  });
  return totals.map((total) => total / loggedDays(days));
}

function screenTime(person) {
  const { days, timed, categories } = person;
  const hours = (column) => days[column].map((seconds) => (seconds === null ? null : seconds / 3600));
  const daily = timed
    ? [{ name: "screen on", y: hours("screen_seconds"), marker: { color: PALE } }, { name: "in apps", y: hours("app_seconds"), marker: { color: ACCENT } }]
    : [{ name: "opens", y: days.opens, marker: { color: ACCENT } }];
  const unit = { title: { text: timed ? "minutes a day" : "opens a day" } };
  const top = categories.total.slice(0, 9).map((total) => total / (timed ? 60 : 1) / loggedDays(days));
  return section(timed ? "Screen time" : "App opens",
    faint(timed ? `${duration(perDay(person, "app_seconds"))} a day in apps, over the time that was logged.` : "This log holds opens only, so the time spent is unknown."),
    chart(daily.map((trace) => ({ type: "bar", x: days.date, ...trace })), {
      barmode: "overlay",
      xaxis: { type: "date", ...(days.date.length < 8 && { tickvals: days.date, tickformat: "%b %e" }) },
      yaxis: { title: { text: timed ? "hours" : "opens" }, hoverformat: ".1f" },
    }),
    make("div.pair", [
      make("div", [make("h3", "By hour"), chart([{ type: "bar", y: byHour(person), marker: { color: ACCENT } }], { xaxis: { dtick: 3 }, yaxis: unit, height: 258 })]),
      make("div", [make("h3", "By category"), rankedBars(categories.category.slice(0, 9), top, unit)]),
    ]));
}

function dayChart({ uses, apps, timed, dayStartHour }, date) {
  const from = dayNumber(date) * DAY;
  const shown = uses.start.map((_, use) => use).filter((use) => uses.start[use] + uses.seconds[use] >= from && uses.start[use] < from + DAY);
  if (!shown.length) return faint("No app was used on this day.");
  const rows = [...new Set(shown.map((use) => uses.app[use]))];
  const at = (seconds) => isoTime(seconds + dayStartHour * 3600);
  const tasks = [...new Set(shown.map((use) => uses.task[use]))];
  const traces = TASK_COLOURS.flatMap((color, shade) => {
    const [links, bars] = [{ x: [], y: [], text: [] }, { x: [], y: [] }];
    for (const task of tasks.filter((task) => task % TASK_COLOURS.length === shade)) {
      for (const use of shown.filter((use) => uses.task[use] === task)) {
        const [start, row] = [uses.start[use], rows.indexOf(uses.app[use])];
        links.x.push(at(start));
        links.y.push(row);
        links.text.push(`${label(apps[uses.app[use]])}<br>${at(start).slice(11)}${timed ? `, ${duration(uses.seconds[use])}` : ""}<br>task ${tasks.indexOf(task) + 1} of the day`);
        bars.x.push(at(start), at(start + uses.seconds[use]), null);
        bars.y.push(row, row, null);
      }
      Object.values(links).forEach((column) => column.push(null));
    }
    return [
      { ...bars, mode: "lines", line: { color, width: 13 }, hoverinfo: "skip" },
      { ...links, mode: "lines+markers", line: { color, width: 1 }, marker: { symbol: "line-ns", size: 10, line: { color, width: 2 } }, hoverinfo: "text" },
    ];
  });
  return chart(traces, {
    height: 70 + 26 * Math.max(rows.length, 3),
    showlegend: false,
    hovermode: "closest",
    xaxis: { type: "date", fixedrange: false, tickformat: "%H:%M" },
    yaxis: rowsNamed(rows.map((app) => apps[app])),
  });
}

function timeline(person) {
  const { date, opens, coverage } = person.days;
  const holder = make("div");
  const picker = make("select", date.map((each) => make("option", each)), { ariaLabel: "Day", onchange: () => show(picker.selectedIndex) });
  function show(day) {
    picker.selectedIndex = Math.max(0, Math.min(date.length - 1, day));
    holder.querySelectorAll(".chart").forEach(Plotly.purge);
    holder.replaceChildren(dayChart(person, picker.value));
  }
  const whole = coverage.findLastIndex((share, day) => share === 1 && opens[day]);
  show(whole >= 0 ? whole : opens.indexOf(Math.max(...opens)));
  const step = (text, ariaLabel, by) => make("button", text, { ariaLabel, onclick: () => show(picker.selectedIndex + by) });
  return section("A day's tasks",
    faint(`Uses of one task share a colour and are joined by a line. Drag to zoom; double-click to go back. Tasks are estimates, by model ${person.model}.`),
    make("div.controls", [step("‹", "Previous day", -1), picker, step("›", "Next day", 1)]), holder);
}

function routines(person) {
  const row = ({ label: name, screens, days, dates }) => make("div.routine", [
    make("b", name ?? "Unlabelled"), make("span.faint", ` on ${days} of ${person.observedDays} days`),
    make("div.faint", screens.join(" › ")), strip(person, dates),
  ]);
  const rest = person.routines.slice(ROUTINES_AT_FIRST);
  const more = make("details", make("summary", `${rest.length} more, of ${person.routineCount} in all`));
  more.addEventListener("toggle", () => more.append(...rest.map(row)), { once: true });
  return section("Routines",
    faint(person.noRoutines || "Runs of screens that recur on many days. Blue cells are the days."),
    ...person.routines.slice(0, ROUTINES_AT_FIRST).map(row), rest.length > 0 && more);
}

function taskTypes({ taskTypes: types }) {
  const rows = types.map((type) => [make("b", type.task_type), String(type.count), percent(type.probability), type.features.slice(0, 3).join("; "), type.apps.join(", ")]);
  return section("Task types", faint(types.length ? "Kinds of task with two or more apps, the likeliest next one first." : "There are too few tasks with two or more apps."),
    types.length > 0 && table(["Type", "Tasks", "Next", "What sets it apart", "Apps"], rows));
}

function nextApps({ nextApps: next }) {
  return next?.predicted.length > 0 && section("Likely next apps", faint(`After ${next.time.slice(0, 16).replace("T", " ")}. Basis: ${next.basis}.`),
    rankedBars(next.predicted, next.probabilities, { tickformat: ".0%" }));
}

function stress({ stress: days }) {
  return days?.date.length > 0 && section("Stress", faint("Each day is predicted from earlier reports only. This is not a medical device."), chart([
    { name: "predicted", x: days.date, y: days.probability, mode: "lines", line: { color: ACCENT } },
    { name: "own base rate", x: days.date, y: days.baseline, mode: "lines", line: { color: PALE, dash: "dot" } },
    { name: "reported", x: days.date, y: days.stressed.map((said) => (said === null ? null : Number(said))), mode: "markers", marker: { color: "#e8590c" } },
  ], { yaxis: { range: [-0.05, 1.05], tickformat: ".0%" } }));
}

function timeKilling({ timeKilling: days }) {
  return days?.date.length > 0 && section("Time-killing", faint("The share of each day's moments that passed the model's threshold."),
    chart([{ type: "bar", x: days.date, y: days.share, marker: { color: ACCENT } }], { yaxis: { tickformat: ".0%" } }));
}

function overview() {
  const row = (person, index) => [
    make("a", person.name, { href: `#${index}` }), person.days.date[0], person.days.date.at(-1), String(person.days.date.length),
    person.timed ? duration(perDay(person, "app_seconds")) : "unknown", perDay(person, "opens").toFixed(0), String(taskCount(person)), String(person.routineCount),
  ];
  return [make("h1", `${data.people.length} people`), section("Overview", list(data.notes),
    table(["Person", "From", "To", "Days", "In apps a day", "Opens a day", "Tasks", "Routines"], data.people.map(row)))];
}

function personPage(person) {
  const { date } = person.days;
  const back = data.people.length > 1 && make("a", "‹ Everyone", { href: "#" });
  if (!date.length) return [back, make("h1", person.name), section("Coverage and repairs", faint("No event could be used."), list(person.notes))];
  const parts = [coverage, screenTime, timeline, routines, taskTypes, nextApps, stress, timeKilling];
  return [back, make("h1", `${person.name}, ${date[0]} to ${date.at(-1)}`), ...parts.map((part) => part(person))];
}

function route() {
  const person = data.people[data.people.length > 1 ? Number.parseInt(location.hash.slice(1)) : 0];
  main.querySelectorAll(".chart").forEach(Plotly.purge);
  main.replaceChildren(...(person ? personPage(person) : overview()).filter(Boolean));
  scrollTo(0, 0);
}

addEventListener("hashchange", route);
route();
