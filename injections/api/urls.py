from django.urls import path, register_converter
from django.urls.converters import PathConverter

from injections.api import conversations, recall


class AnyString(PathConverter):
    regex = r"[\s\S]+"


register_converter(AnyString, "any")

urlpatterns = [
    path("conversations/<any:conversation>/state", conversations.StateView.as_view()),
    path("conversations/<any:conversation>/quote", conversations.QuoteView.as_view()),
    path("conversations/<any:conversation>/snapshots", conversations.SnapshotsView.as_view()),
    path(
        "conversations/<any:conversation>/snapshots/<uuid:id>", conversations.SnapshotView.as_view()
    ),
    path("recall", recall.RecallView.as_view()),
    path("recall/regenerated", recall.RegeneratedView.as_view()),
    path("recall/<str:id>/sent", recall.SentView.as_view()),
]
