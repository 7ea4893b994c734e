// What every report does: it draws charts, fits and sorts tables, and keeps a choice in the address.
"use strict";

const FIRST_ROWS = 12;

const byId = (id) => document.getElementById(id);
const dataOf = (holder) => JSON.parse(holder.querySelector("script").textContent);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Strings among the children become text, and never markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}
const tag = (name, attributes = {}, ...children) => filled(document.createElement(name), attributes, children);

// The reverse of packed in parts.py.
async function unpacked({ kind, deflated }) {
  const text = atob(deflated);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const body = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
  if (kind === "json") return body.json();
  return new { u2: Uint16Array, u4: Uint32Array, f8: Float64Array }[kind](await body.arrayBuffer());
}

// Calls back now, and whenever the width changes.
function onWidth(node, callback) {
  let width;
  const check = () => node.isConnected && node.clientWidth !== width && callback((width = node.clientWidth));
  new ResizeObserver(() => requestAnimationFrame(check)).observe(node);
  check();
}

const AXIS = {
  automargin: true,
  zeroline: false,
  gridcolor: "#edf0f3",
  title: { standoff: 8, font: { size: 12 } },
};
const THEME = {
  font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1c2733" },
  margin: { l: 10, r: 10, t: 24, b: 10 },
  hovermode: "closest",
  hoverlabel: { bgcolor: "#fff", bordercolor: "#b9c4ce", font: { color: "#1c2733" }, align: "left" },
  showlegend: false,
  xaxis: AXIS,
  yaxis: AXIS,
};

function drawChart(chart) {
  const { traces, layout } = dataOf(chart);
  // On a phone, dragging must scroll the page, and a legend has no room at the side.
  const legend = { ...layout.legend, orientation: "h", x: 0, y: 1, yanchor: "bottom" };
  legend.title = { ...legend.title, side: "top" };
  const height = layout.height + (layout.showlegend ? 70 : 0);
  const narrow = chart.clientWidth < 450 ? { dragmode: false, legend, height } : {};
  chart.style.height = `${narrow.height ?? layout.height}px`;
  Plotly.newPlot(chart, traces, { template: { layout: THEME }, ...layout, ...narrow }, {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    typesetMath: false,
    displayModeBar: narrow.legend ? false : "hover",
    modeBarButtons: [["zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
    toImageButtonOptions: { format: "svg" },
  });
  chart.on("plotly_click", ({ points: [point] }) => {
    if (point.data.meta === "select") choose(point.customdata);
  });
}

// A long table is folded, and one too wide for its place gives each row several lines.
function fitTable(box) {
  const { tHead, tBodies: [{ rows }] } = box.firstChild;
  const labels = [...tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const row of rows) labels.forEach((label, at) => (row.cells[at].dataset.label = label));
  if (rows.length > FIRST_ROWS + 3) {
    box.classList.add("folded");
    const texts = [`Show ${count(rows.length - FIRST_ROWS, "more row")}`, "Show fewer"];
    const button = tag("button", { type: "button", class: "more" }, texts[0]);
    button.onclick = () => {
      button.textContent = texts[Number(!box.classList.toggle("folded"))];
      if (box.matches(".folded")) box.scrollIntoView({ block: "nearest" });
      restack(box);
    };
    box.append(button);
  }
  onWidth(box, () => restack(box));
}

function restack(box) {
  box.classList.remove("stacked");
  box.classList.toggle("stacked", box.firstChild.offsetWidth > box.clientWidth + 1);
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (cell) => parseFloat(cell.replaceAll(",", ""));
  const compare = heading.classList.contains("number")
    ? (a, b) => number(a) - number(b)
    : new Intl.Collator("en", { numeric: true }).compare;
  // Empty cells go last in both directions.
  const order = (a, b) => (a && b ? sign * compare(a, b) : !a - !b);
  body.append(...[...body.rows].sort((a, b) => order(text(a), text(b))));
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  restack(heading.closest(".table"));
}

function findRows(finder) {
  const word = finder.firstChild.value.trim().toLowerCase();
  let found = 0;
  for (const box of (finder.closest("section") ?? document).querySelectorAll(".table")) {
    box.classList.toggle("searched", Boolean(word));
    for (const row of box.firstChild.tBodies[0].rows) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(word));
      found += !row.hidden;
    }
    restack(box);
  }
  finder.lastChild.textContent = word && `Found in ${count(found, "row")}.`;
}

function enliven(root) {
  root.querySelectorAll(".table").forEach(fitTable);
  root.querySelectorAll(".chart").forEach(drawChart);
}

function replace(holder, ...content) {
  for (const chart of holder.querySelectorAll(".chart")) Plotly.purge(chart);
  holder.replaceChildren();
  enliven(filled(holder, {}, content));
}

// A choice is a key, which stands in the address after the #. So Back undoes it, and it can be sent.
const address = (key) => `#${encodeURIComponent(key).replace(/%3D|%3A|%2C/g, decodeURIComponent)}`;
let showChoice = () => {};

function chosenKey() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1); // An address that was cut short.
  }
}

function choose(key) {
  if (String(key) !== chosenKey()) history.pushState(null, "", address(key));
  showChoice()?.scrollIntoView();
}

// `show` displays the choice of a key, and returns the place to scroll to.
function followAddress(show) {
  showChoice = () => {
    const [key, place] = [chosenKey(), show(chosenKey())];
    for (const row of document.querySelectorAll("tr[data-select]")) {
      row.classList.toggle("chosen", row.dataset.select === key);
    }
    return place;
  };
  addEventListener("hashchange", showChoice);
  showChoice()?.scrollIntoView();
}

function showPanel(key) {
  const [chooser, known] = [byId("chooser"), byId(`panel-${key}`)];
  chooser.value = known ? key : chooser.options[0].value;
  replace(byId("panel"), byId(`panel-${chooser.value}`).content.cloneNode(true));
  document.querySelectorAll(".finder").forEach(findRows);
  return known && chooser.closest("section");
}

function activate(event) {
  const nearest = (selector) => event.target.closest(selector);
  const [heading, chosen, step, menu] = ["th", "[data-select]", "[data-step]", "nav a"].map(nearest);
  if (event.ctrlKey || event.metaKey) return;
  if (heading?.querySelector("button")) sortBy(heading);
  // Someone who drags across a row wants to copy from it.
  const isCopying = !getSelection().isCollapsed && chosen?.contains(getSelection().anchorNode);
  if (chosen && !isCopying) choose(chosen.dataset.select);
  if (step) {
    const { options, selectedIndex } = byId("chooser");
    const next = options[selectedIndex + Number(step.dataset.step)];
    if (next) choose(next.value);
  }
  if (menu) byId(menu.hash.slice(1)).scrollIntoView();
  if (chosen || menu) event.preventDefault();
}

document.addEventListener("click", activate);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("tr")) activate(event);
});
document.addEventListener("change", ({ target }) => target.id === "chooser" && choose(target.value));
document.addEventListener("input", ({ target }) => target.matches(".finder input") && findRows(target.parentNode));
enliven(document);
if (byId("panel")) followAddress(showPanel);
