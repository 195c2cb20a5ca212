from django.urls import path

from memories.api import entries, meaning, pools, suggestions

urlpatterns = [
    path("entries", entries.EntriesView.as_view()),
    path("entries/<str:ref>", entries.EntryView.as_view()),
    # A reader may give a name for the ref, and an imported note's name is its path.
    path("entries/<path:ref>/versions/<int:number>/content", entries.ContentView.as_view()),
    path("entries/<path:ref>/versions", entries.VersionsView.as_view()),
    path("entries/<path:ref>/content", entries.ContentView.as_view()),
    path("entries/<path:ref>/outline", entries.OutlineView.as_view()),
    path("similarities", meaning.SimilaritiesView.as_view()),
    path("pools", pools.PoolsView.as_view()),
    path("suggestions", suggestions.SuggestionsView.as_view()),
    path("suggestions/<uuid:id>/accept", suggestions.AcceptView.as_view()),
    path("suggestions/<uuid:id>/keep-both", suggestions.KeepBothView.as_view()),
    path("suggestions/<uuid:id>/reject", suggestions.RejectView.as_view()),
]
