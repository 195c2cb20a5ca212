from django.urls import path

from artifacts.api import captures, chats, saving

urlpatterns = [
    path("artifacts", saving.ArtifactsView.as_view()),
    path("captures", captures.CapturesView.as_view()),
    path("captures/undo", captures.UndoView.as_view()),
    path("captures/withhold", captures.WithholdView.as_view()),
    path("chats/<str:id>/pool", chats.ChatPoolView.as_view()),
]
