"""The meaning of a text, as a pretrained sentence model embeds it. It needs the `sentence` extra."""

import copy
import hashlib
import json
import re
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.lib import InputError, Skip, progress
from simlab.similarities.catalogue.angles import Cosine
from simlab.similarities.catalogue.strings import OnText
from simlab.similarities.engine.kept import kept_by_text
from simlab.similarities.engine.resources import in_threads
from simlab.similarities.engine.stamps import stamps
from simlab.similarities.measure import Measure, Side

MOST_TOKENS = 512  # Where a model states no limit of its own.
DEFAULT, DEFAULT_TOKENS = "Xenova/all-MiniLM-L6-v2", 256  # This copy lacks the original's files of settings.
SETTINGS = "1_Pooling/config", "sentence_bert_config", "config_sentence_transformers", "tokenizer_config", "config"
PROMPT_NAMES: dict[Side, tuple[str, ...]] = {"query": ("query",), "document": ("document", "passage", "corpus")}
E5 = re.compile(r"(?i)(?<![a-z\d])e5[-_](small|base|large)(?![^/]*instruct)[^/]*(/snapshots/\w+)?/?$")
"""These models need prompts, and their files state none. A folder in the hub's cache ends in a snapshot."""
WEIGHTS_FILE = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
"""In an ONNX file, what stands before the name of a file of weights. Its last byte is the name's length."""


class Sentence(OnText):
    """The cosine distance between a pretrained model's embeddings of the two texts

    `model` is a name on Hugging Face, or a folder, with tokenizer.json and the model in ONNX form.
    The default is all-MiniLM-L6-v2, which reads a text's first 256 tokens.
    `prompt` goes before each text, in place of the model's own prompts. In a search between two sets, `query_prompt`
    and `document_prompt` replace it on their sides.
    """

    title = "sentence-embedding distance"
    formula = r"1 - \frac{e(a) \cdot e(b)}{\|e(a)\| \, \|e(b)\|}"
    _legend = "Here $e$ is a pretrained model's embedding of a text, which is cut to the model's limit of tokens."
    citation = "reimers2019"
    in_all = False
    _side: Side | None = None
    _infers_prompts = True  # False in older pickles, which know only the model's default prompt.

    def __init__(
        self,
        model: str = DEFAULT,
        prompt: str | None = None,
        query_prompt: str | None = None,
        document_prompt: str | None = None,
    ) -> None:
        self.model, self.prompt, self.query_prompt, self.document_prompt = model, prompt, query_prompt, document_prompt

    def unsuited(self, records: Records) -> str | None:
        if reason := super().unsuited(records):
            return reason
        try:
            _embedder(str(self.model))
        except Skip as cause:
            return str(cause)
        return None

    def encode(self, records: Records) -> np.ndarray:
        embedder, prompt = _embedder(str(self.model)), self._prompt(self._side)
        if prompt and not embedder.pools_prompt:
            raise Skip(f"The model {self.model} leaves its prompt out of the mean. Choose another.")
        return Cosine().encode(embedder.vectors(prompt + super().encode(records)))

    def _on_side(self, side: Side) -> Measure:
        sided = copy.copy(self)
        sided._side = side
        return sided

    def _prompt(self, side: Side | None) -> str:
        for given in {"query": self.query_prompt, "document": self.document_prompt, None: None}[side], self.prompt:
            if given is not None:
                return f"{given} ".replace("  ", " ").lstrip()
        embedder = _embedder(str(self.model))
        return embedder.prompts[side] if self._infers_prompts else embedder.default_prompt

    @property
    def _files_digest(self) -> str:
        embedder = _embedder(str(self.model))
        return repr((embedder.digest, embedder.prompts, embedder.pools_prompt))

    def _rough_seconds(self, records: Records) -> float:
        """An embedding has one size, however long its text."""
        return 1e-8

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return Cosine()._kernel(a, b)


