# SPDX-License-Identifier: MIT
"""Reading and writing a versioned JSON file."""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from leakbench.errors import BadInput
from leakbench.storage import write_atomic

FORMAT = 1
Params = dict[str, str | int | float]


class Stored(BaseModel):
    format: int = FORMAT

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            data = json.loads(path.read_bytes())
            version = data["format"]
            newest = cls.model_fields["format"].default
            if version > newest:
                raise BadInput(
                    f"{path} has format {version}, and this leakbench reads up to {newest}; "
                    "upgrade leakbench"
                )
            return cls.model_validate(data)
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None
        except (ValidationError, ValueError, KeyError, TypeError):
            raise BadInput(f"{path} is damaged; delete it and run leakbench again") from None

    def save(self, path: Path) -> None:
        """Write, unless the file already says this: its age decides what the workflow redoes."""
        text = self.model_dump_json(indent=1) + "\n"
        if not path.exists() or path.read_bytes() != text.encode():
            write_atomic(path, text)
