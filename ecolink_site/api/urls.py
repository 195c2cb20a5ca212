from django.urls import include, path, re_path

from ecolink_site.api import errors, service

urlpatterns = [
    path("", include("memories.api.urls")),
    path("", include("artifacts.api.urls")),
    path("", include("injections.api.urls")),
    path("", include("injections.recall.api")),
    path("", include("dsh_bridge.api.urls")),
    path("", include("ecolink_site.api.extension")),
    path("status", service.StatusView.as_view()),
    path("openapi.json", service.OpenAPIView.as_view()),
    re_path("", errors.no_such_call),
]
