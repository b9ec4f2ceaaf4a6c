"""The meaning of a text, as a pretrained sentence model embeds it. It needs the `sentence` extra."""

import hashlib
import json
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

MOST_TOKENS = 512  # Where a model states no limit of its own.
DEFAULT, DEFAULT_TOKENS = "Xenova/all-MiniLM-L6-v2", 256  # This copy lacks the original's files of settings.
SETTINGS = "1_Pooling/config", "sentence_bert_config", "config_sentence_transformers", "tokenizer_config", "config"


class Sentence(OnText):
    """The cosine distance between a pretrained model's embeddings of the two texts

    `model` is a name on Hugging Face, or a folder, with tokenizer.json and the model in ONNX form.
    The default is all-MiniLM-L6-v2, which reads a text's first 256 tokens.
    `prompt` goes before each text, in place of the model's default one.
    """

    citation = "reimers2019"
    in_all = False

    def __init__(self, model: str = DEFAULT, prompt: str | None = None) -> None:
        self.model, self.prompt = model, prompt

    def unsuited(self, records: Records) -> str | None:
        if reason := super().unsuited(records):
            return reason
        try:
            _embedder(str(self.model))
        except Skip as cause:
            return str(cause)
        return None

    def encode(self, records: Records) -> np.ndarray:
        embedder = _embedder(str(self.model))
        prompt = embedder.prompt if self.prompt is None else f"{self.prompt} ".replace("  ", " ").lstrip()
        if prompt and not embedder.pools_prompt:
            raise Skip(f"The model {self.model} leaves its prompt out of the mean. Choose another.")
        return Cosine().encode(embedder.vectors(prompt + super().encode(records)))

    @property
    def _files_digest(self) -> str:
        embedder = _embedder(str(self.model))
        return repr((embedder.digest, embedder.prompt, embedder.pools_prompt))

    def _rough_seconds(self, records: Records) -> float:
        """An embedding has one size, however long its text."""
        return 1e-8

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return Cosine()._kernel(a, b)


class Embedder:
    """A model, with the embeddings that it has given."""

    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokens = _file(model, "tokenizer.json")
        network = (_file(model, "onnx/model.onnx") or _file(model, "model.onnx")) if tokens else None
        if not network:
            raise InputError("its tokenizer.json and onnx/model.onnx were not found. Check the name and the network")
        pooling, settings, general, tokenizing, network_settings, modules = (
            json.loads(path.read_text("utf-8") if model != DEFAULT and (path := _file(model, f"{name}.json")) else "{}")
            for name in (*SETTINGS, "modules")
        )
        self.lower_case, self.pools_prompt = settings.get("do_lower_case"), pooling.get("include_prompt", True)
        self.prompt = (general.get("prompts") or {}).get(general.get("default_prompt_name"), "")
        modes = [key for key, value in pooling.items() if key.startswith("pooling_mode_") and value]
        self.mode = pooling.get("pooling_mode") or " ".join(key.split("_")[2] for key in modes) or "mean"
        steps = {each["type"].rpartition(".")[2] for each in modules}
        if self.mode not in ("mean", "cls") or steps - {"Transformer", "Pooling", "Normalize"}:
            raise InputError("it does more than take its tokens' mean or the first token. Choose another")
        tokenizer = Tokenizer.from_file(str(tokens))
        limits = tokenizing.get("model_max_length"), network_settings.get("max_position_embeddings")
        own = DEFAULT_TOKENS if model == DEFAULT else min([it for it in limits if it and it < 10**6] or [MOST_TOKENS])
        tokenizer.padding, tokenizer.truncation = None, Truncation(settings.get("max_seq_length") or own)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
        self.known: dict[str, np.ndarray] = {}
        self._files = tokens, network, *sorted(network.parent.glob(f"{network.name}?data")), Path(__file__)
        self._settings = self.lower_case, self.mode, settings.get("max_seq_length") or own, onnxruntime.__version__

    @cached_property
    def digest(self) -> str:
        """A hash of all that an embedding depends on, other than its text."""
        files = [hashlib.sha256(file.read_bytes()).hexdigest() for file in self._files if file]
        return hashlib.sha256(repr((files, self._settings)).encode()).hexdigest()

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
