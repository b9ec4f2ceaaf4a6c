"""Files that travel inside the page."""

import base64
import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass

ZIPPED_FROM = 100_000


def data_url(content: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


@dataclass(frozen=True)
class Attachment:
    name: str
    content: bytes

    @classmethod
    def of(cls, name: str, content: bytes) -> "Attachment":
        """A long table is zipped."""
        if len(content) < ZIPPED_FROM or name.endswith((".png", ".pdf")):
            return cls(name, content)
        with io.BytesIO() as file:
            with zipfile.ZipFile(file, "w") as archive:
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
            return cls(f"{name}.zip", file.getvalue())

    @property
    def url(self) -> str:
        return data_url(self.content, "image/png" if self.name.endswith(".png") else "application/octet-stream")

    @property
    def length(self) -> int:
        """Its characters in the page, with the markup around it."""
        return len(self.content) * 4 // 3 + 5000

    @property
    def size(self) -> str:
        return f"{max(1, round(len(self.content) / 1000)):,} kB"


def packed(files: Mapping[str, bytes], room: int) -> dict[str, Attachment]:
    """As many of the files as fit in so many characters. The earlier have first claim."""
    kept = {}
    for name, content in files.items():
        attachment = Attachment.of(name, content)
        if attachment.length <= room:
            kept[name], room = attachment, room - attachment.length
    return kept
