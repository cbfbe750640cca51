"""What a PDF's first page says of which paper it is."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from surveyapp.pdf import layout, reader
from surveyapp.text import tidy


@dataclass(frozen=True)
class FirstPage:
    text: str
    headline: str  # the lines in its largest type

    @classmethod
    def of(cls, pdf: bytes) -> "FirstPage":
        """Raises BadFile for a file that could not be attached."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "upload.pdf"
            path.write_bytes(pdf)
            reader.inspect(path)
            lines = reader.page_lines(path, 1)
        return cls(layout.text_of(lines), layout.text_of(layout.in_largest_type(lines)))

    @property
    def opening(self) -> str:
        return tidy(self.text)[:160]
