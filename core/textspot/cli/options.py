"""The options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class DeviceName(StrEnum):
    """The values of `--device`."""

    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


Paths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, videos and folders.", show_default=False)]
PipelineName = Annotated[
    str | None, Option("--pipeline", "-p", metavar="NAME|FILE", help="A named pipeline or a spec file.")
]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="STAGE.OPTION=VALUE", help="Change an option. Repeatable.")
]
Threads = Annotated[int | None, Option(min=1, max=1024, metavar="N", help="Worker threads. Default: every core.")]
Device = Annotated[DeviceName | None, Option(help="Where networks run. With `auto`, the choice is printed.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

Patterns = Annotated[list[str] | None, Option("-e", "--query", metavar="WORD", help="A query. Repeatable.")]
QueryFiles = Annotated[list[Path] | None, Option("-f", "--file", metavar="FILE", help="A file with a query a line.")]
WholeWords = Annotated[bool, Option("-w", "--whole-words", help="Match only whole words.")]
MinScore = Annotated[float, Option(min=0, max=1, metavar="S", help="The least score to report, from 0 to 1.")]
Top = Annotated[int | None, Option(min=1, metavar="N", help="Only the best N, best first.")]
PathsOnly = Annotated[bool, Option("-l", "--files-with-matches", help="Print only the paths.")]
Save = Annotated[Path | None, Option(metavar="DIR", help="Write marked-up pictures here.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a self-contained page.")]
Database = Annotated[Path, Option("--db", metavar="FILE", help="The index.", show_default=False)]

Rate = Annotated[float, Option("--fps", metavar="N", help="Video frames to look at in each second.")]
Start = Annotated[str, Option(metavar="TIME", help="Where to start in a video, as seconds or [h:]m:s.")]
End = Annotated[str | None, Option(metavar="TIME", help="Where to stop in a video.")]
