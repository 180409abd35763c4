// The true graph beside the claimed one. Both have their nodes in the same places: causes on the left, effects on the right.

const ROW = 16;

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function graphs(edges) {
  if (!edges?.length) return [];
  const [sources, targets] = ["source", "target"].map((end) => [...new Set(edges.map((edge) => edge[end]))]);
  const height = ROW * Math.max(sources.length, targets.length);
  const places = (names) => new Map(names.map((name, place) => [name, (height * (place + 0.5)) / names.length]));
  const [left, right] = [places(sources), places(targets)];
  const labels = (column, x, side) => [...column].map(([name, y]) => shape("text", { x, y: y + 4, class: side }, name));
  const line = (edge) => {
    const ends = { x1: "38%", x2: "72%", y1: left.get(edge.source), y2: right.get(edge.target) };
    return shape("line", { ...ends, class: edge.right ? "is-right" : "is-wrong" }, shape("title", {}, `${edge.source} → ${edge.target}`));
  };
  const drawn = (title, shown) => {
    const lines = [true, false].flatMap((right) => shown.filter((edge) => edge.right === right)).map(line);
    const picture = shape("svg", { height, role: "img", "aria-label": title }, ...lines, ...labels(left, "37%", "left"), ...labels(right, "73%", "start"));
    return element("figure", "", element("figcaption", "", title), picture);
  };
  const [truth, claimed] = ["is_true", "is_claimed"].map((side) => edges.filter((edge) => edge[side]));
  const count = `${edges.filter((edge) => edge.right).length} of ${truth.length} edges found, ${claimed.filter((edge) => !edge.right).length} claimed wrongly`;
  const both = element("div", "graphs", drawn("True: red was missed", truth), drawn("Claimed: red is wrong", claimed));
  return [element("details", "claims", element("summary", "", element("b", "", "Graph"), " ", element("small", "", count)), both)];
}
