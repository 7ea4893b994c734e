// What the report says of a cluster, a gene, a term or a list of genes. Each gives a list of blocks.
"use strict";

const DRAWN = { members: 20, tfs: 10, genes: 18 };
const MOST_ROWS = 2000;
const LEADING_CLUSTERS = 3;

const note = (...text) => tag("p", { class: "note" }, text);
const caution = (text) => text && tag("p", { class: "caution" }, text);
const card = (title, ...blocks) => tag("div", { class: "card" }, tag("h4", {}, title), blocks);
const grid = (...blocks) => tag("div", { class: "grid" }, blocks);
const dot = ({ colour }) => tag("span", { class: "dot", style: `background: ${colour}` });
const clusterLink = (cluster) => tag("a", choice(`cluster=${cluster.cluster}`), clusterTitle(cluster));

function some(names, most = 5) {
  const shown = names.slice(0, most).map((name) => name.slice(0, 60)).join(", ");
  return names.length > most ? `${shown} and ${(names.length - most).toLocaleString("en")} more` : shown;
}

// Rows have a `gene`, which a click selects. Columns are [label, class, content of a row].
function geneTable(run, rows, columns) {
  const shown = rows.slice(0, MOST_ROWS);
  const kept = columns.filter(([, , content]) => shown.some(content));
  const head = kept.map(([label, css]) =>
    tag("th", { class: css === "number" ? css : "text" }, tag("button", { type: "button" }, label)),
  );
  const body = shown.map((row) => {
    const cells = kept.map(([, css, content]) => tag("td", { class: css }, content(row)));
    return tag("tr", { tabindex: 0, "data-select": `gene=${run.ids[row.gene]}` }, cells);
  });
  const table = tag("table", {}, tag("thead", {}, tag("tr", {}, head)), tag("tbody", {}, body));
  return [tag("div", { class: "table" }, table), rows[MOST_ROWS] && note(`The first ${count(MOST_ROWS, "row")}.`)];
}

const naming = (run, label) => [
  [label, "name", ({ gene }) => run.name(gene)],
  ["Id", "quiet", ({ gene }) => run.name(gene) !== run.ids[gene] && run.ids[gene]],
];
const SCORE = ["Score", "number", ({ score }) => score.toPrecision(3)];

function tfTable(run, rows, before, between, after = []) {
  const home = ({ tf }) => {
    const cluster = run.clusterOf.get(tf);
    if (!cluster) return null;
    const look = { ...choice(`cluster=${cluster.cluster}`), title: cluster.standing };
    return tag("a", look, dot(cluster), [cluster.cluster, cluster.name].filter(Boolean).join(": "));
  };
  const tfs = rows.map((row) => ({ ...row, gene: run.tfGenes[row.tf] }));
  return geneTable(run, tfs, [...before, ...naming(run, "TF"), ...between, ["Cluster", "", home], ...after]);
}

function networkCard(run, tfs, genes, asked, about) {
  const holder = tag("div", { class: "network" });
  genes = genes.slice(0, DRAWN.genes);
  holder.draw = (width) => holder.replaceChildren(drawNetwork(run, tfs, genes, asked, width));
  const isNegative = genes.some((gene) => run.listedBy[gene].some(({ tf, score }) => score < 0 && tfs.includes(tf)));
  const arcs = tfs[1] !== undefined && " Blue arcs link TFs that share top genes; the thicker, the more.";
  const lines = run.listGenes && genes.length > 0 && ` Grey lines lead from a TF to its top genes${isNegative ? ", dashed if it goes against them" : ""}.`;
  return card("Network", holder, note(about, arcs, lines, " Point at a name to pick out its lines."));
}

function clusterAnswer(run, number) {
  const cluster = run.clusters.find((one) => String(one.cluster) === number);
  if (!cluster) return [caution(`There is no cluster ${number}.`)];
  const { members } = cluster;
  const shared = run.sharedIn(cluster);
  const genes = shared.map(({ gene }) => gene).filter((gene) => !members.includes(run.tfOf.get(gene)));
  const tfs = members.length > DRAWN.members ? `The ${DRAWN.members} most central of its ${count(members.length, "TF")}` : "Its TFs";
  const about = `${tfs}${genes.length ? ", and the genes that they share most" : ""}.`;
  // Python wrote these details, and escaped all names in them.
  const details = tag("div");
  details.innerHTML = run.panels[number] ?? '<div><div class="grid"></div></div>';
  for (const chart of details.querySelectorAll(".chart")) {
    const withNames = (_, value) => value?.samples?.map((sample) => run.samples[sample]) ?? value;
    chart.firstChild.textContent = JSON.stringify(dataOf(chart), withNames);
  }
  const network = networkCard(run, members.slice(0, DRAWN.members), genes, null, about);
  details.querySelector(".grid").prepend(network, membersCard(run, members), ...sharedCards(run, cluster, shared));
  const options = run.clusters.map((one) => {
    const label = one.name ? clusterTitle(one) : `${clusterTitle(one)} (${some(one.members.map(run.tfName), 3)})`;
    return new Option(label.slice(0, 100), `cluster=${one.cluster}`, false, one === cluster);
  });
  const steps = Object.entries({ Previous: -1, Next: 1 }).map(([text, step]) => tag("button", { type: "button", "data-step": step }, text));
  return [
    tag("h3", {}, clusterTitle(cluster)),
    tag("div", { class: "controls" }, tag("select", { id: "chooser", "aria-label": "Cluster" }, options), steps),
    tag("p", {}, dot(cluster), `Verdict: ${cluster.standing}.`),
    details,
  ];
}

