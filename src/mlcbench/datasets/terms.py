"""Free text as counts of its words. Choosing and weighting the words is left to each fold."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from scipy import sparse

from mlcbench.datasets.dataset import canonical
from mlcbench.datasets.missing import is_missing
from mlcbench.datasets.sheet import Sheet
from mlcbench.errors import InputError

# Thai, Lao, Myanmar, Khmer, kana and Han, which put no space between words.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")


@cache
def _word() -> re.Pattern[str]:
    # \w leaves out combining marks, and with them the vowels of Indian scripts.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    return re.compile(rf"[\w{marks}]{{2,}}")


def words(text: str) -> list[str]:
    """Words of two characters or more, in lower case; in a script without spaces, pairs of characters.

    >>> words("A café's 2 Wi-Fi zones, हिन्दी, 東京都")
    ['café', 'wi', 'fi', 'zones', 'हिन्दी', '東京', '京都']
    """
    text = unicodedata.normalize("NFKC", text).lower()
    pairs = [run[i : i + 2] for run in _UNSPACED_RUN.findall(text) for i in range(max(len(run) - 1, 1))]
    return _word().findall(_UNSPACED_RUN.sub(" ", text)) + pairs


def count_terms(
    texts: Iterable[str], split: Callable[[str], list[str]] = words, vocabulary: Sequence[str] | None = None
) -> tuple[sparse.csr_array, list[str]]:
    """The counts and their terms: those of `vocabulary`, or else all that occur, sorted."""
    from sklearn.feature_extraction.text import CountVectorizer  # slow to import

    vectorizer = CountVectorizer(analyzer=split, vocabulary=vocabulary)
    return canonical(vectorizer.fit_transform(texts)), vectorizer.get_feature_names_out().tolist()


def texts_of(table: Sheet, chosen: Sequence[int], missing: Sequence[str]) -> list[str]:
    """Each row's text, with the columns joined as a title and its body are."""
    parts = []
    for j in chosen:
        if table.columns[j].kind in ("bag", "vector"):
            raise InputError(f"{table.where(0, j)}: the column holds no text. Correct dataset.text.")
        levels, codes = table.as_levels(j)
        levels = [*("" if is_missing(level, missing) else level for level in levels), ""]
        parts.append([levels[code] for code in codes])
    return list(map(" ".join, zip(*parts, strict=True)))
