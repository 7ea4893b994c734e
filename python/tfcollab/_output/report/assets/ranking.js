// A run's tables in the browser, and the ranking of _interpret/regulators.py.
// A gene is its place in `ids`, and a TF its place in `tfGenes`.
"use strict";

class Run {
  constructor(tables) {
    Object.assign(this, { terms: { ids: [], names: [], about: [] } }, tables);
    this.tfOf = new Map([...this.tfGenes].map((gene, tf) => [gene, tf]));
    this.clusterOf = new Map(this.clusters.flatMap((cluster) => cluster.members.map((tf) => [tf, cluster])));

    this.links = Array.from(this.tfGenes, () => new Map());
    this.linkWeights.forEach((weight, at) => {
      const [a, b] = this.linkEnds.subarray(2 * at);
      this.links[a].set(b, weight);
      this.links[b].set(a, weight);
    });

    this.lists = Array.from(this.tfGenes, () => []);
    this.listedBy = this.ids.map(() => []);
    let at = 0;
    this.listLengths?.forEach((length, tf) => {
      for (let rank = 1; rank <= length; rank++, at++) {
        const entry = { tf, gene: this.listGenes[at], rank, score: this.listScores[at] };
        this.lists[tf].push(entry);
        this.listedBy[entry.gene].push(entry);
      }
    });

    this.setGenes = this.setSteps;
    for (let at = 1; at < this.setGenes?.length; at++) this.setGenes[at] += this.setGenes[at - 1];
  }

  get names() {
    return (this._names ??= new Names(this));
  }

  name = (gene) => this.symbols[gene] || this.ids[gene];
  tfName = (tf) => this.name(this.tfGenes[tf]);

  genesOfTerm(term) {
    const start = this.setSizes.subarray(0, term).reduce((sum, size) => sum + size, 0);
    return [...this.setGenes.slice(start, start + this.setSizes[term]).sort()];
  }

  sharedIn({ cluster }) {
    return [...(this.sharedScores ?? [])].flatMap((score, at) => {
      if (this.sharedRows[4 * at] !== cluster) return [];
      const [, gene, lists, negative] = this.sharedRows.subarray(4 * at);
      return { gene, lists, negative, score };
    });
  }

  // The genes that two or more of these TFs list, those on the most lists first.
  sharedGenes(tfs) {
    const strength = (entries) => entries.reduce((sum, { score }) => sum + Math.abs(score), 0);
    return [...grouped(tfs.flatMap((tf) => this.lists[tf]), ({ gene }) => gene)]
      .map(([gene, entries]) => ({ gene, lists: entries.length, strength: strength(entries) }))
      .filter(({ lists }) => lists > 1)
      .sort((a, b) => b.lists - a.lists || b.strength - a.strength || a.gene - b.gene);
  }

  // Votes are added gene by rising gene, as in Python, so that even the last digits agree.
  regulators(genes) {
    const votes = genes.flatMap((gene) => {
      const entries = this.listedBy[gene];
      return entries.map(({ tf, score }) => ({ tf, gene, vote: (score * score) / Math.sqrt(entries.length) }));
    });
    return [...grouped(votes, ({ tf }) => tf)]
      .map(([tf, own]) => ({
        tf,
        score: own.reduce((sum, { vote }) => sum + vote, 0),
        genes: own.sort((a, b) => b.vote - a.vote).map(({ gene }) => gene),
      }))
      .sort((a, b) => b.score - a.score || a.tf - b.tf);
  }

  doubt(asked, ranking) {
    const { fewestGenes, mostGenes, significant } = this.rules;
    if (asked > mostGenes) {
      return `The list is too long: beyond ${mostGenes} genes, the ranking is little better than chance. Ask about one process, or the 100 strongest genes.`;
    }
    if (asked < fewestGenes) return `With fewer than ${fewestGenes} genes, chance decides much of the ranking.`;
    const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);
    const overlap = greatest(ranking.map(({ genes }) => genes.length));
    const chance = hypergeometricTail(overlap, this.ids.length, greatest(this.listLengths), asked);
    if (chance * this.tfGenes.length <= significant) return "";
    return "The list is incoherent in these samples: no TF lists more of its genes than random genes would give. Do not rely on the scores.";
  }
}

// The chance of drawing `least` marked genes or more.
function hypergeometricTail(least, total, marked, drawn) {
  const logFactorial = [0];
  for (let n = 1; n <= total; n++) logFactorial.push(logFactorial[n - 1] + Math.log(n));
  const logWays = (n, k) => (k > n ? -Infinity : logFactorial[n] - logFactorial[k] - logFactorial[n - k]);
  let chance = 0;
  for (let hits = least; hits <= Math.min(marked, drawn); hits++) {
    chance += Math.exp(logWays(marked, hits) + logWays(total - marked, drawn - hits) - logWays(total, drawn));
  }
  return chance;
}
