"""Shortens long names at word boundaries, keeping the words that distinguish them."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from bayes_core.text import reserve_unique_name
from bayes_ui.markup.formatting import sanitize_text

type Words = tuple[str, ...]

MAX_INPUT_LENGTH = 200  # characters; the rest of a name is ignored
# A word and its trailing separator, also in snake_case, dotted.names and camelCase.
_WORD = re.compile(r".+?(?:[ _/-]+|\.(?=[^\W\d])|(?<=[a-z])(?=[A-Z])|$)")
_SEPARATORS = " _/-.,;:"


def shorten_names(names: Sequence[str], max_length: int) -> list[str]:
    """Shorten each name to `max_length` characters. Results that collide are numbered."""
    names = [sanitize_text(name)[:MAX_INPUT_LENGTH] for name in names]
    split_names = [_split_words(name, max_length) for name in names]
    divergences = _find_divergences(split_names)
    results: list[str] = []
    used_names: set[str] = set()
    for name, words in zip(names, split_names, strict=True):
        fits = len(name) <= max_length
        result = name if fits else _elide_words(words, divergences[words], max_length)
        stem = shorten_names([result], max_length - 5)[0] if result in used_names else None
        results.append(reserve_unique_name(result, used_names, stem=stem))
    return results


def _split_words(name: str, max_length: int) -> Words:
    """Split into words, and split a word that is too long by itself into characters."""
    limit = max_length - len("……")
    pieces = (
        [word] if len(word.rstrip(_SEPARATORS)) <= limit else word for word in _WORD.findall(name)
    )
    return tuple(part for parts in pieces for part in parts)


def _find_divergences(names: list[Words]) -> dict[Words, list[int]]:
    """Map each name to the word indices at which it first differs from some other name."""
    ordered = sorted(set(names))
    # In sorted order, two names' common prefix is the minimum over the adjacent pairs between them.
    lengths = [_count_common_prefix(*pair) for pair in pairwise(ordered)]
    return {
        name: sorted({*accumulate(lengths[i:], min), *accumulate(reversed(lengths[:i]), min)})
        for i, name in enumerate(ordered)
    }


def _count_common_prefix(first: Words, second: Words) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _elide_words(words: Words, divergences: list[int], max_length: int) -> str:
    """Keep, while they fit: the distinguishing words, the prefix, the suffix, and the rest."""
    indices = range(len(words))
    prefix = [i for i, end in enumerate(accumulate(map(len, words))) if end <= max_length // 3]
    distinguishing = [i for i in divergences if i in indices]
    suffix = indices[max(distinguishing, default=0) :]
    kept: set[int] = set()
    for group in (distinguishing, prefix or [0], suffix, indices):
        for i in group:
            if len(_join_words(words, kept | {i})) > max_length:
                break
            kept.add(i)
    return _join_words(words, kept)


def _join_words(words: Words, indices: Iterable[int]) -> str:
    """Join the words at `indices`, with an ellipsis for each gap."""
    text, next_index = "", 0
    for i in sorted(indices):
        text = (text if i == next_index else text.rstrip(_SEPARATORS) + "…") + words[i]
        next_index = i + 1
    return text if next_index == len(words) else text.rstrip(_SEPARATORS) + "…"
