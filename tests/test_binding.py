import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import tfcollab as tfc
from tfcollab.io._motifs import read_motifs

QUICK = {"permutations": 0, "resamples": 0, "progress": False}
SITE, OTHER_STRAND = "TTGACGCATGCC", "GGCATGCGTCAA"
COUNTS = [[97 if letter == base else 1 for base in "ACGT"] for letter in SITE]


def jaspar(title, row="{base} [ {cells} ]", order=range(4)):
    columns = [" ".join(str(position[b]) for position in COUNTS) for b in range(4)]
    return "\n".join(
        [f">{title}", *(row.format(base="ACGT"[b], cells=columns[b]) for b in order), ""]
    )


def by_position(scale=1):
    return "".join(" ".join(str(n / scale) for n in position) + "\n" for position in COUNTS)


def meme(title):
    matrix = f"letter-probability matrix: alength= 4 w= {len(SITE)} nsites= 100 E= 0"
    return f"MEME version 4\n\nALPHABET= ACGT\n\nMOTIF {title}\n{matrix}\n{by_position(100)}URL x\n"


@pytest.fixture(scope="module")
def data():
    return tfc.datasets.simulate(clusters=2, cluster_size=5)


@pytest.fixture(scope="module")
def run(data):
    symbols = dict(zip(data.clusters[0], ["Fos", "Jun", "Ahr", "Myc", "Max"], strict=True))
    return lambda **given: tfc.run(data.expression, data.tfs, symbols=symbols, **given, **QUICK)


@pytest.fixture(scope="module")
def planted(data):
    return sorted(data.targets[0][:40])


@pytest.fixture(scope="module")
def sequences(data, planted):
    """Promoters for 800 genes, of which 5% have the site on one strand or the other."""
    random = np.random.default_rng(0)
    others = data.expression.index.difference(planted)[:760]
    found = {gene: "".join(random.choice(list("ACGT"), 90)) for gene in [*planted, *others]}
    for n, gene in enumerate(planted):
        found[gene] = found[gene][:n] + [SITE, OTHER_STRAND][n % 2] + found[gene][n:]
    return found


def files(folder, motifs, sequences, record=">{gene}\n{dna}\n"):
    (folder / "motifs.txt").write_text(motifs)
    text = "".join(
        record.format(gene=g, dna=s, split=f"{s[:9]}\n{s[9:].lower()}")
        for g, s in sequences.items()
    )
    (folder / "up.fa.gz").write_bytes(gzip.compress(text.encode()))
    return {"motifs": folder / "motifs.txt", "promoters": folder / "up.fa.gz"}


@pytest.mark.parametrize(
    "text",
    [
        jaspar("x"),
        jaspar("x", "{cells}"),
        jaspar("x", "{base}\t|\t{cells}", order=[3, 1, 0, 2]),
        f">x\n{by_position()}",
        meme("x"),
        meme("x width = 12 sites = 9"),
    ],
)
def test_each_layout_of_a_motif_reads_alike(text, tmp_path):
    (tmp_path / "one.txt").write_text(text)
    for source in (tmp_path / "one.txt", tmp_path):
        (motif,) = read_motifs(source)
        assert motif.title == "x"
        assert np.allclose(
            motif.counts / np.sum(motif.counts, 1, keepdims=True), np.divide(COUNTS, 100)
        )


@pytest.mark.parametrize(
    ("title", "record", "owners"),
    [
        ("MA0099.3 FOS::JUN", ">{gene}\n{dna}\n", [0, 1]),
        ("AHR_HUMAN.H11MO.0.B", ">{gene}::chr1:5-95(+)\r\n{split}\r\n", [2]),
        ("MA0147.3.MYC", ">tx|{gene} upstream\nACGTNNAC\n>ty|{gene}\n{dna}\n", [3]),
    ],
)
def test_planted_sites_make_targets(run, data, planted, sequences, tmp_path, title, record, owners):
    result = run(**files(tmp_path, jaspar(title) + jaspar("MA1 unknown"), sequences, record))
    expected = {data.clusters[0][n]: planted for n in owners}
    assert result.targets.groupby("tf")["gene"].agg(list).to_dict() == expected
    assert set(result.possible_targets["gene"]) == set(sequences)


