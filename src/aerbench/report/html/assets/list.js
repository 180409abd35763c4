// The episodes, filtered, a page at a time.

const PAGE = 20;
const ORDERS = {
  task: () => 0,
  lowest: (one, next) => (one.score ?? 2) - (next.score ?? 2),
  highest: (one, next) => (next.score ?? -1) - (one.score ?? -1),
  longest: (one, next) => (next.seconds ?? -1) - (one.seconds ?? -1),
};
let chosen = episodes;

function episodeRow(episode) {
  const link = element("a", "", episode.task, episode.trial ? ` · trial ${episode.trial}` : "");
  link.href = addressOf(episode);
  const row = element(
    "tr",
    "",
    element("td", "", link),
    element("td", "", armLabel(episode.arm)),
    element("td", "wide", outcomeLabel(episode), episode.resumed && element("span", "tag", "resumed")),
    element("td", "right", episode.score === undefined ? "no score" : figure(episode.score, 3)),
    element("td", "right wide", figure(episode.actions)),
    element("td", "right wide", figure(episode.tokens)),
    element("td", "right wide", figure(episode.seconds, 1)),
  );
  row.addEventListener("click", (event) => event.target !== link && link.click());
  return row;
}

function showFrom(first) {
  const last = Math.min(first + PAGE, chosen.length);
  byId("rows").replaceChildren(...chosen.slice(first, last).map(episodeRow));
  byId("shown").textContent = last
    ? `${figure(first + 1)} to ${figure(last)} of ${figure(chosen.length)}`
    : "No episode matches.";
  Object.assign(byId("previous"), { disabled: !first, onclick: () => showFrom(first - PAGE) });
  Object.assign(byId("next"), { disabled: last === chosen.length, onclick: () => showFrom(last) });
}

function choose() {
  const [search, arm, outcome, order] = ["search", "arm", "outcome", "order"].map((id) => byId(id).value);
  const sought = search.trim().toLowerCase();
  const text = (one) => [one.id, one.task, arms[one.arm].name, ...(one.problems ?? [])].join("\n").toLowerCase();
  chosen = episodes
    .filter((one) => (!arm || one.arm === Number(arm)) && (!outcome || one.outcome === outcome))
    .filter((one) => !sought || text(one).includes(sought))
    .sort(ORDERS[order]);
  showFrom(0);
}

arms.forEach((arm, number) => byId("arm").add(new Option(arm.name, number)));
new Set(episodes.map((one) => one.outcome)).forEach((name) => byId("outcome").add(new Option(words(name), name)));
for (const id of ["search", "arm", "outcome", "order"]) byId(id).addEventListener("input", choose);
choose();
