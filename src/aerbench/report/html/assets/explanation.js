// What an episode claimed beside what was true, and its first failing test.

const MARKS = new Map([[true, ["right", "✓ right"]], [false, ["wrong", "✗ wrong"]], [null, ["unjudged", "not scored"]]]);
const SIGNS = { same: " ", expected: "-", actual: "+" };
const BY_BEHAVIOUR = "Claims are judged by how they behave together, so one that reads like the truth is wrong when another claim disturbs it.";

function claimRow(claim) {
  const [state, mark] = MARKS.get(claim.right);
  const side = (text, absent) => element("td", "", text ? element("code", "", text) : element("small", "", absent));
  const claimed = claim.right === false && claim.claimed === claim.truth ? side("", "the same text") : side(claim.claimed, "no claim");
  const cells = [side(claim.truth, "nothing like it"), claimed];
  return element("tr", `is-${state}`, element("td", "mark", mark), cells);
}

function claimTable(kind, claims) {
  const judged = claims.filter((claim) => claim.right !== null);
  const wrong = judged.filter((claim) => !claim.right);
  const headings = ["", "What was true", "What it claimed"].map((text, place) => element("th", place ? "" : "mark", text));
  const rows = [false, true, null].flatMap((right) => claims.filter((claim) => claim.right === right)).map(claimRow);
  const table = element("table", "", element("thead", "", element("tr", "", headings)), element("tbody", "", rows));
  const count = `${judged.length - wrong.length} of ${judged.length} right`;
  const summary = element("summary", "", element("b", "", `${words(kind)}s`), " ", element("small", "", count));
  const folded = element("details", "claims", summary, element("div", "", table));
  folded.open = wrong.length > 0;
  return folded;
}

function failingTest(failure) {
  if (!failure) return [element("h3", "", "Hidden tests"), element("p", "note", "It passed them all.")];
  const [command, ...input] = failure.given.split("\n");
  const line = ([side, text]) => element("span", side, `${SIGNS[side]} ${text}`);
  const given = element("details", "folded", element("summary", "", "Its input"), element("pre", "", input.join("\n")));
  const key = element("small", "key", line(["expected", "expected"]), line(["actual", "its result"]));
  return [
    element("h3", "", `First failing test: ${failure.title}`),
    element("p", "tested", element("code", "", command), key),
    element("pre", "diff", failure.diff.map(line)),
    input.length ? given : "",
  ];
}

function explanation(found, file) {
  if (found.problem) return [warning(`${file} ${found.problem}.`)];
  const kinds = [...new Set(found.claims.map((claim) => claim.kind))];
  const tables = kinds.map((kind) => claimTable(kind, found.claims.filter((claim) => claim.kind === kind)));
  const why = found.claims.some((claim) => claim.right === false && claim.claimed) ? [element("p", "note", BY_BEHAVIOUR)] : [];
  return [...failingTest(found.failure), ...(tables.length ? [element("h3", "", "Claim and truth")] : []), ...why, ...graphs(found.edges), ...tables];
}
