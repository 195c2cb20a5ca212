from django.urls import path

from artifacts.api import captures, saving

urlpatterns = [
    path("artifacts", saving.ArtifactsView.as_view()),
    path("captures", captures.CapturesView.as_view()),
    path("captures/undo", captures.UndoView.as_view()),
]
