"""Text as SQLite's tokenizer needs it.

Japanese has no spaces, so `unicode61` takes a sentence for one word, and `trigram` can't find a word of two characters.
Each run of such script is therefore written out as its overlapping pairs.
"""

import re
import unicodedata

TOKENIZER = "unicode61 remove_diacritics 2"
UNSPACED = re.compile(r"[々ぁ-ゖァ-ヺー㐀-鿿가-힣]+")
WORD = re.compile(r"[^\W_]+")

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# 売り上げ and 売上, or 申し込み and 申込, are one word.
_OPTIONAL_KANA = re.compile(r"(?<=[㐀-鿿])(?:わせ|[りしげみけきちいえ])")


def normalised(text: str) -> str:
    return text if text.isascii() else _OPTIONAL_KANA.sub("", unicodedata.normalize("NFKC", text))


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def indexable(text: str) -> str:
    if text.isascii():
        return text
    # The last character stands alone too, so that every character begins a token.
    return UNSPACED.sub(lambda run: f" {' '.join(pairs(run[0]))} {run[0][-1]} ", normalised(text))


def identifiers(text: str) -> str:
    """Names, with `camelCase` taken apart. The tokenizer does that for `snake_case`."""
    return indexable(text if text.islower() else _HUMP.sub(" ", text))
