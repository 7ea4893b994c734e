"""Find groups of transcription factors that work together.

:func:`run` goes from an expression matrix and a list of TFs to ranked clusters. Its stages are
:func:`prepare`, :func:`top_genes`, :func:`build_network` and :func:`decompose`.
"""

import lazy_loader

# The names in __init__.pyi load on first use, so that the command line starts without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
