"""The compression pages."""

from django.contrib import admin
from unfold.admin import ModelAdmin

from memories.models import Merge


@admin.register(Merge)
class MergeAdmin(ModelAdmin):  # type: ignore[misc]
    list_display = ("__str__", "method", "status")
