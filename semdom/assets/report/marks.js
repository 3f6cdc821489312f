// "Not a bug" marks, each the JSON of a finding's original and edited texts, as in semdom/runs/marks.py.
const STORE = `semdom marks ${location.pathname}`;
const markOf = (card) => JSON.stringify([card.row.original, editedTexts(card)]);
const marks = new Set(DATA.marks.map((mark) => JSON.stringify(mark)));
const isMarked = (card) => marks.size > 0 && Boolean(card.finding) && marks.has(markOf(card));

// The browser keeps the reader's clicks over a reload, where it allows a local page to.
let clicks = { unsaved: false, marked: {} };
try {
  clicks = JSON.parse(localStorage.getItem(STORE)) ?? clicks;
} catch {}
for (const [mark, on] of Object.entries(clicks.marked)) on ? marks.add(mark) : marks.delete(mark);

function setMark(mark, on) {
  on ? marks.add(mark) : marks.delete(mark);
  clicks.marked[mark] = on;
}

function marksChanged(unsaved) {
  clicks.unsaved = unsaved;
  try {
    localStorage.setItem(STORE, JSON.stringify(clicks));
  } catch {}
  showMarks();
}

function showMarks() {
  const marked = ALL_CARDS.filter(isMarked).length;
  const lines = [marked ? `${counted(marked, "finding")} marked.` : "Mark the findings that are not bugs."];
  if (marked && DATA.runs.length === 1) {
    const attacked = DATA.runs[0].rows.filter((row) => ["success", "failed"].includes(row.status)).length;
    const broken = new Set(ALL_CARDS.filter((card) => card.finding && !isMarked(card)).map((card) => card.row)).size;
    lines.push(`The rest break ${broken} of ${counted(attacked, "row")}.`);
  }
  lines.push("Save the marks into the run's folder, and replay, export and the CI gate leave those findings out.");
  byId("marked").textContent = lines.join(" ");
  byId("marks").classList.toggle("unsaved", clicks.unsaved);
}

function markButton(card, item) {
  const button = element("button", { type: "button" });
  const show = () => {
    button.ariaPressed = String(item.classList.toggle("marked", isMarked(card)));
    button.textContent = isMarked(card) ? "✓ Not a bug" : "Not a bug";
  };
  button.onclick = () => {
    setMark(markOf(card), !isMarked(card));
    marksChanged(true);
    show();
  };
  show();
  return button;
}

byId("save").onclick = () => {
  const entries = [...marks].map((mark) => JSON.parse(mark)).map(([original, adversarial]) => ({ original, adversarial }));
  const file = new Blob([`${JSON.stringify({ not_a_bug: entries }, null, 2)}\n`], { type: "application/json" });
  element("a", { href: URL.createObjectURL(file), download: "marks.json" }).click();
  marksChanged(false);
};

byId("load").onclick = () => byId("marks-file").click();
byId("marks-file").onchange = async ({ target }) => {
  const fields = (texts) => (typeof texts === "string" ? [texts] : [...texts]);
  try {
    const entries = JSON.parse(await target.files[0].text()).not_a_bug;
    const loaded = entries.map((entry) => JSON.stringify([fields(entry.original), fields(entry.adversarial)]));
    for (const mark of loaded) setMark(mark, true);
    marksChanged(clicks.unsaved);
    applyFilters();
  } catch {
    byId("marked").textContent = "That is not a marks file. Choose one that a report saved.";
  }
  target.value = "";
};
showMarks();