function membersCard(run, members) {
  const rows = members.map((tf) => ({ tf, gene: run.tfGenes[tf] }));
  const figure = (values) => ({ tf }) => values[tf] >= 0 && values[tf].toFixed(2);
  const family = ["Family", "", ({ tf }) => run.families[tf]];
  const columns = [...naming(run, "TF"), family, ["Support", "number", figure(run.support)], ["Centrality", "number", figure(run.centrality)]];
  const support = rows.some(figure(run.support)) && "Support is how often a TF keeps its partners in half of the samples. ";
  const meaning = note(support, "Centrality is the share of its top genes that it has in common with the others.");
  return card("Members", geneTable(run, rows, columns), meaning);
}

function sharedCards(run, { cluster }, shared) {
  if (!run.sharedRows) return [];
  if (!shared.length) return [card("Shared genes", note("No gene is among the top genes of enough members."))];
  const counts = [["TFs", "number", ({ lists }) => lists], ["Negative", "number", ({ negative }) => negative || ""]];
  const total = run.sharedTotals[cluster];
  const meaning = note("How many members have each among their top genes, and their mean score.", total > shared.length && ` shared_genes.tsv has all ${total}.`);
  return [card("Shared genes", geneTable(run, shared, [...naming(run, "Gene"), ...counts, SCORE]), meaning)];
}

function geneAnswer(run, id) {
  const gene = run.ids.indexOf(id);
  if (gene < 0) {
    const reason = new Map(run.setAside).get(id);
    return [caution(reason ? `${id} was set aside: ${reason}.` : `No gene that was analysed has the id ${id}.`)];
  }
  const owners = [...run.listedBy[gene]].sort((a, b) => Math.abs(b.score) - Math.abs(a.score));
  const place = ["Place", "number", ({ rank }) => rank];
  const listedBy = owners.length > 0 && card("TFs that have it among their top genes", tfTable(run, owners, [], [place, SCORE]));
  const aliases = run.aliases[gene] && note(`Also called ${some(run.aliases[gene].split("|"), 12)}.`);
  const heading = [tag("h3", {}, fullName(run, gene)), aliases];
  if (run.tfOf.has(gene)) return [heading, tfAnswer(run, run.tfOf.get(gene), listedBy)];
  if (!run.listGenes) return [heading, tag("p", {}, "It is not on the list of TFs. Ask tfcollab explain about it.")];
  const said = `It is not on the list of TFs, and is among the top genes of ${owners.length ? count(owners.length, "TF") : "none"}.`;
  if (!owners.length) return [heading, tag("p", {}, said)];
  const tfs = owners.slice(0, DRAWN.tfs).map(({ tf }) => tf);
  const genes = distinct([gene, ...run.sharedGenes(tfs).map((shared) => shared.gene)]);
  const network = networkCard(run, tfs, genes, gene, "The TFs closest to it, and other genes that they share.");
  return [heading, tag("p", {}, said), leadingClusters(run, tfs), grid(network, listedBy)];
}

