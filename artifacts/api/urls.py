from django.urls import path

from artifacts.api import saving

urlpatterns = [
    path("artifacts", saving.ArtifactsView.as_view()),
]
