"""Moved to `kpi.text.words`."""

from kpi.text.words import Lexicon, fold, words

__all__ = ["Lexicon", "fold", "words"]
