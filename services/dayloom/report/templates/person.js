// A person's page, in the order of their questions. A section with nothing to say is left out.

const ROUTINES_AT_FIRST = 5;

// Rows of a day, which leads to its chart, and what happened then.
function datedRows(person, rows) {
  return rows.length > 0 && make("div.dated", rows.map(({ date, day, text }) => [
    person.day_charts?.days[date] ? link(day, dayPlace(date), scrollToDayChart) : make("span", day),
    make("span", text),
  ]));
}

function warningSection({ quality }) {
  const warnings = [...quality.gaps, ...quality.doubts];
  return warnings.length > 0 && make("section.warning", [make("h2", "Before you read on"), list(warnings)]);
}

function amountSection({ headline, quality }) {
  if (!headline) return null;
  const figures = headline.figures.map(({ text, caption }) => make("div", [make("b", text), make("span.faint", caption)]));
  return section("How much", make("div.figures", figures), faint([headline.basis, " ", quality.limit]));
}

function appsSection({ most_used: used }) {
  return used && section("Most used apps", faint(used.caption),
    make("div.pair", [part("Apps", ranking(used.apps)), part("Kinds of app", ranking(used.categories))]));
}

function trendSection({ trend, daily, calendar }) {
  if (!trend) return null;
  const bars = Object.values(daily.bars);
  return section("Rising or falling",
    paragraph([make("b", `${trend.verdict}. `), trend.text]),
    dailyBars(calendar, daily, `${daily.name} on each day`),
    legend([
      bars.some((bar) => bar.valid) && ["solid", daily.name],
      bars.some((bar) => !bar.valid) && ["pale", `${daily.name}, on a day logged only in part`],
      bars.some((bar) => bar.high) && ["band", "The usual range, which holds four days in five"],
    ]));
}

function unusualSection(person) {
  const { unusual } = person;
  return unusual && section("What was unusual", faint(unusual.summary), datedRows(person, unusual.days));
}

function weekSection({ week }) {
  return week && section("The week by hour", paragraph(week.summary), weekGrid(week), faint(week.caption));
}

// The days on which something occurred, with their dates beneath.
function occurrences({ calendar, quality }, dates) {
  const occurred = new Set(dates);
  const cells = strip(calendar, "The days on which it occurred", (date) => {
    if (occurred.has(date)) return ["solid", "yes"];
    return date in quality.valid ? ["pale", "no"] : ["none", "no data"];
  });
  return [cells, stripDates(calendar)];
}

function habitsSection(person) {
  const { habits } = person;
  return habits && section("Habits", faint(habits.summary), habits.items.map((habit) => make("div.item", [
    habit.sentence,
    habit.status && make("span.badge", habit.status),
    make("div.faint", habit.detail),
    occurrences(person, habit.dates),
  ])));
}

function routinesSection(person) {
  if (!person.routines) return null;
  const item = ({ steps, label, detail, dates }) => make("div.item", [
    make("b", steps),
    make("div.faint", [label && `${label}. `, detail]),
    occurrences(person, dates),
  ]);
  // A year of strips is slow to draw, so the rest wait until they are asked for.
  const rest = person.routines.slice(ROUTINES_AT_FIRST);
  const more = folded(`${rest.length} more`, []);
  more.addEventListener("toggle", () => more.append(...rest.map(item)), { once: true });
  return section("Routines", faint("Steps that follow each other on many days. Those days are blue."),
    person.routines.slice(0, ROUTINES_AT_FIRST).map(item), rest.length > 0 && more);
}

function longSessionsSection(person) {
  const sessions = person.long_sessions;
  return sessions && section("Long sessions", paragraph(sessions.summary), make("div.pair", [
    sessions.longest.length > 0 && part("The longest", datedRows(person, sessions.longest)),
    sessions.starters.length > 0 && part("How often a session ran long, by its first app", ranking(sessions.starters)),
  ]));
}

function tasksSection(person, dayChart) {
  if (!dayChart) return null;
  const hasTasks = person.day_charts.has_tasks;
  const types = (person.task_types ?? []).map(({ name, count, apps }) => [name, count, apps]);
  const element = section(hasTasks ? "Tasks" : "A day on the phone",
    hasTasks && faint("A task is the app uses that served one aim, as a model estimates it. They share a colour, and a line joins them."),
    dayChart.element,
    make("p.faint.on-screen.wide-only", "Drag to zoom. With the chart selected, ← and → change the day, + and − zoom, Shift with ← or → moves along, and ↑ and ↓ read each bar."),
    types.length > 0 && part("The commonest kinds of task with several apps", table(["Kind", "Times", "Usual apps"], types)));
  element.id = "day";
  return element;
}

function nextSection({ next }) {
  return next && section("What is likely next", paragraph(next.summary), ranking(next.apps), faint(next.basis), list(next.lines));
}

function stressSection({ stress, calendar }) {
  if (!stress) return null;
  const bases = Object.entries(stress.bases).map(([basis, text]) => [STRESS_MARKS[basis] ?? "hollow", text]);
  return section("Stress", paragraph(stress.lines.join(" ")),
    stress.reported > 0 && [
      stressChart(calendar, stress.days),
      legend([...bases, ["warm", "Said: stressed"], ["pale", "Said: not stressed"]]),
      faint("Each dot is that day's chance of a stressed report, from earlier reports only. Point at a day to see what moved it."),
    ],
    faint("This is not a medical device."));
}

function timeKillingSection({ time_killing: moments, calendar }) {
  return moments && section("Time-killing", paragraph(moments.lines.join(" ")),
    dailyBars(calendar, moments, "The share of each day's moments that were killing time"),
    faint("The share of each day's moments on the phone. It is an estimate."));
}

function dataSection({ quality, calendar }) {
  const facts = [...quality.facts, ...(data.group ? [] : data.notes)];
  return section("About the data", paragraph(facts.join(" ")),
    quality.days > 0 && [validityStrip(calendar, quality.valid), stripDates(calendar), validityLegend()],
    quality.repairs.length > 0 && folded("What was tidied", list(quality.repairs)));
}

function personSections(person, dayChart) {
  const sections = [
    warningSection, amountSection, appsSection, trendSection, unusualSection, weekSection,
    habitsSection, routinesSection, longSessionsSection, tasksSection, nextSection,
    stressSection, timeKillingSection, dataSection,
  ];
  return sections.map((build) => build(person, dayChart));
}
