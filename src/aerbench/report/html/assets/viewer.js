// One episode. The address names it, so that a link can lead to it and Back closes it.

const viewer = byId("viewer");
const addressOf = (episode) => `#episode-${episode.arm}-${encodeURIComponent(episode.id)}`;
const loaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
let packed;

async function unpack(place) {
  await loaded;
  packed ??= byId("transcripts").textContent.split("\n");
  if (!packed[place]) return null;
  const bytes = Uint8Array.from(atob(packed[place]), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function facts(pairs) {
  const known = pairs.filter(([, value]) => value !== "–");
  const tiles = known.map(([name, value]) => element("p", "", element("small", "", name), element("b", "", value)));
  return element("div", "facts", tiles);
}

const scoreFacts = (scores = {}) => Object.entries(scores).map(([name, value]) => [words(name), figure(value, 3)]);

function overview(episode) {
  const notes = [`trial ${episode.trial}`, episode.id, episode.solved && "solved", episode.resumed && "resumed"];
  const measures = scoreFacts(episode.measures);
  return [
    element("p", "", outcomeLabel(episode), element("small", "", notes.filter(Boolean).join(" · "))),
    facts([
      ["score", episode.score === undefined ? "none" : figure(episode.score, 3)],
      ...scoreFacts(episode.scores),
      ["actions", figure(episode.actions)],
      ["tokens", figure(episode.tokens)],
      ["dollars", figure(episode.cost, 4)],
      ["seconds", figure(episode.seconds, 1)],
    ]),
    measures.length ? element("details", "folded", element("summary", "", "Other measures"), facts(measures)) : "",
    ...(episode.problems ?? []).map(warning),
  ];
}

function evidence(episode, files) {
  const run = arms[episode.arm].run;
  const folder = `${run}/episodes/${episode.id}`;
  if (!files) return [warning(`This report had no room for this transcript. It is in ${folder}/ledger.jsonl.`)];
  const promise = element("p", "note", "After ", element("code", "", "aer reveal"), ", its claim stands here beside the truth.");
  const unexplained = episode.score === undefined ? [] : [promise];
  const file = `${run}/revealed/explanations/${episode.id}.json`;
  const claims = files.explanation ? explanation(files.explanation, file) : unexplained;
  return [...claims, element("h3", "", "Timeline"), timeline(files.ledger, `${folder}/ledger.jsonl`)];
}

async function followAddress() {
  const address = location.hash;
  const place = address.startsWith("#episode-") ? episodes.findIndex((one) => addressOf(one) === address) : -1;
  if (place < 0) return viewer.close();
  const episode = episodes[place];
  byId("viewer-title").replaceChildren(armLabel(episode.arm), ` on ${episode.task}`);
  byId("viewer-body").replaceChildren(...overview(episode));
  if (!viewer.open) viewer.showModal();
  viewer.scrollTop = 0;
  const files = await unpack(place);
  if (location.hash === address) byId("viewer-body").replaceChildren(...overview(episode), ...evidence(episode, files));
}

function leaveAddress() {
  if (location.hash.startsWith("#episode-")) history.replaceState(null, "", "#episodes");
  viewer.close();
}

byId("close").addEventListener("click", leaveAddress);
viewer.addEventListener("cancel", leaveAddress);
viewer.addEventListener("click", (event) => event.target === viewer && event.offsetX < 0 && leaveAddress());
addEventListener("hashchange", followAddress);
followAddress();