def test_binding_is_tested_joined_and_saved(run, data, planted, sequences, tmp_path):
    genes = [*planted[:15], *data.expression.index[-30:]]
    last = run().regulators(genes)["tf"][4]
    given = files(tmp_path, meme(last), sequences)
    result = tfc.load(run(**given, threads=3).save(tmp_path / "out"))
    assert result.inputs["motifs"]["file"] == "motifs.txt"
    backwards = files(tmp_path, meme(last), dict(reversed(sequences.items())))
    assert replace(run(**backwards, threads=1), inputs=result.inputs) == result

    def p_value(genes):
        is_in = [pd.Index(sequences).isin(some) for some in (genes, planted)]
        return fisher_exact(pd.crosstab(*is_in), alternative="greater").pvalue

    ranking = result.regulators(genes)
    first, second = ranking.iloc[0], ranking.iloc[1]
    assert (first["tf"], first["score_rank"], first["bound"]) == (last, 5, 15)
    assert first["binding_p"] == pytest.approx(p_value(genes), rel=1e-6, abs=0)
    assert first["combined"] == pytest.approx(-np.log(first["binding_p"] * 5 / len(result.tfs)))
    assert second["combined"] == pytest.approx(1 + np.log(len(result.tfs)))
    assert ranking[["bound", "binding_p"]][1:].isna().all(axis=None)

    member = result.members.set_index("tf").loc[last]
    shared = result.shared_genes.query("cluster == @member.cluster")["gene"]
    assert member["bound"] == shared.isin(planted).sum() > 0
    assert member["binding_p"] == pytest.approx(p_value(shared), rel=1e-6, abs=0)
    assert result.members["bound"].count() == 1


def test_every_form_of_targets_gives_the_same_pairs(run, data, planted, tmp_path):
    sets = {"Fos": [*planted, data.clusters[0][1]], "Jun": planted[:5], "nobody": planted[:3]}
    pairs = pd.DataFrame([(tf, gene) for tf in sets for gene in sets[tf]], columns=["TF", "Target"])
    pairs.to_csv(tmp_path / "headed.csv")
    pairs.iloc[:, ::-1].assign(weight=1).to_csv(
        tmp_path / "bare.tsv", sep="\t", header=False, index=False
    )
    (tmp_path / "chea.gmt").write_text(
        "".join("\t".join([f"{tf.upper()} 2310 ChIP-Seq", "", *g]) + "\n" for tf, g in sets.items())
    )
    collectri = pairs.set_axis(["source_genesymbol", "target_genesymbol"], axis=1).assign(
        source="P1"
    )
    lists = pd.DataFrame({"regulator": list(sets), "genes": list(map(", ".join, sets.values()))})
    expected = {(data.clusters[0][n], gene) for n in (0, 1) for gene in list(sets.values())[n]}
    for targets in (sets, pairs, collectri, lists, *tmp_path.iterdir()):
        assert set(run(targets=targets).targets.itertuples(index=False)) == expected, targets


def test_a_tf_with_targets_but_no_co_expression_is_ranked(run, data, planted):
    silent = next(tf for tf in data.tfs if tf not in set(run().regulators(planted[:6])["tf"]))
    first = run(targets={silent: planted[:6]}).regulators(planted[:6]).iloc[0]
    assert (first["tf"], first["score"], first["bound"]) == (silent, 0, 6)


@pytest.mark.parametrize(
    ("motifs", "record", "message"),
    [
        (jaspar("Fos", order=range(3)), None, "four equally long rows"),
        (jaspar("Fos")[:-9], None, "four equally long rows"),
        (jaspar("Fos").replace(" 1 ", " -1 "), None, "does not hold counts"),
        (meme("Fos").replace("w= 12", "w= 13"), None, "says w= 13"),
        (jaspar("nobody"), None, "is named after one of the TFs"),
        ("Fos\tG1\n", None, "holds no motif"),
        (jaspar("Fos"), ">chr{gene}x\n{dna}\n", "named after a gene"),
        (jaspar("Fos"), ">{gene}\nMKVLEEPQW\n", "does not hold DNA"),
        (jaspar("Fos"), "{gene}\t{dna}\n", "not a FASTA"),
    ],
)
def test_unusable_files_are_refused(run, sequences, tmp_path, motifs, record, message):
    with pytest.raises(tfc.InputError, match=message):
        run(**files(tmp_path, motifs, sequences, record or ">{gene}\n{dna}\n"))


def test_unusable_options_are_refused(run, planted):
    for given, message in [
        ({"motifs": "x"}, "both or neither"),
        ({"motifs": "x", "promoters": "y", "targets": "z"}, "either"),
        ({"targets": pd.DataFrame({"gene": planted})}, "needs a column of TFs"),
    ]:
        with pytest.raises(tfc.InputError, match=message):
            run(**given)
