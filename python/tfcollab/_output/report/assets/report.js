// Draws the charts, sorts the tables, switches the panels and finds TFs.
// Everything that is shown was worked out in Python.
"use strict";

const byId = (id) => document.getElementById(id);
const dataOf = (element) => JSON.parse(element.querySelector("script").textContent);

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

function drawCharts(root) {
  for (const chart of root.querySelectorAll(".chart")) {
    const { traces, layout } = dataOf(chart);
    chart.style.height = `${layout.height}px`;
    const buttons = ["zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"];
    Plotly.newPlot(chart, traces, { template: { layout: THEME }, ...layout }, {
      responsive: true,
      displaylogo: false,
      showSendToCloud: false,
      typesetMath: false,
      displayModeBar: chart.id === "map" || "hover",
      modeBarButtons: [buttons],
      toImageButtonOptions: { format: "svg" },
    });
    chart.on("plotly_click", ({ points: [point] }) => {
      if (point.data.meta === "select") select(point.customdata, true);
    });
  }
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
}

function select(key, scroll) {
  const [panel, template] = [byId("panel"), byId(`panel-${key}`)];
  if (!template) return;
  for (const chart of panel.querySelectorAll(".chart")) Plotly.purge(chart);
  panel.replaceChildren(template.content.cloneNode(true));
  drawCharts(panel);
  byId("chooser").value = key;
  for (const row of document.querySelectorAll("tr[data-select]")) {
    row.classList.toggle("chosen", row.dataset.select === String(key));
  }
  if (scroll) panel.closest("section").scrollIntoView();
}

// Each TF has an id, a name, a sentence, its cluster and, if it is drawn, a place on the map.
function enableSearch(box) {
  const tfs = dataOf(box).map(([id, name, says, key, x, y]) => ({ id, name, says, key, x, y }));
  const [input, answer, hints] = ["search", "found", "hints"].map(byId);
  input.addEventListener("input", () => {
    const typed = input.value.trim();
    const query = typed.toLowerCase();
    const where = (test) => tfs.filter((tf) => query && (test(tf.name) || test(tf.id)));
    const close = where((name) => name.toLowerCase().includes(query));
    const tf =
      where((name) => name === typed)[0] ??
      where((name) => name.toLowerCase() === query)[0] ??
      (close.length === 1 ? close[0] : null);
    hints.replaceChildren(...close.slice(0, 12).map((near) => new Option(near.id, near.name)));
    const otherwise = close.length ? `${close.length} TFs match.` : "No TF matches.";
    answer.textContent = tf ? `${tf.name} ${tf.says}` : query && otherwise;
    if (tf) select(tf.key, false);
    pointAt(byId("map"), tf);
  });
}

// Dots grow as the map is zoomed, and get their names once there is room.
function fitToZoom(map) {
  const [left, right] = map.layout.xaxis.range;
  const pixels = map.clientWidth / (right - left);
  const dots = map.data.flatMap((trace, at) => (trace.marker ? [at] : []));
  const size = Math.min(Math.max(0.6 * pixels, 3), 12);
  const named = pixels > map.layout.meta.name_width;
  Plotly.restyle(map, { "marker.size": size, mode: named ? "markers+text" : "markers" }, dots);
  Plotly.restyle(map, { "textfont.size": Math.min(Math.max(pixels, 7), 15) }, map.data.length - 1);
}

function pointAt(map, tf) {
  const labels = [];
  if (tf?.x != null) {
    const text = tf.name.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const look = { bgcolor: "#1c2733", font: { color: "#fff", size: 14 }, borderpad: 4, ax: 36, ay: -36 };
    labels.push({ text, x: tf.x, y: tf.y, ...look });
  }
  if (labels.length || map.layout.annotations?.length) Plotly.relayout(map, { annotations: labels });
}

function activate({ target }) {
  const [heading, row, button] = ["th", "[data-select]", "[data-step]"].map((s) => target.closest(s));
  if (heading) sortBy(heading);
  if (row) select(row.dataset.select, true);
  if (button) {
    const { options, selectedIndex } = byId("chooser");
    select(options[selectedIndex + Number(button.dataset.step)]?.value, false);
  }
}

document.addEventListener("click", activate);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("tr")) activate(event);
});
drawCharts(document);
if (byId("map")) {
  fitToZoom(byId("map"));
  byId("map").on("plotly_relayout", (change) => change.annotations || fitToZoom(byId("map")));
  enableSearch(byId("finder"));
}
if (byId("chooser")) {
  byId("chooser").addEventListener("change", ({ target }) => select(target.value, false));
  select(byId("chooser").value, false);
}
