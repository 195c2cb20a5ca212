from django.urls import include, path, re_path

from ecolink_site.api import errors, extension, service

urlpatterns = [
    path("", include("memories.api.urls")),
    path("", include("artifacts.api.urls")),
    path("", include("injections.api.urls")),
    path("", include("dsh_bridge.api.urls")),
    path("extension/token", extension.TokenView.as_view()),
    path("status", service.StatusView.as_view()),
    path("openapi.json", service.OpenAPIView.as_view()),
    re_path("", errors.no_such_call),
]
