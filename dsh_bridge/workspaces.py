"""The project that a DSH conversation works in: its git root, else its folder."""

from pathlib import PureWindowsPath
from typing import NamedTuple

from injections.conversations import conversation_seen
from injections.models import Conversation
from memories.database.transactions import read_only, record_soon
from memories.models import SHARED, Pool, Source
from memories.queries.pools import pool_heir, pool_with_id
from memories.services.filing import workspace_join
from memories.text import digest_of, storable_name


class Workspace(NamedTuple):
    pool_id: str
    name: str


def workspace_at(path: str) -> Workspace:
    """The path stays out of both parts, since they are shown to browsers and models."""
    # This class reads either kind of separator, and the host may be another machine.
    folder = PureWindowsPath(path)
    # Only Windows, where a path has a drive, ignores case for certain.
    identity = folder.as_posix().lower() if folder.drive else folder.as_posix()
    name = storable_name(folder.name)
    return Workspace(f"dsh-{digest_of(identity)[:12]}", name or "DSH")


def conversation_at(handle: str, workspace: str = "", folder: str = "") -> Conversation:
    """Note that a conversation is in `folder`, whose project's root is `workspace`.

    With no workspace it stays where it was last seen. This waits for no writer.
    """
    if not workspace:
        return conversation_seen(handle, Source.DSH)
    root = workspace_at(workspace)
    # Ecolink 0.1.0 gave each subfolder a pool of its own.
    subfolder = workspace_at(folder or workspace).pool_id
    known = Pool.objects.filter(id__in=[root.pool_id, subfolder])
    heirs = dict(known.values_list("id", "merged_into"))
    is_apart = subfolder != root.pool_id and subfolder in heirs and heirs[subfolder] is None
    # The user may have merged them the other way round.
    is_apart = is_apart and heirs.get(root.pool_id) != subfolder
    if (is_apart or root.pool_id not in heirs) and not read_only.is_set():
        record_soon(lambda: workspace_join(root.pool_id, root.name, subfolder))
    project = heirs.get(root.pool_id) or root.pool_id
    return conversation_seen(handle, Source.DSH, workspace=root.name, project=project)


def home_of(conversation: Conversation) -> str:
    """The pool for what the user saves in a conversation: its project's, if it has one."""
    return pool_heir(conversation.project) if pool_with_id(conversation.project) else SHARED
