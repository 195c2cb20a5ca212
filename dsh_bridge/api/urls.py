from django.urls import path

from dsh_bridge.api import calls

urlpatterns = [
    path("bridge/command", calls.CommandView.as_view()),
    path("bridge/tool", calls.ToolView.as_view()),
    path("bridge/hello", calls.HelloView.as_view()),
    path("bridge/report", calls.ReportView.as_view()),
    path("bridge/step", calls.StepView.as_view()),
    path("bridge/harvest", calls.HarvestView.as_view()),
]
