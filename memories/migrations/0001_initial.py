import uuid

import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.db import migrations, models

import memories.models.entries


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uuid",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, unique=True, verbose_name="id"
                    ),
                ),
                (
                    "ref",
                    models.CharField(
                        editable=False, max_length=16, unique=True, verbose_name="ref"
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        default=memories.models.entries.new_version_code,
                        max_length=12,
                        verbose_name="version",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("fact", "Fact"), ("artifact", "Artifact")],
                        default="fact",
                        max_length=8,
                        verbose_name="kind",
                    ),
                ),
                (
                    "key",
                    models.CharField(blank=True, max_length=200, null=True, verbose_name="name"),
                ),
                (
                    "policy",
                    models.CharField(
                        choices=[("manual", "Manual"), ("universal", "Universal")],
                        default="manual",
                        max_length=9,
                        verbose_name="classification",
                    ),
                ),
                (
                    "importance",
                    models.CharField(
                        choices=[("always", "Who you are"), ("called", "Circumstances")],
                        default="called",
                        max_length=6,
                        verbose_name="importance",
                    ),
                ),
                ("pinned", models.BooleanField(default=False, verbose_name="pinned")),
                ("archived", models.BooleanField(default=False, verbose_name="archived")),
                ("number", models.PositiveIntegerField(default=0, verbose_name="version number")),
                ("digest", models.CharField(max_length=32)),
                ("chars", models.PositiveIntegerField(verbose_name="length")),
                ("preview", models.CharField(max_length=80, verbose_name="summary")),
                ("timestamp", models.DateTimeField(verbose_name="updated")),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "last_used_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="last used"),
                ),
                (
                    "trashed_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="moved to the trash"),
                ),
            ],
            options={
                "verbose_name": "memory",
                "verbose_name_plural": "memories",
            },
        ),
        migrations.CreateModel(
            name="HarvestedMessage",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("entry", "Entry"),
                            ("pool", "Pool"),
                            ("suggestion", "Suggestion"),
                            ("snapshot", "Snapshot"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("added", "Added"),
                            ("changed", "Changed"),
                            ("deleted", "Deleted"),
                            ("erased", "Erased"),
                        ],
                        max_length=7,
                    ),
                ),
                ("subject", models.TextField()),
                ("timestamp", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["topic", "id"], name="change_by_topic")],
            },
        ),
        migrations.CreateModel(
            name="Classification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "policy",
                    models.CharField(
                        choices=[("manual", "Manual"), ("universal", "Universal")],
                        max_length=9,
                        verbose_name="classification",
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("web", "Web chat"),
                            ("dsh", "DSH"),
                            ("mcp", "MCP"),
                            ("admin", "Admin"),
                            ("cli", "Command line"),
                            ("api", "API"),
                            ("import", "Import"),
                            ("merge", "Compression"),
                        ],
                        max_length=8,
                        verbose_name="source",
                    ),
                ),
                (
                    "timestamp",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="changed"),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifications",
                        to="memories.entry",
                    ),
                ),
            ],
            options={
                "verbose_name": "classification",
                "verbose_name_plural": "classification history",
            },
        ),
        migrations.CreateModel(
            name="IndexPosition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("change_id", models.BigIntegerField()),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_index_position")
                ],
            },
        ),
        migrations.CreateModel(
            name="Merge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                            ("undone", "Undone"),
                        ],
                        db_index=True,
                        default="proposed",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("equal", "Equal text"),
                            ("similar", "Similar text"),
                            ("model", "Written by a model"),
                        ],
                        max_length=7,
                        verbose_name="found by",
                    ),
                ),
                ("content", models.TextField(verbose_name="text")),
                (
                    "timestamp",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="proposed"
                    ),
                ),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                ("cautions", models.CharField(blank=True, max_length=80)),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.entry",
                    ),
                ),
            ],
            options={
                "verbose_name": "merge",
                "verbose_name_plural": "merges",
            },
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                (
                    "id",
                    models.CharField(
                        max_length=200, primary_key=True, serialize=False, verbose_name="id"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True, db_index=True, max_length=200, verbose_name="name"
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="merged_pools",
                        to="memories.pool",
                    ),
                ),
            ],
            options={
                "verbose_name": "pool",
                "verbose_name_plural": "pools",
            },
        ),
        migrations.AddField(
            model_name="entry",
            name="pool",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="entries",
                to="memories.pool",
                verbose_name="pool",
            ),
        ),
        migrations.CreateModel(
            name="Preferences",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "review_everything",
                    models.BooleanField(
                        default=False,
                        help_text="Facts that a model writes wait in the review inbox until you accept them.",
                        verbose_name="review every harvested fact",
                    ),
                ),
                (
                    "blocked_words",
                    models.TextField(
                        blank=True,
                        help_text="One a line. A fact that a model writes is dropped if it holds any of them.",
                        verbose_name="words never to remember",
                    ),
                ),
                (
                    "dropped",
                    models.PositiveIntegerField(
                        default=0, editable=False, verbose_name="facts dropped"
                    ),
                ),
            ],
            options={
                "verbose_name": "settings",
                "verbose_name_plural": "settings",
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_preferences")
                ],
            },
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "uuid",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, unique=True, verbose_name="id"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for review"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=8,
                        verbose_name="status",
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("content", models.TextField(blank=True, verbose_name="text")),
                ("digest", models.CharField(db_index=True, max_length=32)),
                (
                    "importance",
                    models.CharField(
                        choices=[("always", "Who you are"), ("called", "Circumstances")],
                        default="called",
                        max_length=6,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("web", "Web chat"),
                            ("dsh", "DSH"),
                            ("mcp", "MCP"),
                            ("admin", "Admin"),
                            ("cli", "Command line"),
                            ("api", "API"),
                            ("import", "Import"),
                            ("merge", "Compression"),
                        ],
                        max_length=8,
                        verbose_name="source",
                    ),
                ),
                ("origin", models.CharField(blank=True, max_length=200, verbose_name="origin")),
                (
                    "timestamp",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="suggested"
                    ),
                ),
                ("settled_at", models.DateTimeField(blank=True, null=True)),
                ("target_version", models.CharField(blank=True, max_length=12)),
                (
                    "pool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="suggestions",
                        to="memories.pool",
                        verbose_name="pool",
                    ),
                ),
                (
                    "target",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="memories.entry",
                    ),
                ),
            ],
            options={
                "verbose_name": "suggestion",
                "verbose_name_plural": "suggestions",
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(db_index=True, max_length=32)),
                ("timestamp", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "pool",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tombstones",
                        to="memories.pool",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(verbose_name="version number")),
                ("timestamp", models.DateTimeField(verbose_name="written")),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("web", "Web chat"),
                            ("dsh", "DSH"),
                            ("mcp", "MCP"),
                            ("admin", "Admin"),
                            ("cli", "Command line"),
                            ("api", "API"),
                            ("import", "Import"),
                            ("merge", "Compression"),
                        ],
                        max_length=8,
                        verbose_name="source",
                    ),
                ),
                ("origin", models.CharField(blank=True, max_length=200, verbose_name="origin")),
                ("digest", models.CharField(db_index=True, max_length=32)),
                ("chars", models.PositiveIntegerField(verbose_name="length")),
                ("content", models.TextField(verbose_name="text")),
                (
                    "entry",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="memories.entry",
                    ),
                ),
            ],
            options={
                "verbose_name": "version",
                "verbose_name_plural": "versions",
            },
        ),
        migrations.CreateModel(
            name="MergeMember",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.CharField(max_length=12)),
                ("number", models.PositiveIntegerField()),
                ("pool", models.CharField(max_length=200)),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="merge_memberships",
                        to="memories.entry",
                    ),
                ),
                (
                    "merge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="memories.merge",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("merge", "entry"), name="merge_member_unique")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("trashed_at__isnull", True)),
                fields=["timestamp", "id"],
                name="entry_newest",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("trashed_at__isnull", True)),
                fields=["pool", "timestamp", "id"],
                name="entry_by_pool",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("trashed_at__isnull", True)),
                fields=["kind", "timestamp", "id"],
                name="entry_by_kind",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("trashed_at__isnull", True)),
                fields=["policy", "timestamp", "id"],
                name="entry_by_policy",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("trashed_at__isnull", True), _negated=True),
                fields=["trashed_at"],
                name="entry_in_trash",
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                django.db.models.functions.text.Lower("key"), name="entry_by_lower_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                condition=models.Q(("trashed_at__isnull", True)),
                fields=("key", "pool", "kind"),
                name="entry_name_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(("key", ""), _negated=True), name="entry_name_not_empty"
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("kind", "fact"),
                    models.Q(("key__isnull", False), ("kind", "artifact")),
                    _connector="OR",
                ),
                name="entry_is_fact_or_named_artifact",
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.CheckConstraint(
                condition=models.Q(("policy__in", ["manual", "universal"])),
                name="entry_policy_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="suggestion",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("status", "waiting"), models.Q(("content", ""), ("key", "")), _connector="OR"
                ),
                name="settled_suggestion_has_no_text",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(
                fields=("entry", "number"), name="version_number_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.CheckConstraint(
                condition=models.Q(("chars__gt", 0)), name="version_not_empty"
            ),
        ),
    ]
