from django.urls import path

from dsh_bridge.api import calls, sidebar

urlpatterns = [
    path("bridge/command", calls.CommandView.as_view()),
    path("bridge/tool", calls.ToolView.as_view()),
    path("bridge/hello", calls.HelloView.as_view()),
    path("bridge/report", calls.ReportView.as_view()),
    path("bridge/step", calls.StepView.as_view()),
    path("bridge/harvest", calls.HarvestView.as_view()),
    path("sidebar/page", sidebar.ReaderView.as_view()),
    path("sidebar/reach", sidebar.ReachView.as_view()),
    path("sidebar/stranded", sidebar.StrandedView.as_view()),
]
