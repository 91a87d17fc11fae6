"""Reads the code of the running notebook."""

import json
import sys
from pathlib import Path
from typing import Any

from udl_grader.analysis.document import RUN_INDEX_KEY, Document
from udl_grader.errors import UsageError
from udl_grader.ipython import history

_COLAB_TIMEOUT_SECONDS = 5
"""Colab's own default for a request to the browser."""
_cell_ids: dict[int, str] = {}
"""For each index in the kernel's history, the id of the cell that was run."""
_deleted_cell_ids: set[str] = set()


def get_shell() -> Any:
    """Return the running IPython shell, or None."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def track_cells() -> None:
    """Record the id of each cell that is run from now on.

    The history does not have the ids, but each execution request does.
    """
    if shell := get_shell():
        shell.events.register("post_run_cell", _record_cell)


def read_notebook() -> tuple[Document, bool]:
    """Return the notebook, and whether its cells have their true numbers."""
    if not (shell := get_shell()):
        raise UsageError("This is for notebooks. Elsewhere, use udl_grader.grade(selection, path).")
    _record_cell()
    texts = shell.history_manager.input_hist_raw
    runs = [history.CellRun(text, _cell_ids.get(i), i) for i, text in enumerate(texts) if text]
    if cells := _request_colab_cells():
        index_by_text = {run.text.strip(): run.run_index for run in runs}
        for cell in cells:
            index = index_by_text.get("".join(cell["source"]).strip(), 0)
            cell["metadata"] = {RUN_INDEX_KEY: index}
        return _create_document(cells), True
    cells = [
        {"cell_type": "code", "source": run.text, "metadata": {RUN_INDEX_KEY: run.run_index}}
        for run in history.rebuild_cells(runs)
        if run.id not in _deleted_cell_ids
    ]
    return _create_document(cells), False


def _record_cell(result: object = None) -> None:
    shell = get_shell()
    metadata = (getattr(shell, "parent_header", None) or {}).get("metadata") or {}
    cell_id = metadata.get("cellId") or (metadata.get("colab") or {}).get("cell_id")
    if isinstance(cell_id, str):
        _cell_ids[len(shell.history_manager.input_hist_raw) - 1] = cell_id
        _deleted_cell_ids.discard(cell_id)
    _deleted_cell_ids.update(metadata.get("deletedCells") or ())


def _request_colab_cells() -> Any:
    """Return the cells that Colab's page has, or None. The API is private, so it may fail."""
    try:
        send_request = sys.modules["google.colab"]._message.blocking_request
        reply = send_request("get_ipynb", timeout_sec=_COLAB_TIMEOUT_SECONDS)
        return [
            {key: cell.get(key, "") for key in ("cell_type", "source")}
            for cell in reply["ipynb"]["cells"]
        ]
    except Exception:
        return None


def _create_document(cells: Any) -> Document:
    document = Document(Path("this notebook"), data=json.dumps({"cells": cells}).encode())
    document.is_live = True
    return document
