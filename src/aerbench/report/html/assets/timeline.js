// A ledger's events, as rows whose bodies are built when they are opened.

const TURNS_OPENED = 60;

function asText(value) {
  if (typeof value === "string" || value == null) return value ?? "";
  if (typeof value.base64 === "string") return `Not UTF-8. In base64: ${value.base64}`;
  return JSON.stringify(value, null, 1);
}

function block(label, value, className = "") {
  const text = asText(value);
  return text ? [element("small", "", label), element("pre", className, text)] : [];
}

function folded(label, text) {
  const summary = element("summary", "", `${label}, ${figure(text.length)} characters`);
  return element("details", "folded", summary, element("pre", "", text));
}

function callBlock(call) {
  let shown = call.arguments;
  try {
    const values = Object.values(JSON.parse(shown));
    if (values.length === 1 && typeof values[0] === "string") shown = values[0];
  } catch {
    // A model's arguments may not be JSON, and are then shown as they were written.
  }
  return block(`calls ${call.name}`, shown || "(no arguments)");
}

function messageBlocks(message, label) {
  return [
    ...block("reasoning", message.reasoning, "prose reasoning"),
    ...block(label, message.text, "prose"),
    ...(message.calls ?? []).flatMap(callBlock),
  ];
}

function givenBlocks(message) {
  if (message.role === "tool") return block(`result of ${message.answers?.name ?? "a call"}`, message.text);
  if (message.role === "assistant") return messageBlocks(message, "earlier reply");
  return [folded(`${message.role} message`, asText(message.text))];
}

function modelTurn({ usage, messages = [], reply = {}, estimated }) {
  const cached = usage.cached_tokens ? ` (${figure(usage.cached_tokens)} cached)` : "";
  const cost = usage.cost == null ? "" : `, $${figure(usage.cost, 4)}`;
  const tokens = `${figure(usage.input_tokens)} in${cached}, ${figure(usage.output_tokens)} out`;
  const aside = `${estimated ? "about " : ""}${tokens}${cost}`;
  return {
    gist: reply.text || (reply.calls ?? []).map((call) => call.name).join(", "),
    aside,
    body: () => [...messages.flatMap(givenBlocks), ...messageBlocks(reply, "says")],
  };
}

const streams = (output) => [...block("stdout", output.stdout), ...block("stderr", output.stderr)];

function fileBlocks(label, files) {
  return Object.entries(files ?? {}).flatMap(([name, hex]) => block(`${label} ${name}, in hex`, hex));
}

function command({ tool, input: { files, ...rest }, output }) {
  return {
    gist: `${tool} ${rest.args.join(" ")}`,
    aside: `status ${output.status}`,
    body: () => [
      ...block("input", JSON.stringify(rest)),
      ...fileBlocks("given", files),
      ...streams(output),
      ...fileBlocks("left", output.files),
    ],
  };
}

// An object or a list that holds no other stays on one line, so that rows read as a table.
function laidOut(value, indent = "") {
  const nests = (inner) => inner !== null && typeof inner === "object";
  if (!nests(value) || !Object.values(value).some(nests)) return JSON.stringify(value);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const label = (name) => (Array.isArray(value) ? "" : `${JSON.stringify(name)}: `);
  const lines = Object.entries(value).map(([name, inner]) => `${indent}  ${label(name)}${laidOut(inner, `${indent}  `)}`);
  return `${open}\n${lines.join(",\n")}\n${indent}${close}`;
}

function readable(output) {
  try {
    return laidOut(JSON.parse(output));
  } catch {
    return output;
  }
}

function typedCall({ tool, input, output }) {
  const given = Object.entries(input).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return {
    gist: `${tool}(${given.join(", ")})`,
    aside: output.status ? `error ${output.status}` : "ok",
    failed: Boolean(output.status),
    body: () => [
      ...block("arguments", laidOut(input)),
      ...block("result", readable(output.stdout)),
      ...block("error", readable(output.stderr)),
      ...fileBlocks("left", output.files),
    ],
  };
}

function action(event) {
  return { kind: `action ${event.evidence}`, ...(Array.isArray(event.input.args) ? command : typedCall)(event) };
}

function nextEpisode({ outcome, spent, carry = {}, problems = [] }) {
  const files = Object.keys(carry);
  return {
    gist: `${words(outcome)}, carrying ${files.join(", ") || "nothing"}`,
    aside: spent && `actions so far: ${figure(spent.actions)}`,
    body: () => [...block("carried", files.join("\n")), ...block("spent so far", spent), ...problems.map(warning)],
  };
}

function shell(event) {
  return {
    gist: event.command,
    aside: event.stopped ? `stopped: ${event.stopped}` : `status ${event.status}`,
    body: () => [...block("command", event.command), ...streams(event)],
  };
}

function other({ n, kind, seconds, ...details }) {
  const { text, reason, resource, outcome, task, files } = details;
  return { gist: text ?? reason ?? resource ?? outcome ?? task ?? files?.join(" "), body: () => block("", details) };
}

function step({ n, kind, seconds, ...details }) {
  const states = (one) => [one.authorization_state, one.verification_result, one.commit_state, one.rollback_state];
  const operations = details.operations.map((one) => `${one.proposed_operation}: ${states(one).filter(Boolean).join(", ")}`);
  return { gist: operations.join("; "), body: () => block("", details) };
}

const READERS = new Map([["model", modelTurn], ["step", step], ["action", action], ["shell", shell], ["next_episode", nextEpisode]]);

function eventRow(event, opened) {
  const { kind = words(event.kind), gist, aside, failed, body } = (READERS.get(event.kind) ?? other)(event);
  const summary = element(
    "summary",
    "",
    element("time", "", `${figure(event.seconds ?? 0, 1)} s`),
    element("span", "kind", kind),
    element("code", "", asText(gist).slice(0, 300)),
    element("small", "", aside),
  );
  const row = element("details", `event ${READERS.has(event.kind) ? event.kind : ""}`, summary);
  row.classList.toggle("failed", Boolean(failed));
  const fill = () => row.children.length === 1 && row.append(element("div", "", body()));
  row.addEventListener("toggle", fill);
  if (opened) {
    fill();
    row.open = true;
  }
  return row;
}

function eventRows(lines, file) {
  const rows = [];
  let turns = 0;
  let damaged = false;
  for (const line of lines.split("\n").filter(Boolean)) {
    try {
      const event = JSON.parse(line);
      if (typeof event.kind !== "string") throw new TypeError("not an event");
      rows.push(eventRow(event, event.kind === "model" && turns++ < TURNS_OPENED));
      damaged = false;
    } catch {
      if (!damaged) rows.push(warning(`${file} is damaged here, and what can't be read is left out.`));
      damaged = true;
    }
  }
  return rows;
}

function timeline(ledger, file) {
  if (ledger.problem) return warning(`${file} ${ledger.problem}.`);
  if (!ledger.head && !ledger.cut) return warning(`${file} is empty.`);
  const list = element("div", "timeline");
  const rows = [...eventRows(ledger.head, file), ...cutNotice(ledger, file), ...eventRows(ledger.tail, file)];
  for (const row of rows) list.append(row);
  return list;
}

function cutNotice(excerpt, file) {
  return excerpt.cut ? [warning(`${figure(excerpt.cut)} bytes are cut here. ${file} has the rest.`)] : [];
}
