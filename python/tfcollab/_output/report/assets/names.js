// From what is typed to genes and terms, by the rules of _prepare/matching.py and _interpret/query.py.
"use strict";

const ISOFORM = /^((?=.*[a-z]).*\d[a-z]?)[._-]((t|p|i|mrna[.-]?)?\d{1,3}(\.p)?|[rp][a-z])$/i;
const ACCESSION = /\d{4}|0\d\d|\d{3}[A-Za-z]|^[\W\d]*$/;
const CLEARLY = 5;

const geneKey = (name) =>
  name.trim().toLowerCase().replace(/^gene[:-]/, "").replace(/^(?:(ens[a-z]*\d+)\.\d+|(\d+)\.0)$/, "$1$2");
const dottedKey = (name) => geneKey(name).replace(/^x(?=\d)/, "").replace(/[^\p{L}\p{N}]/gu, ".");
const noIsoform = (name) => (name.length < 100 && name.match(ISOFORM)?.[1]) || name;
const termKey = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ").trim();
const distinct = (items) => [...new Set(items)];

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

// Finds genes by id, then by symbol, then by alias. A gene is its place in `ids`.
class Names {
  constructor({ ids, symbols, aliases, tfOf }, spelling = (id) => id) {
    Object.assign(this, { ids, symbols, aliases, tfOf });
    this.entries = [
      ids.map((id, gene) => ({ name: spelling(id), gene })),
      symbols.flatMap((name, gene) => (name ? { name, gene } : [])),
      aliases.flatMap((all, gene) => (all ? all.split("|").map((name) => ({ name, gene, isAlias: true })) : [])),
    ];
    // Most names are found in the first of these tables, so each is made when it is needed.
    this.tables = this.entries.flatMap((entries) => [String, geneKey, dottedKey].map((key) => ({ entries, key })));
  }

  // The genes that a name could mean, and whether it is `clear` that it means them all.
  candidates(name, allowed = () => true) {
    for (const table of this.tables) {
      table.groups ??= grouped(table.entries, (entry) => table.key(entry.name));
      const found = table.groups.get(table.key(name))?.filter(({ gene }) => allowed(gene));
      if (!found?.length) continue;
      const genes = distinct(found.map(({ gene }) => gene));
      const spellings = [...grouped(found, (entry) => entry.name).values()];
      // The probes of a gene share its symbol or accession, but different genes share nicknames.
      const isNickname = found[0].isAlias && !ACCESSION.test(found[0].name);
      const isShared = isNickname && distinct(genes.map((gene) => this.symbols[gene] || gene)).length > 1;
      return { genes, clear: !isShared && spellings.every((alike) => alike.length >= genes.length) };
    }
    return { genes: [], clear: true };
  }

  knows(name) {
    return this.candidates(name).genes.length > 0;
  }

  // The rising `genes` of a list's names, and the names that were `absent`, `unclear` or `guessed`.
  match(names, cut = String) {
    const [genes, found, absent, unclear, guessed] = [new Set(), [], [], [], []];
    for (const name of names) {
      let meant = this.candidates(cut(name));
      if (!meant.clear) {
        meant = this.candidates(cut(name), (gene) => this.tfOf.has(gene));
        meant.clear &&= meant.genes.length > 0;
        if (meant.clear) guessed.push(`${name} for ${this.ids[meant.genes[0]]}`);
      }
      (!meant.clear ? unclear : meant.genes.length ? found : absent).push(name);
      if (meant.clear) meant.genes.forEach((gene) => genes.add(gene));
    }
    return { genes: [...genes].sort((a, b) => a - b), found, absent, unclear, guessed };
  }

  // Isoforms' numbers are cut off a whole list, or off the ids, and only if next to none match without.
  matchList(names) {
    const whole = this.match(names);
    const bar = Math.max(CLEARLY * whole.genes.length, Math.min(names.length / CLEARLY, 50), 1);
    if (names.length <= bar) return whole;
    const isMostlyCut = (all) => all.filter((name) => noIsoform(name) !== name).length > 0.7 * all.length;
    this.stems ??= isMostlyCut(this.ids) && new Names(this, noIsoform);
    const cuts = isMostlyCut(names) ? [noIsoform, (name) => noIsoform(noIsoform(name))] : [];
    const ways = cuts.map((cut) => this.match(names, cut));
    if (this.stems) ways.push(...[String, ...cuts].map((cut) => this.stems.match(names, cut)));
    const [best] = ways.sort((a, b) => b.genes.length - a.genes.length);
    return best?.genes.length > bar ? { ...best, wasCut: true } : whole;
  }

  // The names in pasted text. Of a spreadsheet's columns, that with most genes is taken.
  // Null if two columns have different genes.
  listed(text) {
    const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
    // Commas more often part the genes of one list, so they mark columns only beside a fraction.
    const isCsv = !text.includes("\t") && lines.some((line) => /[,;] *-?\d+\.\d*[1-9]/.test(line));
    const rows = lines.map((line) => line.split(isCsv ? /[,;]/ : "\t"));
    const [width] = [...grouped(rows, (row) => row.length)].sort((a, b) => b[1].length - a[1].length || a[0] - b[0])[0] ?? [];
    const tidy = (names) => distinct(names.map((name) => name.trim().replace(/^(["'])(.*)\1$/, "$2"))).filter(Boolean);
    if (rows.length > 1 && width > 1) {
      const columns = Array.from({ length: width }, (_, at) => tidy(rows.map((row) => row[at] ?? "")));
      // Row numbers would match Entrez ids.
      const isCounter = (names) => names.slice(1).every((name, at) => name - at === Number(names[1]));
      const [best, ...others] = columns
        .filter((names) => !(names[2] && isCounter(names)))
        .map((names) => ({ names, ...this.matchList(names) }))
        .sort((a, b) => b.genes.length - a.genes.length);
      const taken = new Set(best?.genes);
      const differs = ({ genes, found }) => found.filter(isNaN).length > 1 && 2 * genes.filter((gene) => !taken.has(gene)).length > genes.length;
      return others.some(differs) ? null : (best ?? { names: columns[0] }).names;
    }
    const split = (piece, [between, ...finer]) =>
      !between || this.knows(piece.trim()) ? piece : piece.split(between).flatMap((part) => split(part, finer));
    return tidy([split(text, [/[\r\n]+/, /[,;\t]/, /\s+/])].flat());
  }
}
