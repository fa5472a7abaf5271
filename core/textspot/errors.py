"""Errors that the user can mend. Each names the file or key and the cause, and is shown without a traceback."""

from typing import Self


class TextspotError(Exception):
    """The base of every error that textspot raises on purpose."""

    path: str | None = None  # the photo or video that it is about, if it ended only that one

    def about(self, path: str) -> Self:
        """This error as one about a source, which its message then starts with."""
        self.path = path
        if not str(self).startswith(f"{path}:"):
            self.args = (f"{path}: {self}",)
        return self


class InputError(TextspotError):
    """A photo, video or text file cannot be read."""


class QueryError(TextspotError):
    """A query is empty, too long, or holds characters that the pipeline cannot read."""


class SpecError(TextspotError):
    """A pipeline spec is malformed, or its stages do not fit together."""


class PluginError(TextspotError):
    """A plugin cannot be loaded, or one of its stages failed."""


class ModelError(TextspotError):
    """A model cannot be fetched, loaded, or run on the device that was asked for."""


def cause(error: BaseException) -> str:
    """An exception's reason, without the errno and the path that `OSError` adds."""
    return str(getattr(error, "strerror", None) or error) or type(error).__name__
