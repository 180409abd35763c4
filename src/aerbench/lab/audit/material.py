"""What a suite is audited on, where its tasks come from the user's own files and none were given."""

from pathlib import Path

from aerbench.core.files import write_tree
from aerbench.core.keys import Stream

_TOWNS = ("Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel")


def sample_documents(folder: Path, stream: Stream) -> dict[str, str]:
    """The options of `documents`, for a small table and corpus that it writes."""
    tolls = dict(zip(_TOWNS, stream.sample(range(1000, 9000), len(_TOWNS)), strict=True))
    rows = "".join(
        f"What did the bridge of {town} take in tolls?,{toll},{town}.txt\n" for town, toll in tolls.items()
    )
    corpus = {
        f"corpus/{town}.txt": f"The bridge of {town} took {toll} in tolls.\n".encode()
        for town, toll in tolls.items()
    }
    write_tree(folder, {"questions.csv": f"question,answer,source_files\n{rows}".encode(), **corpus})
    return {"questions": str(folder / "questions.csv"), "documents": str(folder / "corpus")}
