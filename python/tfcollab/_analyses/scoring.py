"""Taking a result to other data: signatures, scores, and the way back into an AnnData."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.matrix import is_anndata, text_ids
from .._interpret.signatures import rows_of, scores, signatures


class Scoring:
    """The methods of a :class:`Result` that apply its clusters to data."""

    clusters: pd.DataFrame
    members: pd.DataFrame
    labels: pd.DataFrame
    top_genes: pd.DataFrame | None
    parameters: dict[str, Any]
    package_version: str

    @property
    def signatures(self) -> pd.DataFrame:
        """The genes on the lists of half of a cluster's members, as decoupler takes them.

        The ``source`` is the cluster's number as text, and the ``target`` a gene's id. A ``weight``
        is greater for genes high on many lists, and a cluster's weights sum to 1. With ``absolute``
        a repressed gene's is negative, and their sizes sum to 1.
        """
        if self.top_genes is None:
            raise InputError("Signatures need the TFs' lists, and this result has only a network.")
        return signatures(self.members, self.top_genes, self.parameters["k"])

    def score(
        self, data: Any, *, layer: str | None = None, normalize: str = "auto"
    ) -> pd.DataFrame:
        """Score samples or cells by each cluster's signature.

        A score is the weighted mean of the signature's genes that the data has, matched by id or
        symbol. Counts become log(1 + counts per 10,000), or per million for bulk samples; logged
        values are taken as they are.

        Parameters
        ----------
        data
            Any expression data that :func:`run` takes: that of this result, or new data.
        layer, normalize
            As for :func:`run`.

        Returns
        -------
        Samples or cells, all of them and in their order, by clusters named ``"1"``, ``"2"``, ...

        Examples
        --------
        >>> import tfcollab as tfc
        >>> data = tfc.datasets.simulate(clusters=2, cluster_size=5, samples=60)
        >>> result = tfc.run(data.expression, data.tfs)
        >>> result.score(data.expression.iloc[:, :4])[["1", "2"]].shape
        (4, 2)
        """
        return scores(self.signatures, self.labels, data, layer, normalize)

    def annotate(self, adata: Any, *, layer: str | None = None, normalize: str = "auto") -> None:
        """Write the result into an AnnData. No other call changes its argument.

        ``obsm["score_tfcollab"]`` gets the scores, ``var["tfcollab_cluster"]`` each TF's cluster,
        and ``uns["tfcollab"]`` the ``clusters``, ``members``, ``signatures``, ``parameters`` (as
        JSON) and ``version``. Those of an earlier call are replaced.

        Parameters
        ----------
        adata
            The cells of this result, or others.
        layer, normalize
            As for :meth:`score`.
        """
        if not is_anndata(adata):
            raise InputError(
                f"annotate takes an AnnData, not a {type(adata).__name__}. Otherwise use score."
            )
        weights = self.signatures
        scored = scores(weights, self.labels, adata, layer, normalize)
        names = pd.Index(self.clusters["cluster"].astype(str), dtype=object, name=None)
        rows = rows_of(
            pd.Index(self.members["tf"]), self.labels, text_ids(adata.var_names), adata.var
        )
        codes, own = np.full(adata.n_vars, -1), pd.Index(self.members["cluster"].astype(str))
        codes[rows[rows >= 0]] = names.get_indexer(own)[rows >= 0]
        tables = {"clusters": self.clusters, "members": self.members, "signatures": weights}
        columns = pd.Index(scored.columns, dtype=object)
        adata.obsm["score_tfcollab"] = pd.DataFrame(scored.to_numpy(), adata.obs_names, columns)
        adata.var["tfcollab_cluster"] = pd.Categorical.from_codes(codes, names.rename(None))
        adata.uns["tfcollab"] = {name: _writable(table) for name, table in tables.items()} | {
            "parameters": json.dumps(self.parameters),
            "version": self.package_version,
        }


def _writable(table: pd.DataFrame) -> pd.DataFrame:
    """h5ad takes text only as plain strings, without gaps."""
    text = [name for name, dtype in table.dtypes.items() if dtype.kind == "O"]
    return table.astype(dict.fromkeys(text, object)).fillna(dict.fromkeys(text, ""))
