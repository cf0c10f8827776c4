"""What a config means where it is silent, so that released files keep their meaning and their hashes."""

from mlcbench.config.overrides import Node

# The first release's files name no class. A user's file may have one of these names too.
_BY_NAME = {
    "br": {"_target_": "mlcbench.multilabel.decompositions.BR"},
    "lpw": {"_target_": "mlcbench.multilabel.decompositions.LPW"},
    "chain": {"_target_": "mlcbench.multilabel.chain.Chain"},
    "mlknn": {"_target_": "mlcbench.multilabel.mlknn.MLKNN", "needs": "none"},
}

# Keys that a group's files, or one of them, gained after a release, each with the value that changes nothing.
LATER_KEYS: dict[str, Node] = {
    "base": {"undersample": None},
    "correction": {"max_rows": None},
    "transformation/chain": {"order": "file"},
}

# The first release's choices. A user's file may have any other name, and then hides a later built-in one.
RESERVED_NAMES = {
    "backend": "dask inline local",
    "base": "forest j48 knn linear_svm nb sklearn svm",
    "correction": "bmc none scm scm_adaptive",
    "dataset": (
        "arts1 azotobacter_vinelandii bibtex birds caenorhabditis_elegans cal500 drosophila_melanogaster "
        "eisen_funcat_go emotions enron file flags flare foodtruck genbase geobacter_sulfurreducens "
        "haloarcula_marismortui human imdb llog medical mimlimg ohsumed plant pyrococcus_furiosus "
        "rcv1v2_subset1_500 reuters21578 saccharomyces_cerevisiae scene simplehc simplehs slashdot "
        "stackex_chess tmc2007 water_quality yeast yeast_meka "
    ),
    "experiment": "demo design improve irar paper smoke stacked",
    "rules": "irar lcs lrwar lrwar_fill none",
    "threshold": "fixed lca scut",
    "transformation": "br chain lpw mlknn",
}


def declared(transformation: Node) -> Node:
    """A transformation's settings, with its class and what it needs of a base."""
    implied = {} if "_target_" in transformation else _BY_NAME.get(transformation.get("name", ""), {})
    return {"needs": "binary"} | implied | transformation


def hashed(group: str, node: Node) -> Node:
    """A choice as results' keys hold it: without the later keys that are at their defaults."""
    later = LATER_KEYS.get(group, {}) | LATER_KEYS.get(f"{group}/{node.get('name')}", {})
    return {key: value for key, value in node.items() if key not in later or value != later[key]}
