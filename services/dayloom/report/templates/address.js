// The address holds the person and the day that are shown, as in #person=ana&day=2024-05-06.

function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function goTo(place) {
  location.hash = new URLSearchParams(place).toString();
}

// In a notebook's frame a plain link would load the notebook, so the click is handled here.
function link(text, place, afterwards = () => {}) {
  function onclick(event) {
    event.preventDefault();
    goTo(place);
    afterwards();
  }
  return make("a", text, { href: `#${new URLSearchParams(place)}`, onclick });
}

function dayPlace(day) {
  return { ...readAddress(), day };
}

function scrollToDayChart() {
  document.getElementById("day")?.scrollIntoView();
}
