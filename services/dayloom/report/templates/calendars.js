// Charts with a slot for each date or hour. A date with no data stays empty: nothing is drawn across it.

const DATE_LABELS = 8;

function dateSpeller(parts) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", day: "numeric", month: "short", ...parts });
  // Of all the months, British English gives only this one four letters.
  return (date) => format.format(new Date(date)).replace(/Sept\b/, "Sep");
}

const shortDate = dateSpeller({});
const longDate = dateSpeller({ weekday: "short", year: "numeric" });
const fullDate = dateSpeller({ weekday: "long", month: "long", year: "numeric" });

// Under the middle of its slot, unless that would run off the chart.
function labelPlace(slot, slots) {
  const centre = (slot + 0.5) / slots;
  if (centre < 0.04) return { x: across(slot / slots), "text-anchor": "start" };
  if (centre > 0.96) return { x: across((slot + 1) / slots), "text-anchor": "end" };
  return { x: across(centre), "text-anchor": "middle" };
}

function dateLabels(calendar, y) {
  const step = Math.ceil(calendar.length / DATE_LABELS);
  return calendar.map((date, slot) => {
    if (slot % step) return null;
    const everySecond = (slot / step) % 2 === 1 && calendar.length > 4;
    const place = { ...labelPlace(slot, calendar.length), y };
    return shape(everySecond ? "text.wide-only" : "text", place, shortDate(date));
  });
}

// The place of a mark that fills this share of its slot.
function inSlot(slot, slots, share = 1) {
  return { x: across((slot + (1 - share) / 2) / slots), width: across(share / slots) };
}

function dailyBars(calendar, { bars, unit }, label) {
  const height = 170;
  const ticks = ticksUpTo(Math.max(0, ...Object.values(bars).map((bar) => Math.max(bar.value, bar.high ?? 0))));
  const yOf = (value) => height * (1 - value / ticks.at(-1));
  const between = (low, high) => ({ y: yOf(high), height: yOf(low) - yOf(high) });
  const slots = calendar.length;
  const marks = calendar.map((date, slot) => {
    const bar = bars[date];
    const tip = bar?.tip ?? `${longDate(date)}\nNo data`;
    return [
      bar?.high > 0 && shape("rect.band", { ...inSlot(slot, slots), ...between(bar.low, bar.high) }),
      bar && shape(bar.valid ? "rect.solid" : "rect.pale", { ...inSlot(slot, slots, 0.6), ...between(0, bar.value) }),
      shape("rect.target", { ...inSlot(slot, slots), height, "data-tip": tip }),
    ];
  });
  const rules = ticks.map((tick) => horizontalRule(yOf(tick), `${tick}${unit}`));
  return canvas("div.chart", { height: height + 20, label }, [rules, marks, dateLabels(calendar, height + 16)]);
}

// `cellOf` gives each date its class of charts.css, and what that means.
function strip(calendar, label, cellOf) {
  const share = calendar.length > 150 ? 1 : 0.85;
  return canvas("div.strip", { height: 14, label }, calendar.map((date, slot) => {
    const [kind, meaning] = cellOf(date);
    const tip = `${date}: ${meaning}`;
    return shape(`rect.${kind}`, { ...inSlot(slot, calendar.length, share), height: 14, "data-tip": tip });
  }));
}

const stripDates = (calendar) => shape("svg", { height: 16 }, dateLabels(calendar, 12));

function validityStrip(calendar, valid) {
  return strip(calendar, "Days with enough data", (date) => {
    if (!(date in valid)) return ["none", "no data"];
    return valid[date] ? ["solid", "enough data"] : ["pale", "logged only in part"];
  });
}

const validityLegend = () => legend([["solid", "Enough data"], ["pale", "Logged only in part"], ["none", "No data"]]);

function weekGrid({ rows, hours, caption }) {
  const rowHeight = 24;
  const height = rows.length * rowHeight;
  const cells = rows.map((row, index) => [
    shape("text", { x: -6, y: (index + 0.65) * rowHeight, "text-anchor": "end" }, row.name),
    row.cells.map(({ level, tip }, slot) => {
      const place = { ...inSlot(slot, 24, 0.92), y: index * rowHeight, height: rowHeight - 2, rx: 2, "data-tip": tip };
      if (level === null) return shape("rect.target.grid", place);
      return shape("rect.solid", { ...place, "fill-opacity": 0.05 + 0.95 * level });
    }),
  ]);
  const labels = hours.map((hour, slot) => {
    const place = { x: across(slot / 24), y: height + 13 };
    return slot % 3 === 0 && shape(slot % 6 ? "text.wide-only" : "text", place, `${String(hour).padStart(2, "0")}:00`);
  });
  return canvas("div.chart", { height: height + 18, label: caption }, [cells, labels]);
}

const STRESS_MARKS = { base_rate: "hollow", personal: "solid", shared: "shared" };

function stressChart(calendar, days) {
  const height = 160;
  const slots = calendar.length;
  const radius = slots > 100 ? 2 : 3.5;
  const marks = calendar.map((date, slot) => {
    const day = days[date];
    if (!day) return null;
    const point = { cx: across((slot + 0.5) / slots), cy: height * (1 - day.value), r: radius };
    const report = { ...inSlot(slot, slots, 0.8), y: height + 10, height: 10 };
    return [
      shape(`circle.${STRESS_MARKS[day.basis] ?? "hollow"}`, point),
      day.stressed !== null && shape(day.stressed ? "rect.warm" : "rect.pale", report),
      shape("rect.target", { ...inSlot(slot, slots), height: height + 20, "data-tip": day.tip }),
    ];
  });
  return canvas("div.chart", { height: height + 40, label: "The chance of a stressed day" }, [
    [0, 25, 50, 75, 100].map((tick) => horizontalRule(height * (1 - tick / 100), `${tick}%`)),
    shape("text", { x: -6, y: height + 19, "text-anchor": "end" }, "Said"),
    marks,
    dateLabels(calendar, height + 36),
  ]);
}