function tfAnswer(run, tf, listedBy) {
  const [cluster, list] = [run.clusterOf.get(tf), run.lists[tf]];
  const partners = [...run.links[tf]].map(([other, weight]) => ({ tf: other, weight })).sort((a, b) => b.weight - a.weight);
  const tfs = [tf, ...partners.slice(0, DRAWN.tfs - 1).map((partner) => partner.tf)];
  const own = list.map(({ gene }) => gene);
  const shared = run.sharedGenes(tfs).map(({ gene }) => gene).filter((gene) => own.includes(gene));
  const genes = (shared.length ? shared : own).filter((gene) => !tfs.includes(run.tfOf.get(gene)));
  const about = partners.length ? `This TF, its closest partners${genes.length ? ", and the genes that they share most" : ""}.` : "";
  const weight = ["Weight", "number", (partner) => partner.weight.toFixed(0)];
  let reason = partners.length ? `${count(partners.length, "link")}, but too few to any one group` : "no link";
  if (run.listGenes && !list.length) reason = "no top genes";
  const said = cluster
    ? [dot(cluster), "This TF is in ", clusterLink(cluster), ` (${cluster.standing}).`]
    : `This TF is in no cluster: it has ${reason}.`;
  const cards = grid(
    partners.length + genes.length > 0 && networkCard(run, tfs, genes, run.tfGenes[tf], about),
    partners.length > 0 && card("Linked TFs", tfTable(run, partners, [], [weight]), note("The weight is how far their top genes overlap.")),
    list.length > 0 && card("Its top genes", geneTable(run, list, [["Place", "number", ({ rank }) => rank], ...naming(run, "Gene"), SCORE])),
    listedBy,
  );
  return [tag("p", {}, said), cards];
}

function leadingClusters(run, tfs) {
  const homes = [...grouped(tfs, (tf) => run.clusterOf.get(tf))].filter(([cluster]) => cluster);
  return homes.sort((a, b) => b[1].length - a[1].length).slice(0, LEADING_CLUSTERS).map(([cluster, own]) =>
    tag("p", {}, dot(cluster), clusterLink(cluster), ` (${cluster.standing}) holds ${some(own.map(run.tfName), DRAWN.tfs)}.`),
  );
}

function termAnswer(run, id) {
  const term = run.terms.ids.indexOf(id);
  if (term < 0) return [caution(`There is no gene set ${id}.`)];
  const genes = run.genesOfTerm(term);
  const said = `The gene set ${id} has ${genes.length.toLocaleString("en")} of the genes analysed.`;
  return [tag("h3", {}, `TFs for ${run.terms.names[term]}`), rankingAnswer(run, genes, said)];
}

function listAnswer(run, text) {
  if (!run.listGenes) return [caution("This page has no lists of top genes, so it cannot rank TFs.")];
  const names = run.names.listed(text);
  if (!names) return [caution("The table has different genes in two columns. Paste one list, with a gene on each line.")];
  const { genes, found, absent, unclear, guessed, wasCut } = run.names.matchList(names);
  const said = [
    `Found ${found.length.toLocaleString("en")} of ${count(names.length, "gene")}.`,
    absent.length > 0 && ` Not among those analysed: ${some(absent.sort())}.`,
    !genes.length && ` The ids here look like ${run.ids[run.ids.length >> 1]}.`,
  ];
  const cautions = [
    wasCut && "The names match the matrix only without the numbers of their isoforms.",
    unclear.length > 0 && `Left out ${some(unclear.sort())}: several genes go by each.`,
    guessed.length > 0 && `Several genes share a name, so took the TF: ${some(guessed.sort())}.`,
  ];
  return [tag("h3", {}, "TFs for your genes"), rankingAnswer(run, genes, said, cautions)];
}

function rankingAnswer(run, genes, said, cautions = []) {
  const ranking = run.regulators(genes).map((row, at) => ({ ...row, rank: at + 1 }));
  const opening = [tag("p", {}, said), [...cautions, ranking.length > 0 && run.doubt(genes.length, ranking)].map(caution)];
  if (run.rules.hasBinding) {
    opening.push(caution("This page ranks by co-expression alone. To add this run's evidence of binding, use tfcollab regulators."));
  }
  if (!ranking.length) return [opening, genes.length > 0 && tag("p", {}, "None of these genes is among the top genes of a TF.")];
  const [leading, asked] = [ranking.slice(0, DRAWN.tfs), new Set(genes)];
  const tfs = leading.map(({ tf }) => tf);
  const byLists = [...grouped(leading.flatMap((row) => row.genes), Number)].sort((a, b) => b[1].length - a[1].length);
  const evidence = [
    ["Genes", "number", (row) => row.genes.length],
    ["Such as", "prose", (row) => row.genes.slice(0, 6).map(run.name).join(", ")],
    ["Itself among them", "", ({ gene }) => asked.has(gene) && "yes"],
  ];
  const table = tfTable(run, ranking, [["Rank", "number", ({ rank }) => rank]], [SCORE], evidence);
  const meaning =
    "A TF scores for each of these genes that is among its top genes. A gene counts more if it follows the TF " +
    "closely, and if few other TFs have it. These are candidates to test, as co-expression does not prove regulation.";
  const network = networkCard(run, tfs, byLists.map(([gene]) => gene), null, "The leading TFs, and the genes that put them there.");
  return [opening, leadingClusters(run, tfs), tag("div", { id: "ranking" }, card("Ranking", table, note(meaning))), network];
}
