// The box: it suggests what the typed text could mean, and shows the answer that the address names.
"use strict";

const ANSWERS = new Map(Object.entries({ cluster: clusterAnswer, gene: geneAnswer, term: termAnswer, genes: listAnswer }));
const HINTS = { all: 10, clusters: 3, terms: 5 };

// Exact meanings come first. Each hint has the `key` that it selects, a `label` and a `kind`.
function hintsFor(run, text) {
  const [key, words] = [termKey(text), termKey(text).split(" ")];
  const hasWords = (name) => words.every((word) => name.includes(word));
  const geneHint = (gene, alias) => ({
    key: `gene=${run.ids[gene]}`,
    label: fullName(run, gene),
    kind: (run.tfOf.has(gene) ? "TF" : "gene") + (alias ? `, also ${alias}` : ""),
  });
  const termHint = ({ term }) => ({
    key: `term=${run.terms.ids[term]}`,
    label: run.terms.names[term],
    kind: count(run.setSizes[term], "gene"),
  });
  const clusterHint = (one) => ({ key: `cluster=${one.cluster}`, label: clusterTitle(one), kind: count(one.members.length, "TF") });
  const tfsFirst = (a, b) => run.tfOf.has(b) - run.tfOf.has(a);

  run.termKeys ??= run.terms.ids.map((id, term) => ({ term, id: termKey(id), about: termKey(run.terms.about[term]) }));
  const terms = run.termKeys.filter(({ id, about }) => hasWords(id) || hasWords(about));
  terms.sort((a, b) => run.terms.names[a.term].length - run.terms.names[b.term].length);
  const exact = [
    ...terms.filter(({ id, about }) => id === key || about === key).map(termHint),
    ...run.names.candidates(text).genes.sort(tfsFirst).map((gene) => geneHint(gene)),
    ...run.setAside.filter(([id]) => geneKey(id) === geneKey(text)).map(([id]) => ({ key: `gene=${id}`, label: id, kind: "set aside" })),
    ...run.clusters.filter(({ cluster }) => key.replace(/^cluster ?/, "") === String(cluster)).map(clusterHint),
  ];

  const lower = text.toLowerCase();
  const begun = run.names.entries.flat().filter(({ name }) => name.toLowerCase().startsWith(lower));
  begun.sort((a, b) => tfsFirst(a.gene, b.gene) || a.name.length - b.name.length);
  const close = [
    ...terms.slice(0, HINTS.terms).map(termHint),
    ...run.clusters.filter(({ name }) => name && hasWords(termKey(name))).slice(0, HINTS.clusters).map(clusterHint),
  ];
  const genes = begun.slice(0, HINTS.all).map(({ gene, name, isAlias }) => geneHint(gene, isAlias && name));
  // A few letters are more often the start of a symbol than a word of a term.
  const near = text.length < 5 ? [...genes.slice(0, HINTS.terms), ...close, ...genes] : [...close, ...genes];
  if (run.names.knows(noIsoform(text))) near.push(geneHint(run.names.candidates(noIsoform(text)).genes[0]));

  // "cell wall" is no list of genes, though CELL is one.
  const names = run.listGenes ? run.names.listed(text) : [];
  if (!names) return [{ key: `genes=${text}`, label: "A table of several lists", kind: "list" }];
  const isList = names.length > 1 && (run.names.matchList(names).genes.length || /[\n,;]/.test(text));
  const between = names.some((name) => /[,;]/.test(name)) ? "\n" : ",";
  const list = isList ? [{ key: `genes=${names.join(between)}`, label: `Rank the TFs for these ${count(names.length, "gene")}`, kind: "list" }] : [];
  const hints = [...exact, ...(close.length ? [...near.slice(0, HINTS.all - 1), ...list] : [...list, ...near])];
  return [...grouped(hints, (hint) => hint.key).values()].map(([first]) => first).slice(0, HINTS.all);
}

function enableBox(run) {
  const [box, list] = [byId("search"), byId("hints")];
  let [hints, at] = [[], 0];
  const mark = () => hints.forEach((_, place) => (list.children[place].ariaSelected = place === at));
  const suggest = () => {
    const text = box.value.trim();
    [hints, at] = [text ? hintsFor(run, text) : [], 0];
    const links = hints.map(({ key, label, kind }) =>
      tag("a", { ...choice(key), role: "option", tabindex: -1 }, tag("span", {}, label.slice(0, 150)), tag("span", { class: "note" }, kind)),
    );
    const nothing = run.terms.ids.length ? "No gene or term matches." : "No gene or cluster matches, and this page has no gene sets.";
    list.replaceChildren(...links, ...(text && !hints.length ? [tag("p", { role: "status" }, nothing)] : []));
    box.ariaExpanded = hints.length > 0;
    mark();
  };
  box.oninput = ({ inputType }) => {
    suggest();
    if (inputType === "insertFromPaste" && hints[0]?.kind === "list") choose(hints[0].key);
  };
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") list.replaceChildren();
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      if (!list.firstChild) suggest();
      if (hints[at]) choose(hints[at].key);
    } else if (step && hints.length > 1 && list.firstChild) {
      event.preventDefault();
      at = (at + step + hints.length) % hints.length;
      mark();
    }
  };
  list.onmousedown = (event) => event.preventDefault(); // Or the box would lose the focus, and hide them.
  suggest();
}

function showAnswer(run, key) {
  const [, kind, value] = key.match(/^(\w+)=(.*)$/s) ?? [];
  byId("hints").replaceChildren();
  const close = tag("a", { ...choice("top"), class: "close" }, "Close");
  replace(byId("answer"), ANSWERS.has(kind) && [close, ANSWERS.get(kind)(run, value)]);
  for (const holder of document.querySelectorAll(".network")) onWidth(holder, holder.draw);
  if (kind === "genes" && document.activeElement !== byId("search")) byId("search").value = value;
  return ANSWERS.has(kind) ? byId("ask") : null;
}

(async () => {
  const tables = Object.entries(dataOf(byId("ask"))).map(async ([name, value]) => [name, await unpacked(value)]);
  const run = new Run(Object.fromEntries(await Promise.all(tables)));
  if (byId("map")) onWidth(byId("map"), () => drawMap(run, byId("map")));
  followAddress((key) => showAnswer(run, key));
  enableBox(run);
  document.body.classList.add("ready");
})();
