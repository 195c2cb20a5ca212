import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("memories", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("handle", models.TextField(verbose_name="id")),
                ("digest", models.CharField(editable=False, max_length=32, unique=True)),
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
                    "workspace",
                    models.CharField(blank=True, max_length=200, verbose_name="workspace"),
                ),
                (
                    "opening",
                    models.CharField(
                        choices=[
                            ("waiting", "Chosen with the first message"),
                            ("chosen", "Chosen"),
                            ("off", "Switched off"),
                            ("none", "None: the conversation had already begun"),
                            ("failed", "Could not be loaded"),
                        ],
                        default="waiting",
                        max_length=7,
                        verbose_name="opening",
                    ),
                ),
                (
                    "first_seen_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="first seen"
                    ),
                ),
                (
                    "last_seen_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="last contact"
                    ),
                ),
                ("diff_position", models.PositiveBigIntegerField(default=0)),
                ("diff_ahead", models.JSONField(blank=True, default=dict)),
            ],
            options={
                "verbose_name": "conversation",
                "verbose_name_plural": "conversations",
            },
        ),
        migrations.CreateModel(
            name="Host",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.CharField(blank=True, max_length=40, verbose_name="version")),
                ("budget", models.PositiveIntegerField(default=3000, verbose_name="budget")),
                (
                    "last_seen_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="last contact"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_host")
                ],
            },
        ),
        migrations.CreateModel(
            name="LeftOut",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="left_out",
                        to="injections.conversation",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="memories.entry",
                    ),
                ),
            ],
            options={
                "verbose_name": "memory left out",
                "verbose_name_plural": "memories left out",
            },
        ),
        migrations.CreateModel(
            name="Recall",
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
                ("parent_message", models.CharField(blank=True, max_length=64)),
                ("request_message", models.CharField(blank=True, max_length=64)),
                ("response_message", models.CharField(blank=True, max_length=64)),
                ("instructed", models.BooleanField(default=False)),
                (
                    "timestamp",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="sent"),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recalls",
                        to="injections.conversation",
                    ),
                ),
                ("texts", models.ManyToManyField(related_name="recalls", to="memories.version")),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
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
                        db_index=True, default=uuid.uuid4, editable=False, verbose_name="id"
                    ),
                ),
                (
                    "form",
                    models.CharField(
                        choices=[
                            ("whole", "Whole text"),
                            ("page", "One page"),
                            ("pointer", "Pointer"),
                        ],
                        max_length=7,
                        verbose_name="form",
                    ),
                ),
                ("offset", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("fingerprint", models.CharField(max_length=32)),
                ("message", models.TextField(verbose_name="message")),
                (
                    "in_opening",
                    models.BooleanField(default=False, verbose_name="part of the opening"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("admitted", "In context"),
                            ("compacted", "Removed by compaction"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=9,
                        verbose_name="status",
                    ),
                ),
                (
                    "queued_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="queued"),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="injections.conversation",
                    ),
                ),
                (
                    "text",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="memories.version",
                    ),
                ),
            ],
            options={
                "verbose_name": "snapshot",
                "verbose_name_plural": "snapshots",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("conversation", "uuid"), name="snapshot_id_unique"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("status", "pending")),
                        fields=("conversation", "fingerprint"),
                        name="snapshot_queued_once",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("offset__lte", models.F("end"))),
                        name="snapshot_range_ordered",
                    ),
                ],
            },
        ),
    ]
