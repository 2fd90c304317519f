// Shows the page that the address names.

const EVERYONE = -1;
let shownIndex = null;
let shownDayChart = null;

function showTitled({ title, period }, sections) {
  document.title = present([title, period]).join(", ");
  showPage(title, period, sections);
}

function showPerson(index) {
  const person = readJson(`person-${index}`);
  shownDayChart = person.day_charts && new DayChart(person);
  showTitled(person, personSections(person, shownDayChart));
  if (data.group) main.prepend(make("nav.on-screen", link("‹ Everyone", {})));
}

function route() {
  const { person, day } = readAddress();
  const index = data.group ? data.names.indexOf(person) : 0;
  if (index !== shownIndex) {
    shownIndex = index;
    shownDayChart = null;
    hideTooltip();
    if (index === EVERYONE) {
      showTitled(data.group, groupSections(data.group));
    } else {
      showPerson(index);
    }
    scrollTo(0, 0);
  }
  shownDayChart?.show(day);
}

addEventListener("hashchange", route);
addEventListener("resize", () => shownDayChart?.drawAxis());
route();
if (readAddress().day) scrollToDayChart();
