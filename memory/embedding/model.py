"""A sentence embedder on ONNX Runtime."""

import re

import numpy as np
from numpy.typing import NDArray

from kairo_core.errors import KairoError
from memory.embedding.files import Files, as_onnx

Vector = NDArray[np.float32]

WINDOW_TOKENS = 256
# Some models put even unrelated texts at a cosine of 0.7. These measure where a model's zero lies.
UNRELATED = (
    "The train leaves at noon.",
    "She is allergic to nuts.",
    "How do I sort a list?",
    "We painted the fence green.",
    "Interest rates rose again.",
)
# A model that knows only English puts any two texts in another script close together. One that knows more
# puts the first sample close to its translation.
TRANSLATION, TRANSLATED = "火车中午出发。", 0.4
_LETTER, _LATIN = re.compile(r"[^\W\d_]"), re.compile(r"[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")


class EmbedderUnavailable(KairoError):
    """There is no embedder to use just now. The message says why."""


class Embedder:
    def __init__(self, name: str, files: Files) -> None:
        # Imported here, so that commands which embed nothing start quickly.
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # With one thread there is no pool to spin while idle, and the chat model keeps the other cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.name = name
        self._session = onnxruntime.InferenceSession(
            as_onnx(files.model), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW_TOKENS)
        samples = np.array([self.embed(text) for text in UNRELATED])
        self.unrelated = float((samples @ samples.T)[np.triu_indices(len(samples), 1)].mean())
        gain = float(samples[0] @ self.embed(TRANSLATION)) - self.unrelated
        self._multilingual = gain > TRANSLATED * (1 - self.unrelated)

    def reads(self, text: str) -> bool:
        """Whether the text's cosines can be trusted, going by its script."""
        return self._multilingual or 2 * len(_LATIN.findall(text)) >= len(_LETTER.findall(text))

    def embed(self, text: str) -> Vector:
        """The graph's pooled vector, or else the mean of its token vectors, at unit length.

        Texts go one at a time: an int8 model scales a whole batch together, so a text's vector would depend
        on its company.
        """
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        pooled = output.reshape(-1, output.shape[-1]).mean(axis=0)
        return np.asarray(pooled / max(float(np.linalg.norm(pooled)), 1e-9), dtype=np.float32)
