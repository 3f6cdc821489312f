// A card shows one finding, or one row as it is: { run, row, finding }.
const DATA = JSON.parse(document.getElementById("data").textContent);
const CONTEXT = 110;
const byId = (id) => document.getElementById(id);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Users' text only ever goes in as text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A field as [untouched text, null] and [old, new]. Offsets count code points, as Python's do.
function pieces({ row, finding }, field) {
  const letters = Array.from(row.original[field]);
  const found = [];
  let done = 0;
  for (const [where, start, end, now] of finding?.edits ?? []) {
    if (where !== field) continue;
    found.push([letters.slice(done, start).join(""), null], [letters.slice(start, end).join(""), now]);
    done = end;
  }
  return [...found, [letters.slice(done).join(""), null]];
}

function editedTexts(card) {
  card.edited ??= card.row.original.map((_, field) => pieces(card, field).map(([old, now]) => now ?? old).join(""));
  return card.edited;
}

function highlighted(text, pattern) {
  if (!pattern) return [text];
  return text.split(pattern).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

// A long untouched stretch keeps what is next to an edit or a highlight, and folds the rest.
function folded(text, keepHead, keepTail) {
  if (text.length < 3 * CONTEXT) return [text];
  const head = keepHead ? text.slice(0, CONTEXT).replace(/ \S*$/, " ") : "";
  const tail = keepTail ? text.slice(-CONTEXT).replace(/^\S* /, " ") : "";
  const hidden = text.slice(head.length, text.length - tail.length);
  const unfold = element("button", { type: "button", title: "Show the whole text" }, "…");
  unfold.ariaLabel = unfold.title;
  unfold.onclick = () => unfold.parentNode.replaceChildren(...unfold.parentNode.whole);
  return hidden ? [head, unfold, tail] : [text];
}

function fieldLine(card, field, pattern) {
  const visible = (text) => (text.trim() ? text : text.replace(/\s/g, "␣"));
  const nodes = () => pieces(card, field).flatMap(([old, now]) => {
    if (now === null) return highlighted(old, pattern);
    return [old && element("del", {}, visible(old)), now && element("ins", {}, visible(now))].filter(Boolean);
  });
  const short = nodes().flatMap((node, index, all) => {
    if (typeof node !== "string") return [node];
    return folded(node, index > 0 || all.length === 1, index < all.length - 1);
  });
  const { columns } = DATA.runs[card.run];
  const name = columns.length > 1 ? [element("span", { className: "field" }, `${columns[field]}:`)] : [];
  return element("div", { className: "text" }, ...name, element("span", { dir: "auto", whole: nodes() }, ...short));
}

function remarks({ run, row, finding }) {
  const percent = (value) => (value > 0.995 ? ">99%" : value < 0.005 ? "<1%" : `${Math.round(100 * value)}%`);
  // A model that gives only labels has no confidence to show, and one number cannot speak for several labels.
  const { several } = DATA.runs[run];
  const confidence = [row.confidence, ...(finding ? [finding.confidence] : [])];
  const states = { failed: "held", skipped: "not attacked", error: "error" };
  const [sound, reason] = finding?.audit || [];
  const verdict = sound ? "passed the audit" : `${sound === null ? "not judged" : "rejected"} by the audit: ${reason}`;
  return [
    several && finding && `labelled ${row.labels.join(", ")}`,
    !several && !confidence.includes(null) && confidence.map(percent).join("\u00a0→\u00a0"),
    finding && (DATA.kinds[finding.kind] ?? finding.kind).toLowerCase(),
    finding?.audit && verdict,
    row.status === "skipped" && row.answer && `answered ${row.answer}`,
    row.reason && `${states[row.status]}: ${plainly(row.reason)}`,
    DATA.runs.length > 1 && DATA.runs[run].name,
    `row\u00a0${row.id}`,
  ].filter(Boolean);
}

function plainly(reason) {
  const words = {
    "the budget was spent": "the search used all its tries",
    "the search stalled": "further edits brought it no closer",
    "no candidates were left": "there were no more edits to try",
  };
  return words[reason] ?? reason.replace(/^the victim/, "the model");
}

function cardItem(card, pattern) {
  // Long class names break at their underscores.
  const parts = (card.finding?.outcome ?? card.row.labels.join(", ")).split(/(?<=_)/);
  const outcome = element("span", { className: "outcome" }, ...parts.flatMap((part) => [part, element("wbr", {})]));
  const text = element("div", {}, ...card.row.original.map((_, field) => fieldLine(card, field, pattern)));
  const item = element("li", {}, text, element("div", { className: "quiet" }, outcome, ["", ...remarks(card)].join(" · ")));
  if (card.finding) item.append(markButton(card, item));
  return item;
}

const ALL_CARDS = DATA.runs.flatMap(({ rows }, run) => rows.flatMap((row) => {
  return row.findings.length ? row.findings.map((finding) => ({ run, row, finding })) : [{ run, row }];
}));
