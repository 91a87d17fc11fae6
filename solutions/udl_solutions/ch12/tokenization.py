"""Notebook 12.3: byte pair encoding. The helpers have the names of those in the notebook."""

from collections import Counter
from itertools import pairwise

Counts = dict[str, int]
Pair = tuple[str, str]


def initialize_vocabulary(text: str) -> Counts:
    """Return the count of each word of `text`, written as letters followed by an end marker."""
    return dict(Counter(" ".join([*word, "</w>"]) for word in text.split()))


def get_tokens_and_frequencies(vocab: Counts) -> Counts:
    """Return the number of occurrences of each token in `vocab`."""
    tokens = Counter[str]()
    for word, count in vocab.items():
        for token in word.split():
            tokens[token] += count
    return dict(tokens)


def get_pairs_and_counts(vocab: Counts) -> dict[Pair, int]:
    """Return the number of occurrences of each pair of adjacent tokens in `vocab`."""
    pairs = Counter[Pair]()
    for word, count in vocab.items():
        for pair in pairwise(word.split()):
            pairs[pair] += count
    return dict(pairs)


def merge_pair_in_vocabulary(pair: Pair, vocab_in: Counts) -> Counts:
    """Return a copy of `vocab_in` with each occurrence of `pair` merged, from left to right."""

    def merge_word(word: str) -> str:
        tokens: list[str] = []
        for token in word.split():
            if [*tokens[-1:], token] == list(pair):
                tokens[-1] += token
            else:
                tokens.append(token)
        return " ".join(tokens)

    return {merge_word(word): count for word, count in vocab_in.items()}


def tokenize(text: str, num_merges: int) -> tuple[Counts, Counts]:
    """Find sub-word tokens by merging frequent pairs.

    The vocabulary is a dict that counts each word of the text, written as tokens with spaces
    between them. Initially the tokens are its letters and an end marker: "to" is "t o </w>". Repeat
    num_merges times: find the pair of adjacent tokens that occurs most often within the text's
    words, and join it into one token everywhere, from left to right. Ties may be broken in any
    order. Return (tokens, vocab) after the last merge, where tokens is a dict of how often each
    token occurs in the text.
    """
    vocab = initialize_vocabulary(text)
    for _ in range(num_merges):
        pairs = get_pairs_and_counts(vocab)
        vocab = merge_pair_in_vocabulary(max(pairs, key=pairs.__getitem__), vocab)
    return get_tokens_and_frequencies(vocab), vocab
