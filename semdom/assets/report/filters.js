// The filters live in the address, so that Back, a reload and a copied link all keep them.
const PAGE = 20;
const form = byId("filters");
const isRejected = (card) => card.finding?.audit?.[0] === false;
const VIEWS = {
  findings: ["Findings", (card) => card.finding && !isRejected(card)],
  rejected: ["Rejected by the audit", isRejected],
  marked: ["Marked as not a bug", isMarked],
  held: ["Rows that held", (card) => card.row.status === "failed"],
  skipped: ["Rows not attacked", (card) => card.row.status === "skipped"],
  errors: ["Rows with an error", (card) => card.row.status === "error"],
  all: ["Everything", () => true],
};
const FIRST_VIEW = ALL_CARDS.some(VIEWS.findings[1]) ? "findings" : "all";
let matches = [];
let highlight = null;

function mostNaturalFirst(first, second) {
  if (!first.finding || !second.finding) return Number(!first.finding) - Number(!second.finding);
  return first.finding.order.map((value, index) => value - second.finding.order[index]).find(Boolean) ?? 0;
}

// Whole words, in order; * stands for the rest of a word. Scripts without spaces have no word ends to respect.
function wordPattern(query, wildcards) {
  const words = query.trim().split(/\s+/).filter(Boolean);
  const letter = "[\\p{L}\\p{M}\\p{N}]";
  const hasEnd = (character) => /[\p{L}\p{M}\p{N}]/u.test(character) && !/[\u0e00-\u0eff\u3040-\u9fff]/.test(character);
  const escaped = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['’]/g, "['’]");
  const source = (word) => (wildcards && /.\*$/.test(word) ? `${escaped(word.slice(0, -1))}${letter}*` : escaped(word));
  if (!words.length) return null;
  const before = hasEnd(words[0][0]) ? `(?<!${letter})` : "";
  const after = hasEnd(words.at(-1).at(-1)) ? `(?!${letter})` : "";
  return new RegExp(`(${before}${words.map(source).join("\\s+")}${after})`, "iu");
}

function selected({ run, members }) {
  const rows = new Map(DATA.runs[run].rows.map((row) => [row.id, row]));
  const cards = members.filter(([id]) => rows.has(id)).map(([id, place]) => {
    return { run, row: rows.get(id), finding: rows.get(id).findings[place] };
  });
  return cards.sort(mostNaturalFirst);
}

function applyFilters() {
  const state = new URLSearchParams(location.hash.slice(1));
  const selection = Object.hasOwn(DATA.selections, state.get("only")) && DATA.selections[state.get("only")];
  const view = Object.hasOwn(VIEWS, state.get("show")) ? state.get("show") : selection ? "all" : FIRST_VIEW;
  for (const field of form.elements) {
    const value = field.name === "show" ? view : state.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
  }
  const [pattern, kind, label, run] = [wordPattern(form.q.value, true), ...["kind", "label", "run"].map((key) => state.get(key))];
  matches = (selection ? selected(selection) : ALL_CARDS).filter((card) => VIEWS[view][1](card)
    && (!kind || card.finding?.kind === kind)
    && (!label || card.row.labels.includes(label))
    && (!run || DATA.runs[card.run].name === run)
    && (!pattern || [...card.row.original, ...editedTexts(card)].some((text) => pattern.test(text))));
  highlight = pattern ?? (selection ? wordPattern(selection.highlight, false) : null);

  const findings = matches.filter((card) => card.finding).length;
  const rows = counted(new Set(matches.map((card) => card.row)).size, "row");
  byId("count").textContent = findings && findings === matches.length ? `${counted(findings, "finding")} in ${rows}` : rows;
  byId("only").textContent = selection ? state.get("only") : "";
  byId("clear").hidden = !String(state);
  byId("empty").hidden = matches.length > 0;
  byId("empty").textContent = pattern
    ? "Nothing matches. The search looks for whole words: end one with * to match its start, or clear the filters."
    : "Nothing matches. Show everything, or clear the filters.";
  byId("examples").replaceChildren();
  showMore(PAGE);
}

function showMore(number) {
  const shown = byId("examples").childElementCount;
  byId("examples").append(...matches.slice(shown, shown + number).map((card) => cardItem(card, highlight)));
  byId("more").hidden = shown + number >= matches.length;
}

function setFilter({ name, value }) {
  const state = new URLSearchParams(location.hash.slice(1));
  // One step of Back undoes a search, not one letter of it.
  const isTyping = name === "q" && state.has("q");
  value ? state.set(name, value) : state.delete(name);
  history[isTyping ? "replaceState" : "pushState"](null, "", `#${state}`);
  applyFilters();
}

function fillOptions(select, options) {
  select.append(...options.map(([value, text]) => new Option(text, value)));
  select.parentNode.hidden = options.length < 3;
}

function toExamples() {
  byId("browser").scrollIntoView();
}

ALL_CARDS.sort(mostNaturalFirst);
const views = Object.entries(VIEWS).filter(([name, [, shows]]) => name === "marked" || ALL_CARDS.some(shows));
const labels = [...new Set(ALL_CARDS.flatMap((card) => card.row.labels))].sort();
fillOptions(form.show, views.map(([name, [text]]) => [name, text]));
fillOptions(form.kind, [["", "Any"], ...Object.entries(DATA.kinds)]);
fillOptions(form.label, [["", "Any"], ...labels.map((label) => [label, label])]);
fillOptions(form.run, [["", "Any"], ...DATA.runs.map(({ name }) => [name, name])]);

form.oninput = ({ target }) => setFilter(target);
form.onsubmit = (event) => event.preventDefault();
window.onpopstate = applyFilters;
byId("more").onclick = () => showMore(5 * PAGE);
byId("to-search").onclick = () => {
  toExamples();
  form.q.focus();
};
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", link.getAttribute("href"));
    applyFilters();
    toExamples();
    byId("count").focus({ preventScroll: true });
  };
}
for (const button of document.querySelectorAll(".unfold")) {
  button.onclick = () => {
    button.previousElementSibling.classList.remove("folded");
    button.remove();
  };
}
applyFilters();
if (location.hash.length > 1) toExamples();
