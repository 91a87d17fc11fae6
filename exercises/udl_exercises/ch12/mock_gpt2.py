"""Runs a decoder of notebook 12.4 on mocks of GPT-2 and its tokenizer.

The code of a probe is sent to the worker alone, so the mocks are defined inside it.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from udl_solutions import Array

PROMPT = [2, 0]
INITIAL_LOG_PROB = -1.5


def probe_decoder(answer: Any, probabilities: Array, draws: int, *k_or_thresh: float) -> Any:
    """Call `answer` on the same prompt `draws` times, and return its results as plain data.

    Return None if a result is not a mapping. If every call drew one of several tokens with
    np.random.choice, "choice_probabilities" has their probabilities, in ascending order.
    """
    import re
    import zlib
    from importlib import import_module
    from types import SimpleNamespace
    from unittest.mock import patch

    torch = import_module("torch")
    gpt2_vocab_size, prompt = 50257, [2, 0]
    special_ids = dict.fromkeys(
        ["bos_token_id", "eos_token_id", "pad_token_id", "unk_token_id"], gpt2_vocab_size - 1
    )

    class MockEncoding(dict):  # type: ignore[type-arg]
        """The output of a tokenizer, whose items are also attributes."""

        def __getattr__(self, name: str) -> Any:
            if name not in self:
                raise AttributeError(name)
            return self[name]

        @property
        def data(self) -> MockEncoding:
            return self

        def copy(self) -> MockEncoding:
            return MockEncoding(self)

        def to(self, *args: Any, **keywords: Any) -> MockEncoding:
            return self

    class MockOutput(MockEncoding):
        """The output of a model, which can also be indexed by position."""

        def __getitem__(self, key: Any) -> Any:
            return super().__getitem__(key) if isinstance(key, str) else self.to_tuple()[key]

        def to_tuple(self) -> tuple[Any, ...]:
            return tuple(self.values())

    class MockModel:
        """A language model that predicts `probabilities` at the last position of any input."""

        training, device, dtype = False, torch.device("cpu"), torch.float32

        def __init__(self, vocab_size: int) -> None:
            self.config = SimpleNamespace(vocab_size=vocab_size, n_positions=1024, **special_ids)
            self.generation_config = self.config
            # The earlier positions have other probabilities. Only the last one should be used.
            log_probabilities = np.log([np.roll(probabilities, 1), probabilities]) + 3
            self._logits = torch.full((1, 2, vocab_size), -1e4)
            self._logits[0, :, : len(probabilities)] = torch.tensor(log_probabilities)

        def forward(self, input_ids: Any, *args: Any, **keywords: Any) -> Any:
            length = input_ids.shape[-1]
            if length == 2:  # the usual case, in which a copy is faster than indexing
                logits = self._logits.clone()
            else:
                logits = self._logits[:, [0] * (length - 1) + [1]]
            if input_ids.ndim == 1:
                logits = logits[0]
            output = MockOutput(logits=logits, past_key_values=None)
            return output.to_tuple() if keywords.get("return_dict") is False else output

        def parameters(self) -> Any:
            return iter([self._logits])

        def to(self, *args: Any, **keywords: Any) -> MockModel:
            return self

        __call__ = forward
        eval = train = cpu = float = requires_grad_ = to

    class MockTokenizer:
        """A tokenizer in which token 7 is the word "t7". Any other word is hashed to a token."""

        bos_token = eos_token = pad_token = unk_token = "<|endoftext|>"
        all_special_tokens, all_special_ids = (eos_token,), (gpt2_vocab_size - 1,)
        model_max_length = 1024

        def __init__(self, vocab_size: int) -> None:
            self.vocab_size = vocab_size
            vars(self).update(special_ids)

        def __len__(self) -> int:
            return self.vocab_size

        def __call__(self, text: Any, *args: Any, **keywords: Any) -> MockEncoding:
            texts = [text] if isinstance(text, str) else text
            ids = [self.convert_tokens_to_ids(self.tokenize(item)) for item in texts]
            batch = {"input_ids": ids, "attention_mask": [[1] * len(row) for row in ids]}
            if tensor_type := keywords.get("return_tensors"):
                convert = torch.tensor if tensor_type == "pt" else np.array
                return MockEncoding({name: convert(rows) for name, rows in batch.items()})
            if isinstance(text, str):
                return MockEncoding({name: rows[0] for name, rows in batch.items()})
            return MockEncoding(batch)

        encode_plus = batch_encode_plus = __call__

        def tokenize(self, text: str, **keywords: Any) -> list[str]:
            return text.split()

        def encode(self, text: str, *args: Any, **keywords: Any) -> Any:
            return self(text, **keywords)["input_ids"]

        def decode(self, token_ids: Any, *args: Any, **keywords: Any) -> str:
            return self.convert_tokens_to_string(self.convert_ids_to_tokens(np.ravel(token_ids)))

        def batch_decode(self, sequences: Any, *args: Any, **keywords: Any) -> list[str]:
            return [self.decode(ids) for ids in sequences]

        def convert_ids_to_tokens(self, ids: Any, *args: Any, **keywords: Any) -> Any:
            tokens = [f"t{index}" for index in np.ravel(ids)]
            return tokens if np.ndim(ids) else tokens[0]

        def convert_tokens_to_ids(self, tokens: Any) -> Any:
            if not isinstance(tokens, str):
                return [self.convert_tokens_to_ids(token) for token in tokens]
            if tokens == self.eos_token:
                return self.all_special_ids[0]
            if re.fullmatch(r"t\d+", tokens):
                return int(tokens[1:])
            return zlib.crc32(tokens.encode()) % self.vocab_size

        def convert_tokens_to_string(self, tokens: list[str]) -> str:
            return "".join(f" {token}" for token in tokens)

        def get_vocab(self) -> dict[str, int]:
            return {f"t{index}": index for index in range(self.vocab_size)}

        vocab = encoder = property(get_vocab)

    choose, choice_arguments = np.random.choice, []

    def record_choice(a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        chosen = choose(a, size, replace, p)
        is_weighted_draw = p is not None and np.size(chosen) == 1
        weights = np.asarray(p if is_weighted_draw else [], float)
        weights = weights[weights > 0]
        choice_arguments.append(weights.tobytes() if len(weights) > 1 else b"")
        return chosen

    def decode_tokens(vocab_size: int, other_items: dict[str, float]) -> list[Any]:
        choice_arguments.clear()
        mocks = {"model": MockModel(vocab_size), "tokenizer": MockTokenizer(vocab_size)}
        ids = torch.tensor([prompt])
        inputs = (
            MockEncoding(input_ids=ids.clone(), attention_mask=torch.ones_like(ids), **other_items)
            for _ in range(draws)
        )
        # The notebook has one model and one tokenizer, so a helper may read them as globals.
        with (
            patch.dict(getattr(answer, "__globals__", {}), mocks),
            patch.object(np.random, "choice", record_choice),
        ):
            return [answer(tokens, *mocks.values(), *k_or_thresh) for tokens in inputs]

    # An answer may hard-code the size of GPT-2's vocabulary. It may also expect only tensors in
    # the dict, because the notebook adds log_prob only for get_kth_most_likely_token.
    configurations = [
        (vocab_size, other_items)
        for other_items in ({"log_prob": -1.5}, {})
        for vocab_size in (len(probabilities), gpt2_vocab_size)
    ]
    errors = []
    for configuration in configurations:
        try:
            results = decode_tokens(*configuration)
            break
        except Exception as error:
            errors.append(error)
    else:
        raise errors[1]
    if not all(hasattr(result, "keys") for result in results):
        return None
    names = {"input_ids", "attention_mask"}.intersection(*(result.keys() for result in results))
    is_one_choice = len(choice_arguments) == draws and len(set(choice_arguments)) == 1
    return {
        **{name: [torch.as_tensor(result[name]).tolist() for result in results] for name in names},
        "log_prob": results[0].get("log_prob"),
        "choice_probabilities": np.sort(np.frombuffer(choice_arguments[0]))
        if is_one_choice
        else [],
    }