class Embedder:
    """A model, with the embeddings that it has given."""

    def __init__(self, model: str) -> None:
        import onnxruntime
        import tokenizers

        tokens = _file(model, "tokenizer.json")
        if not (tokens and (network := _network(model, "onnx/") or _network(model, ""))):
            raise InputError("its tokenizer.json and onnx/model.onnx were not found. Check the name and the network")
        pooling, settings, general, tokenizing, network_settings, modules = (
            json.loads(path.read_text("utf-8") if model != DEFAULT and (path := _file(model, f"{name}.json")) else "{}")
            for name in (*SETTINGS, "modules")
        )
        self.lower_case, self.pools_prompt = settings.get("do_lower_case"), pooling.get("include_prompt", True)
        stated = general.get("prompts") or {}
        self.default_prompt: str = stated.get(general.get("default_prompt_name")) or ""
        self.prompts = _prompts(stated, self.default_prompt, [model, network_settings.get("_name_or_path") or ""])
        modes = [key for key, value in pooling.items() if key.startswith("pooling_mode_") and value]
        self.mode = pooling.get("pooling_mode") or " ".join(key.split("_")[2] for key in modes) or "mean"
        steps = {each["type"].rpartition(".")[2] for each in modules}
        if self.mode not in ("mean", "cls") or steps - {"Transformer", "Pooling", "Normalize"}:
            raise InputError("it does more than take its tokens' mean or the first token. Choose another")
        tokenizer = tokenizers.Tokenizer.from_file(str(tokens))
        limits = tokenizing.get("model_max_length"), network_settings.get("max_position_embeddings")
        own = DEFAULT_TOKENS if model == DEFAULT else min([it for it in limits if it and it < 10**6] or [MOST_TOKENS])
        longest = settings.get("max_seq_length") or own
        if hasattr(tokenizer, "compile"):  # From tokenizers 1.0, which transformers does not yet allow.
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(longest)
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.enable_truncation(longest)
        self.tokenizer = tokenizer
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(str(network[0]), options, providers=["CPUExecutionProvider"])
        self.known: dict[str, np.ndarray] = {}
        self._files = tokens, *network, Path(__file__)
        self._settings = self.lower_case, self.mode, longest, onnxruntime.__version__

    @cached_property
    def digest(self) -> str:
        """A hash of all that an embedding depends on, other than its text."""
        return hashlib.sha256(repr((list(map(_hashed, self._files)), self._settings)).encode()).hexdigest()

    def vectors(self, texts: np.ndarray) -> np.ndarray:
        """One text at a time, so that an embedding depends on neither its batch nor the threads."""
        new = [text for text in dict.fromkeys(texts) if text not in self.known]

        def embed(some: list[str]) -> np.ndarray:
            vectors: dict[int, np.ndarray] = {}

            def embed_one(place: slice) -> None:
                vectors[place.start] = self._embedded(some[place.start])
                advance(1)

            in_threads(embed_one, len(some), 1)
            return np.array([vectors[place] for place in range(len(some))])

        if new:
            with progress("Embedding the texts", len(new)) as advance:
                self.known |= kept_by_text(embed, new, self.digest)
        return np.array([self.known[text] for text in texts])

    def _embedded(self, text: str) -> np.ndarray:
        found = self.tokenizer.encode(text.lower() if self.lower_case else text)
        offered = {"input_ids": found.ids, "attention_mask": found.attention_mask, "token_type_ids": found.type_ids}
        inputs = {each.name: np.array([offered[each.name]], np.int64) for each in self.session.get_inputs()}
        tokens = np.atleast_2d(self.session.run(None, inputs)[0][0])
        return np.array(tokens[0] if self.mode == "cls" else tokens.mean(axis=0))


def _prompts(stated: dict[str, str], default: str, names: list[str]) -> dict[Side | None, str]:
    """For each side of a search, and under None for a text that is on neither."""
    sides = {side: next(filter(None, map(stated.get, keys)), "") for side, keys in PROMPT_NAMES.items()}
    if any(E5.search(Path(name).as_posix()) for name in names):
        query = sides["query"] or "query: "
        return {"query": query, "document": sides["document"] or "passage: ", None: default or query}
    query, document = sides.values() if any(sides.values()) else (default, default)
    return {"query": query, "document": document, None: default}


def _network(model: str, folder: str) -> list[Path]:
    """The ONNX file, if there is one, and then the files that it names. A large model keeps its weights in those."""
    if not (network := _file(model, f"{folder}model.onnx")):
        return []
    content, files = network.read_bytes(), [network]
    for name in sorted({content[it.end() : it.end() + ord(it[1])].decode() for it in WEIGHTS_FILE.finditer(content)}):
        if not (weights := _file(model, folder + name)):
            raise InputError(f"its weights are in {folder}{name}, which was not found")
        files.append(weights)
    return files


def _hashed(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _embedder(model: str) -> Embedder:
    """A folder is read again once any file in it has changed."""
    return _loaded(model, tuple(stamps(Path(model).expanduser())))


@cache
def _loaded(model: str, files: object) -> Embedder:
    try:
        return Embedder(model)
    except ImportError as error:
        raise Skip("It needs the extra of that name: pip install -e '.[sentence]'.") from error
    except Exception as error:  # Each of the three libraries has errors of its own.
        raise Skip(f"Cannot load the model {model}: {str(error).partition(chr(10))[0].rstrip('.')}.") from error


def _file(model: str, name: str) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    if (folder := Path(model).expanduser()).is_dir():
        return folder / name if (folder / name).exists() else None
    try:
        return Path(hf_hub_download(model, name))
    except errors.LocalEntryNotFoundError:  # The network failed, so the file may well exist.
        raise
    except errors.EntryNotFoundError:
        return None
