"""What the home page shows."""

import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db.models import F
from django.utils import timezone

from dsh_bridge import installer
from ecolink_site.models import Device
from injections.conversations import last_host
from injections.opening import plan_opening
from memories.compression.proposals import merges_waiting
from memories.models import Entry, Kind, Pool
from memories.queries.suggestions import suggestions_waiting

SHOWN = 8
LEFT_OUT_SHOWN = 5
# A connection that has been silent for longer is no longer shown in green.
LATELY = timedelta(days=3)


def overview() -> dict[str, Any]:
    live = Entry.objects.live()
    total, artifacts = live.count(), live.filter(kind=Kind.ARTIFACT).count()
    extensions = Device.objects.connected().extensions()
    return {
        "total": total,
        "facts": total - artifacts,
        "artifacts": artifacts,
        "pools": Pool.objects.filter(merged_into=None).count(),
        "newest": live.newest_first()[:SHOWN],
        "waiting": suggestions_waiting().count(),
        "proposed": merges_waiting().count(),
        "command": "python manage.py" if Path(sys.argv[0]).name == "manage.py" else "ecolink",
        "lately": timezone.now() - LATELY,
        "host": last_host(),
        "plugin": installer.status(),
        "extension": extensions.order_by(F("last_seen_at").desc(nulls_last=True)).first(),
        **_opening(),
    }


def _opening() -> dict[str, Any]:
    plan = plan_opening()
    named = plan.left_out_ids[:LEFT_OUT_SHOWN]
    left_out = Entry.objects.in_bulk(named)
    return {
        "plan": plan,
        "left_out": [left_out[entry_id] for entry_id in named if entry_id in left_out],
        "left_out_total": len(plan.left_out_ids),
        "left_out_more": len(plan.left_out_ids) - len(named),
    }
