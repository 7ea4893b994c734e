// The two drawings: a few TFs with their links and genes, and the map of the clusters.
// Names have rows or cells of their own, so none can collide, at any width.
"use strict";

const ROW = 21;
const TF_ROW = 30;
const CELL = { width: 140, height: 146, ring: 72 };
const MAP_ROWS = 4;
const MOST_DOTS = 40;

const shape = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
const choice = (key) => ({ href: address(key), "data-select": key });
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `bold 13px ${THEME.font.family}`;

function fitted(text, room) {
  const letters = [...text].slice(0, 80);
  if (ruler.measureText(text).width <= room) return text;
  while (letters.length > 1 && ruler.measureText(`${letters.join("")}…`).width > room) letters.pop();
  return `${letters.join("")}…`;
}

// TFs stand in a column, with their links as arcs on the left and their genes on the right.
function drawNetwork(run, tfs, genes, asked, width) {
  const widest = (names, share) => Math.min(Math.max(0, ...names.map((name) => ruler.measureText(name).width)), share * width);
  const [tfRoom, geneRoom] = [widest(tfs.map(run.tfName), 0.26), widest(genes.map(run.name), 0.27)];
  const height = Math.max(TF_ROW * tfs.length, ROW * (genes.length || 12));
  const tfStep = Math.min(height / tfs.length, 2.5 * TF_ROW);
  const tfY = (at) => height / 2 + (at - (tfs.length - 1) / 2) * tfStep;
  const left = genes.length ? Math.min(0.2 * width, 20 + 16 * tfs.length) : 0.45 * width;
  const [right, geneX] = [left + tfRoom + 16, width - geneRoom - 12];
  const lines = [];
  const nodes = new Map();
  const join = (a, b, attributes, ...title) => lines.push({ ends: [a, b], line: shape("path", attributes, title) });
  const node = (key, gene, kind, ...parts) => {
    const look = { ...choice(`gene=${run.ids[gene]}`), class: gene === asked ? `${kind} asked` : kind };
    nodes.set(key, shape("a", look, shape("title", {}, fullName(run, gene)), parts));
  };

  const heaviest = Math.max(...tfs.flatMap((a) => tfs.map((b) => run.links[a].get(b) ?? 0)));
  tfs.forEach((tf, at) => {
    const y = tfY(at);
    const box = shape("rect", { x: left, y: y - 11, width: right - left, height: 22, rx: 11 });
    node(tf, run.tfGenes[tf], "tf", box, shape("text", { x: (left + right) / 2, y: y + 4.5 }, fitted(run.tfName(tf), tfRoom)));
    tfs.slice(0, at).forEach((other, above) => {
      const weight = run.links[tf].get(other);
      if (!weight) return;
      const reach = (left - 4) * ((at - above) / (tfs.length - 1)) ** 0.7;
      const d = `M${left},${y} A${reach},${(y - tfY(above)) / 2} 0 0 1 ${left},${tfY(above)}`;
      join(tf, other, { class: "link", d, "stroke-width": 0.5 + 2.5 * (weight / heaviest) ** 2 });
    });
  });

  // Each gene lies level with the TFs that list it, so that few lines cross.
  const placed = genes.map((gene) => {
    const entries = run.listedBy[gene].filter(({ tf }) => tfs.includes(tf));
    return { gene, entries, level: entries.reduce((sum, { tf }) => sum + tfs.indexOf(tf), 0) / (entries.length || 1) };
  });
  placed.sort((a, b) => a.level - b.level).forEach(({ gene, entries }, at) => {
    const [y, middle] = [((at + 0.5) * height) / genes.length, (right + geneX) / 2];
    const label = shape("text", { x: geneX + 9, y: y + 4.5 }, fitted(run.name(gene), geneRoom));
    node(`gene ${gene}`, gene, "gene", shape("circle", { cx: geneX, cy: y, r: 4 }), label);
    for (const { tf, score } of entries) {
      const from = tfY(tfs.indexOf(tf));
      const d = `M${right},${from} C${middle},${from} ${middle},${y} ${geneX},${y}`;
      join(tf, `gene ${gene}`, { class: score < 0 ? "lists negative" : "lists", d });
    }
  });

  const stress = (key) => {
    const near = new Set(lines.flatMap(({ ends }) => (ends.includes(key) ? ends : []))).add(key);
    for (const { ends, line } of lines) line.classList.toggle("near", ends.includes(key));
    for (const [other, drawn] of nodes) drawn.classList.toggle("near", near.has(other));
  };
  for (const [key, drawn] of nodes) {
    drawn.onpointermove = drawn.onfocus = () => stress(key);
    drawn.onpointerleave = drawn.onblur = () => stress(null);
  }
  return shape("svg", { width, height }, lines.map(({ line }) => line), [...nodes.values()]);
}

function fullName(run, gene) {
  return run.name(gene) === run.ids[gene] ? run.ids[gene] : `${run.name(gene)} (${run.ids[gene]})`;
}

