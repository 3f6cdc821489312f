"use strict";
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const rows = JSON.parse(byId("rows").textContent);
const severalRuns = rows.some((row) => row.run !== rows[0].run);
let matches = [];

// Users' text only ever goes in as text nodes.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function searchable(row) {
  const pieces = row.fields.flatMap((field) => [...field, [" ", null]]);
  const swaps = pieces.filter(([, now]) => now !== null).map(([old, now]) => `${old} → ${now}`);
  const versions = [pieces.map(([old]) => old).join(""), pieces.map(([old, now]) => now ?? old).join("")];
  return [...versions, ...swaps, row.label, row.prediction, severalRuns ? row.run : ""].join("\n").toLowerCase();
}

function tableRow(row) {
  const piece = ([old, now]) => (now === null ? [old] : [element("del", "", old), " ", element("ins", "", now)]);
  const percent = (value) => (value === null ? "–" : `${(100 * value).toFixed(1)}%`);
  const won = row.status === "success";
  const remarks = [severalRuns && row.run, won ? row.verdict : `${row.status}: ${row.reason}`].filter(Boolean);
  const changed = row.prediction !== null && row.prediction !== row.label;
  return element("tr", "",
    element("td", "n", row.id),
    element("td", "text", ...row.fields.map((field) => element("div", "", ...field.flatMap(piece))),
      element("div", "quiet", remarks.join(" · "))),
    element("td", "", changed ? `${row.label} → ${row.prediction}` : row.label ?? "–"),
    element("td", "", row.confidence.slice(0, won ? 2 : 1).map(percent).join(" → ")),
    element("td", "n", row.queries));
}

function showMore() {
  const shown = byId("examples").childElementCount;
  byId("examples").append(...matches.slice(shown, shown + PAGE).map(tableRow));
  byId("more").hidden = shown + PAGE >= matches.length;
}

function filter() {
  const query = byId("search").value.trim().toLowerCase();
  const status = byId("status").value;
  matches = rows.filter((row) => !status || row.status === status || row.verdict === status)
    .filter((row) => !query || (row.searchable ??= searchable(row)).includes(query));
  byId("count").textContent = `${matches.length} of ${rows.length} rows`;
  byId("examples").replaceChildren();
  showMore();
}

byId("search").addEventListener("input", filter);
byId("status").addEventListener("change", filter);
byId("more").addEventListener("click", showMore);
for (const chip of document.querySelectorAll("[data-search]")) {
  chip.addEventListener("click", () => {
    byId("search").value = chip.dataset.search;
    byId("search").scrollIntoView();
    filter();
  });
}
if (!rows.some((row) => row.status === "success")) byId("status").value = "";
filter();
