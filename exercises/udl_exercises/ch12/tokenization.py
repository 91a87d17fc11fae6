"""Notebook 12.3. An answer may break ties in any order, so no result depends on a tie."""

from collections.abc import Callable, Iterator
from typing import Any

from udl_grader import Advice, Case, Close, Exercise, Rng, Worksheet
from udl_solutions.ch12 import tokenization as ref
from udl_solutions.ch12.tokenization import Counts, Pair

worksheet = Worksheet(
    "12.3",
    "Tokenization",
    chapter="ch12",
    not_graded="The predictions of how many tokens the woodchuck text has.",
)

# The stub returns these globals of the earlier cells, so the cases set them to known values.
STALE_GLOBALS = {"tokens": {}, "vocab": {}, "most_frequent_pair": ("s", "e")}


def count_merges_before_tie(text: str) -> int:
    """Return the number of merges of `text` for which the most frequent pair is unique."""
    vocab, merge_count = ref.initialize_vocabulary(text), 0
    while True:
        pairs = ref.get_pairs_and_counts(vocab)
        max_count = max(pairs.values(), default=0)
        most_frequent_pairs = [pair for pair, count in pairs.items() if count == max_count]
        if len(most_frequent_pairs) != 1:
            return merge_count
        vocab, merge_count = (
            ref.merge_pair_in_vocabulary(most_frequent_pairs[0], vocab),
            merge_count + 1,
        )


def draw_text_case(rng: Rng) -> Case:
    """Return a random text that allows at least four merges without a tie.

    The alphabet is small, so that the words share pairs.
    """
    while True:
        words = ["".join(rng.choice(list("aest"), rng.integers(2, 6))) for _ in range(7)]
        text = " ".join(
            rng.permutation([word for word in words for _ in range(rng.integers(1, 9))])
        )
        if (merge_count := count_merges_before_tie(text)) >= 4:
            return Case(text, merge_count, globals=STALE_GLOBALS)


def generate_text_cases(rng: Rng) -> Iterator[Case]:
    yield Case("sat at at ate", 1, globals=STALE_GLOBALS)
    yield Case("sat at at ate", 2, globals=STALE_GLOBALS)
    yield Case("sea set see", 1, globals=STALE_GLOBALS)
    # After a and b are merged, the pair (b, c) must not match inside the token ab.
    yield Case("ab ab ab abc abd abe bcw bcx bcy bcz", 2, globals=STALE_GLOBALS)
    # A word of 24 different letters is one token after 24 merges, in any order.
    yield Case("abcdefghijklmnopqrstuvwx", 24, globals=STALE_GLOBALS)
    yield from (draw_text_case(rng) for _ in range(3))


tokenize = Exercise(
    worksheet,
    ref.tokenize,
    generate_text_cases,
    returns="tokens vocab",
    checks=[
        Close(),
        Advice(
            Close(lambda rng: [Case("at at", 0, globals=STALE_GLOBALS)]),
            "The function fails for num_merges = 0. The expected tokens are then the single "
            "letters.",
        ),
    ],
    placeholder=lambda text, num_merges: ({}, {}),
    supplied=list(STALE_GLOBALS),
    hints=[
        "A word that occurs three times adds three to the count of each pair in it.",
        "Count the pairs again after each merge. max(pairs, key=pairs.get) is the most frequent "
        "pair.",
        "Count the tokens once more after the last merge.",
    ],
)


def tokenize_with_selector(
    select_pair: Callable[[Counts], Pair], text: str, num_merges: int
) -> Any:
    """Return (tokens, vocab) after merging the pair `select_pair(vocab)` in each iteration."""
    vocab = ref.initialize_vocabulary(text)
    for _ in range(num_merges):
        vocab = ref.merge_pair_in_vocabulary(select_pair(vocab), vocab)
    return ref.get_tokens_and_frequencies(vocab), vocab


def find_most_frequent_pair(vocab: Counts) -> Pair:
    pairs = ref.get_pairs_and_counts(vocab)
    return max(pairs, key=pairs.__getitem__)


@tokenize.mistake
def tokens_not_recounted(text: str, num_merges: int) -> Any:
    """The vocabulary is correct, but the tokens are those from before the last merge."""
    return ref.tokenize(text, num_merges - 1)[0], ref.tokenize(text, num_merges)[1]


@tokenize.mistake
def tokens_never_counted(text: str, num_merges: int) -> Any:
    """The vocabulary is correct, but the returned dict of tokens is empty."""
    return {}, ref.tokenize(text, num_merges)[1]


@tokenize.mistake
def nothing_merged(text: str, num_merges: int) -> Any:
    """The words are still single letters. A merge returns a new vocabulary, which you must
    store.
    """
    return ref.tokenize(text, 0)


@tokenize.mistake
def merged_only_once(text: str, num_merges: int) -> Any:
    """Only the first merge has an effect. Each iteration must count the pairs in the vocabulary
    that the previous iteration produced.
    """
    return ref.tokenize(text, 1)


@tokenize.mistake
def pair_from_outside(text: str, num_merges: int) -> Any:
    """Every iteration merges the same pair, for any text. This happens if most_frequent_pair is
    still the global variable that an earlier cell set.
    """
    return tokenize_with_selector(lambda vocab: ("s", "e"), text, num_merges)


@tokenize.mistake
def last_in_the_alphabet(text: str, num_merges: int) -> Any:
    """The merged pair is the last in alphabetical order. By default, max compares the keys of a
    dict. It must compare the counts.
    """
    return tokenize_with_selector(
        lambda vocab: max(ref.get_pairs_and_counts(vocab)), text, num_merges
    )


@tokenize.mistake
def words_counted_once(text: str, num_merges: int) -> Any:
    """Pairs are counted once for each distinct word. Count every occurrence of the word."""
    return tokenize_with_selector(
        lambda vocab: find_most_frequent_pair(dict.fromkeys(vocab, 1)), text, num_merges
    )


@tokenize.mistake
def merged_inside_tokens(text: str, num_merges: int) -> Any:
    """A merge also joins tokens that only end or begin with the tokens of the pair, as a string
    replacement does. Only whole tokens should match.
    """
    vocab = ref.initialize_vocabulary(text)
    for _ in range(num_merges):
        pair = find_most_frequent_pair(vocab)
        vocab = {
            word.replace(" ".join(pair), "".join(pair)): count for word, count in vocab.items()
        }
    return ref.get_tokens_and_frequencies(vocab), vocab