function ring(run, { cluster, members, colour }) {
  const [tfs, half] = [members.slice(0, MOST_DOTS), CELL.ring / 2];
  const radius = Math.min(14 + 1.3 * tfs.length, half - 5);
  const places = tfs.map((_, at) => [Math.sin, Math.cos].map((f) => -radius * f((2 * Math.PI * at) / tfs.length)));
  const links = tfs.flatMap((a, i) => tfs.slice(0, i).map((b, j) => (run.links[a].has(b) ? `M${places[i]}L${places[j]}` : "")));
  return shape(
    "svg",
    { width: CELL.ring, height: CELL.ring, viewBox: [-half, -half, CELL.ring, CELL.ring].join(" ") },
    shape("circle", { r: radius + 4, fill: "#fff" }),
    shape("path", { d: links.join(""), stroke: colour, opacity: 0.3 }),
    places.map(([cx, cy]) => shape("circle", { cx, cy, r: Math.min(4.5, (2.8 * radius) / tfs.length), fill: colour })),
    shape("text", { y: 4, fill: "currentColor", stroke: "#fff", "stroke-width": 4, "paint-order": "stroke" }, cluster),
  );
}

// By cluster, the summed weights of its links to each of the others.
function linksBetween(run, clusters) {
  const ties = new Map(clusters.map((cluster) => [cluster, new Map()]));
  for (const [cluster, own] of ties) {
    for (const [tf, weight] of cluster.members.flatMap((member) => [...run.links[member]])) {
      const other = run.clusterOf.get(tf);
      if (other !== cluster && ties.has(other)) own.set(other, (own.get(other) ?? 0) + weight);
    }
  }
  return ties;
}

// The most credible cluster that is left takes the first free cell, and draws its partners near.
function placeClusters(partners, cells) {
  const places = new Map();
  const place = (cluster, beside) => {
    if (places.has(cluster)) return;
    const cost = ({ x, y }) => (beside ? Math.hypot(x - beside.x, y - beside.y) + 0.2 * y : 0);
    const nearest = cells.reduce((best, cell) => (cost(cell) < cost(best) ? cell : best));
    places.set(cluster, cells.splice(cells.indexOf(nearest), 1)[0]);
    for (const [a, b] of partners) if (b && (a === cluster || b === cluster)) place(a === cluster ? b : a, nearest);
  };
  for (const cluster of partners.keys()) place(cluster);
  return places;
}

function drawMap(run, map, rows = MAP_ROWS) {
  const columns = Math.max(Math.floor(map.clientWidth / CELL.width), 3);
  const [width, clusters] = [map.clientWidth / columns, run.clusters.slice(0, rows * columns)];
  const ties = linksBetween(run, clusters);
  const partners = new Map([...ties].map(([cluster, own]) => [cluster, [...own].sort((a, b) => b[1] - a[1])[0]?.[0]]));
  const cells = clusters.map((_, at) => ({ x: (at % columns) * width, y: Math.floor(at / columns) * CELL.height }));
  const places = placeClusters(partners, cells);
  const lines = [...partners].map(([a, b]) => {
    if (!b) return null;
    const [from, to] = [a, b].map((end) => ({ x: places.get(end).x + width / 2, y: places.get(end).y + CELL.ring / 2 }));
    // A line to a far cluster is bent, or it would seem to join those that it passes.
    const bend = Math.hypot(to.x - from.x, to.y - from.y) > 1.7 * width ? 0.45 * width : 0;
    const d = `M${from.x},${from.y} Q${(from.x + to.x) / 2 + bend},${(from.y + to.y) / 2 - bend} ${to.x},${to.y}`;
    return shape("path", { d, fill: "none", "stroke-width": 2 });
  });
  const tiles = clusters.map((cluster) => {
    const [{ x, y }, tfs] = [places.get(cluster), cluster.members.slice(0, 3).map(run.tfName).join(", ")];
    const look = { style: `left: ${x}px; top: ${y}px; width: ${width}px`, title: `${clusterTitle(cluster)}\n${tfs}` };
    const labels = [cluster.name, tfs].filter(Boolean).map((text) => tag("span", {}, text));
    return tag("a", { ...choice(`cluster=${cluster.cluster}`), ...look }, ring(run, cluster), labels);
  });
  map.style.height = `${Math.ceil(clusters.length / columns) * CELL.height}px`;
  map.replaceChildren(shape("svg", {}, lines), ...tiles);
  byId("more-clusters")?.remove();
  if (clusters.length === run.clusters.length) return;
  const button = tag("button", { type: "button" }, "Show more");
  button.onclick = () => drawMap(run, map, 2 * rows);
  const said = `The ${clusters.length} most credible of ${count(run.clusters.length, "cluster")}.`;
  map.after(tag("div", { id: "more-clusters", class: "controls" }, tag("span", { class: "note" }, said), button));
}

function clusterTitle({ cluster, name }) {
  return name ? `Cluster ${cluster}: ${name}` : `Cluster ${cluster}`;
}
