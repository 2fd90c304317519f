// The researcher's view of everyone.

const personLink = (name) => link(name, { person: name });

function concernsSection({ summary, rule, rows, failures }) {
  const flagged = rows.filter((row) => row.concerns.length > 0);
  const remarked = rows.filter((row) => row.remarks.length > 0);
  return section("Who has too little data", paragraph(make("b", summary)), faint(rule),
    failures.map(({ name, text }) => make("div.item", [name, " ", make("span.concern", `Left out. ${text}`)])),
    flagged.map(({ name, concerns }) => make("div.item", [personLink(name), " ", make("span.concern", concerns.join(" "))])),
    remarked.length > 0 && part("Also worth a look", list(remarked.map(({ name, remarks }) => [personLink(name), ": ", remarks.join(" ")]))),
    data.notes.length > 0 && part("About the files", list(data.notes)));
}

function calendarSection({ calendar, rows }) {
  const strips = rows.map(({ name, valid }) => [make("div.name", personLink(name)), validityStrip(calendar, valid)]);
  const dates = () => [make("span"), stripDates(calendar)];
  return section("Valid days",
    faint("A day is valid if the logger was on for 80% of it, and never silent for over 16 hours."),
    make("div.strips", [dates(), strips, rows.length > 10 && dates()]), validityLegend());
}

// A dot for each person, over a box from the first quartile to the third.
function distributionChart({ name, summary, unit, points, quartiles }) {
  const height = 56;
  const ticks = ticksUpTo(Math.max(...points.map((point) => point.value)));
  const xOf = (value) => across(value / ticks.at(-1));
  const [low, median, high] = quartiles;
  // Dots take turns at five heights, so that equal values stay apart.
  const dots = points.map(({ value, tip }, index) => {
    return shape("circle.dot", { cx: xOf(value), cy: 12 + 8 * ((index * 2 + 2) % 5), r: 4.5, "data-tip": tip });
  });
  return part(name, faint(summary), canvas("div.chart.unlabelled", { height: height + 18, label: summary }, [
    ticks.map((tick) => verticalRule(tick / ticks.at(-1), height, `${tick}${unit}`)),
    shape("rect.band", { x: xOf(low), width: xOf(high - low), y: 4, height: height - 8 }),
    shape("line.rule", { x1: xOf(median), x2: xOf(median), y1: 4, y2: height - 4 }),
    dots,
  ]));
}

function distributionsSection({ distributions }) {
  return distributions.length > 0 && section("The group's distributions",
    faint("Each dot is one person's average over their valid days. The box holds the middle half, and the line is the median."),
    make("div.pair", distributions.map(distributionChart)));
}

function everyoneSection({ rows, distributions }) {
  const hasReports = rows.some((row) => row.reported !== null);
  const headings = ["Person", "Valid days", ...(hasReports ? ["Days with a self-report"] : []), ...distributions.map((each) => each.name)];
  const cells = rows.map((row) => [
    personLink(row.name),
    row.valid_days,
    ...(hasReports ? [row.reported] : []),
    ...distributions.map(({ measure }) => row.figures[measure] ?? "–"),
  ]);
  return section("Everyone", make("div.unbroken", table(headings, cells)));
}

function groupSections(group) {
  return [concernsSection, calendarSection, distributionsSection, everyoneSection].map((build) => build(group));
}
